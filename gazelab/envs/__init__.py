"""dm_control tasks and their Gymnasium adapter."""
