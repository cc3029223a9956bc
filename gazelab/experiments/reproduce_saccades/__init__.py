"""`gazelab reproduce saccades`."""
