"""`gazelab calibrate`: the calibration, tried on a simulated head."""
