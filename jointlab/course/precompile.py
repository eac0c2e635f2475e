"""Compiles the simulators that most pages need, so that a build's workers do not each do so."""

import numpy as np

from jointlab.data import Joint, JointLog
from jointlab.fit.identify.simulator import Run, trace_of

if __name__ == "__main__":
    time = np.linspace(0, 1, 100)
    run = Run.of(JointLog(time, time, command=time, kp=1.0, kd=0.0), None)
    for joint in (Joint(1.0), Joint(1.0, backlash=0.01, link_inertia=0.5)):
        trace_of(joint, run)
