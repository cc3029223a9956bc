"""The ROS 2 node. Only `node` imports ROS, and nothing here needs MuJoCo, torch or SciPy."""
