"""MJCF models, and the code that composes them and applies settings."""
