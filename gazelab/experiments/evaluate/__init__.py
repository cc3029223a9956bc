"""`gazelab evaluate`."""
