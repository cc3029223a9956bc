"""A robot as it was read from its file."""

from typing import Any, NamedTuple

import mujoco


class Robot(NamedTuple):
    """A model, and what its file states that a model cannot hold.

    Attributes:
        joints: Fields of `Joint`, by the joint's name.
        frame_rates: In Hz, by the camera's name.
        coupled: The joint that each joint mimics, by name.
        locked: The joints whose limits leave them no room.
        notes: What the user should know about the reading of the file.
    """

    model: mujoco.MjModel
    name: str
    joints: dict[str, dict[str, Any]]
    frame_rates: dict[str, float]
    coupled: dict[str, str]
    locked: set[str]
    notes: list[str]
