"""`gazelab reproduce stabilization`: the experiments of Vannucci et al. 2017, and baselines."""
