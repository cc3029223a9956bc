"""`gazelab spectacles`: the VOR adapts to magnifying lenses, unless the cerebellum is lesioned."""
