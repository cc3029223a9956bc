"""`gazelab stabilize`: one controller on one rig, with its trace, report and film."""
