"""A head on a moving rig: disturbances, drives, sensors, the retina and the trial loop."""
