"""Readers of users' files: saccade targets, IMU traces and eye-tracker recordings."""
