"""The world as a function of time: signals, body motion, targets and timelines. No MuJoCo."""
