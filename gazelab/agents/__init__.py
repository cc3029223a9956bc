"""Soft actor-critic learners for the saccade task, and the policies they produce."""
