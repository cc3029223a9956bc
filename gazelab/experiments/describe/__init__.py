"""`gazelab describe`: a head description from a robot's MJCF or URDF."""
