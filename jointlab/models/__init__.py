"""The joint laws that are stepped, independent of MuJoCo: compiled kernels, and the motor."""
