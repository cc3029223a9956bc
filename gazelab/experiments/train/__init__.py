"""`gazelab train`."""
