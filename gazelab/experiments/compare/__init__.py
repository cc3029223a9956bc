"""`gazelab compare`: recorded saccades beside the model's, and the costs that fit them."""
