"""MuJoCo stands in for the bench, and returns the same data that a file does."""
