"""Gains, excitation, planning and control laws."""
