"""One sloping tooth as a MuJoCo contact: friction that grows with load, with no law typed in."""

from math import tan

import mujoco

from jointlab.data.constants import SOLIMP

_STEP, _STEPS = 0.001, 1500
_SPEED = 0.01  # m/s: slow, so that the contact never lifts off
_SOLREF = f"{2 * _STEP} 1"


def push(weight: float, *, slope: float, coefficient: float, friction: float, up: bool) -> float:
    """The torque in N·m that slowly moves a load up or down a tooth inclined at `slope` rad.

    The motor pushes horizontally and the load presses down. Both are given as their parts along
    the slope, at a radius of 1 m: `weight` is the load's. `coefficient` is the contact's friction
    coefficient, and `friction` a dry friction in N·m that needs no load.
    """
    model = mujoco.MjModel.from_xml_string(f"""<mujoco>
  <option timestep="{_STEP}" gravity="0 0 0" cone="elliptic"/>
  <default><geom friction="{coefficient} 0 0" solref="{_SOLREF}" solimp="{SOLIMP}"/></default>
  <worldbody>
    <geom type="plane" size="0 0 1"/>
    <body pos="0 0 0.1">
      <joint name="along" type="slide" axis="1 0 0" frictionloss="{friction}"
             solreffriction="{_SOLREF}" solimpfriction="{SOLIMP}"/>
      <joint name="across" type="slide" axis="0 0 1"/>
      <geom size="0.1" mass="1"/>
    </body>
  </worldbody>
</mujoco>""")
    data = mujoco.MjData(model)
    speed = _SPEED if up else -_SPEED
    total = 0.0
    for index in range(_STEPS):
        motor = weight + 2500 * (speed * data.time - data.qpos[0]) + 100 * (speed - data.qvel[0])
        data.qfrc_applied[:] = motor - weight, -motor * tan(slope) - weight / tan(slope)
        mujoco.mj_step(model, data)
        total += motor * (index >= _STEPS // 3)
    return float(total / (_STEPS - _STEPS // 3))
