"""Vannucci et al. (2017): three reflexes, each a PD term and an internal model."""
