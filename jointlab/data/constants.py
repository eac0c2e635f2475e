"""Gravity, and the hardest constraint that MuJoCo allows, which comes nearest to true sticking."""

GRAVITY = 9.81  # m/s²

# The constraint holds this share of a load, and the rest makes a stuck joint creep.
IMPEDANCE = 0.9999
SOLIMP = f"{IMPEDANCE} {IMPEDANCE} 0.001"
