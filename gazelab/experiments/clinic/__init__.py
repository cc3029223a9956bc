"""`gazelab clinic`: a palsy or an operation on the right eye, and the squint that follows."""
