"""Gaze stabilization controllers. Nothing here imports MuJoCo or torch, so it runs on a robot."""
