"""Simple controllers that the others are compared with. `pd` is in `cerebellar.reflexes`."""
