"""Presets: one TOML file an experiment, holding only what differs from the defaults."""
