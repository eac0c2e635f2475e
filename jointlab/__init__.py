"""Measure the damping and friction of a robot joint. The public API is listed in __init__.pyi."""

import sys

import lazy_loader

from jointlab.moved import MovedModules

# MuJoCo, numba and pandas are slow to import, and most uses need only one of them.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
sys.meta_path.insert(0, MovedModules())
