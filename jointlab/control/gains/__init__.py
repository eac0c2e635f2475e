"""PD gains for a MuJoCo model, from the torque that holds each pose and the inertia felt there."""
