"""Compiles the simulator that most pages need, so that a build's workers do not each compile it."""

import numpy as np

from jointlab.data import Joint, JointLog
from jointlab.fit.identify.simulator import Run, trace_of

if __name__ == "__main__":
    time = np.linspace(0, 1, 100)
    trace_of(Joint(1.0), Run.of(JointLog(time, time, command=time, kp=1.0, kd=0.0), None))
