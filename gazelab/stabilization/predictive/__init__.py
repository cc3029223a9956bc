"""The `predictive` controller: reflexes whose internal models forecast across the delays."""
