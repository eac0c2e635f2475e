import subprocess
import sys

import pytest

SWING = """
import mujoco
model = mujoco.MjModel.from_xml_string('''<mujoco><worldbody><body>
  <joint axis="0 1 0" frictionloss="0.01"/><geom size="0.05" pos="0.1 0 0"/>
</body></worldbody></mujoco>''')
for _ in range(2):
    data = mujoco.MjData(model)
    mujoco.mj_step(model, data, 500)
    print(data.qpos[0].hex(), data.timer[0].duration)
    import verify.untimed
"""


@pytest.mark.skipif(sys.platform != "linux", reason="the switch may be out of reach")
def test_without_the_profiler_a_swing_ends_at_the_very_same_angle():
    said = subprocess.check_output([sys.executable, "-c", SWING], text=True)
    angle, seconds, untimed_angle, untimed_seconds = said.split()
    assert untimed_angle == angle and float.fromhex(angle) != 0
    assert float(untimed_seconds) == 0 < float(seconds)
