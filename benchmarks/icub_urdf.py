"""Our iCub head beside the official URDFs, as `gazelab describe` reads them.

python benchmarks/icub_urdf.py

It needs the package icub-models. Those files have a neck and an IMU, but no eyes.
"""

import icub_models
import numpy as np

from gazelab.experiments.describe.run import describe
from gazelab.experiments.describe.settings import DescribeSettings
from gazelab.stabilization.head import Head, icub_head


def figures(head: Head) -> list[str]:
    """Each neck joint's axis and range, then the roll axis and the IMU from the neck's centre.

    A URDF may put a joint's origin anywhere on its axis, so places are measured from where the yaw
    axis passes the pitch axis, in mm.
    """
    pitch, roll, yaw = head.joints[:3]
    centre = np.array([*yaw.position_m[:2], pitch.position_m[2]])

    def numbers(values: np.ndarray, digits: int) -> str:
        return ", ".join(f"{each:g}" for each in np.round(values, digits) + 0.0)

    return [
        *(f"({numbers(j.axis, 3)}) {numbers(j.range_deg, 0)}" for j in (pitch, roll, yaw)),
        numbers(1000 * (np.array(roll.position_m) - centre)[2:], 1),
        numbers(1000 * (head.imu.position_m - centre), 1),
    ]


def main() -> None:
    groups = {tuple(figures(icub_head())): ["ours"]}
    for name in sorted(icub_models.get_robot_names()):
        if name.startswith("iCub"):
            head, _ = describe(DescribeSettings(icub_models.get_model_file(name), camera="head"))
            groups.setdefault(tuple(figures(head)), []).append(name)
    print("| Model | Pitch | Roll | Yaw | Roll axis above pitch axis | IMU |\n" + "|---" * 6 + "|")
    for cells, names in groups.items():
        print(f"| {', '.join(names)} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
