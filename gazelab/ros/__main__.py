"""The `gazelab-ros` entry point, which is also `python -m gazelab.ros`."""

import importlib.util
import sys
from dataclasses import fields

from gazelab import caches
from gazelab.errors import InputError
from gazelab.ros.settings import NodeSettings

USAGE = f"""usage: gazelab-ros --ros-args -p head:=FILE [-p NAME:=VALUE ...] [-r TOPIC:=NEW ...]

Steady a robot's camera through ros2_control's forward controllers. See docs/ros.md.

Parameters: {", ".join(field.name for field in fields(NodeSettings))}
Reads:      imu, joint_states, and image or target
Writes:     forward_{{velocity,position}}_controller/commands, /diagnostics"""


def main() -> int:
    """Run the node. The status is 2 for bad input or a failed calibration."""
    if {"-h", "--help"} & set(sys.argv):
        print(USAGE)
        return 0
    caches.avoid_unwritable_home()
    try:
        if "--ros-args" not in sys.argv[1:2]:
            raise InputError(f"Settings are ROS parameters.\n{USAGE}")
        if importlib.util.find_spec("rclpy") is None:
            raise InputError(
                "rclpy is not installed for this Python. Source your ROS 2's setup.bash first, "
                "and install gazelab with the Python that ROS uses."
            )
        from gazelab.ros.node import run

        run(sys.argv)
    except (InputError, OSError) as error:
        print(f"gazelab-ros: error: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:  # Only before the node has sent anything.
        return 130
    return 0


if __name__ == "__main__":
    sys.exit(main())
