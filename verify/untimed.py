"""Importing this turns off MuJoCo's profiler, which takes two fifths of a small model's step.

The bindings turn it on, and have no switch for it. Nothing changes but `MjData.timer`.
"""

import contextlib
import ctypes

import mujoco

# Where the library's symbol is out of reach, as on Windows, steps just stay slower.
with contextlib.suppress(AttributeError, OSError, ValueError):
    ctypes.c_void_p.in_dll(ctypes.CDLL(mujoco._callbacks.__file__), "mjcb_time").value = None
