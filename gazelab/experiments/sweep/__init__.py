"""`gazelab sweep`: a grid of settings and seeds, run in parallel into one table."""
