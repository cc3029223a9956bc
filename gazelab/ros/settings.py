"""The node's ROS parameters."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

from annotated_types import Interval

from gazelab.errors import InputError

NodeVision = Literal["flow", "ball", "target", "flow+target", "none"]


@dataclass(frozen=True)
class NodeSettings:
    """What the node runs. Each field is a ROS parameter of that name."""

    head: Path | None = None
    """The head description."""
    controller: str = "predictive"
    """A built-in controller, `calibration`, or your own as module:Class."""
    vision: NodeVision = "flow"
    """The flow or the red ball in the `image` topic, or a tracker's `target` topic."""
    command_order: tuple[str, ...] = ()
    """The joints in the order of the forward controllers. By default, in that of the head file."""
    timeout_s: Annotated[float, Interval(ge=0.02, le=2)] = 0.1
    """A topic that is silent for this long stops the joints. The camera has three frames more."""
    save_head: Path | None = None
    """The new file to which the calibration writes the measured head."""
    load_models: Path | None = None
    """Internal models to start from."""
    save_models: Path | None = None
    """Where to store the internal models at shutdown: a new file, or that of `load_models`."""
    learn: bool = True
    """Whether the internal models learn."""

    def __post_init__(self) -> None:
        if self.head is None:
            raise InputError("Name the head description, as in --ros-args -p head:=head.toml.")
        is_calibration = self.controller == "calibration"
        if is_calibration != (self.save_head is not None):
            raise InputError("controller:=calibration and save_head:=NEW_FILE go together.")
        if is_calibration and (self.load_models or self.save_models or not self.learn):
            raise InputError("The calibration takes none of load_models, save_models and learn.")

    @property
    def camera_topics(self) -> tuple[str, ...]:
        """Which of `image` and `target` are read."""
        uses = {"image": self.vision not in ("target", "none"), "target": "target" in self.vision}
        return tuple(topic for topic, is_used in uses.items() if is_used)

    def check_outputs(self) -> None:
        """Refuse now what could not be saved at the end, or would replace another file."""
        for name, path in (("save_head", self.save_head), ("save_models", self.save_models)):
            if path is None:
                continue
            is_loaded = self.load_models and path.resolve() == self.load_models.resolve()
            if os.path.lexists(path) and not is_loaded:
                raise InputError(f"{name} would replace {path}. Name a new file.")
            if not (path.parent.is_dir() and os.access(path.parent, os.W_OK)):
                raise InputError(f"{name}: cannot write in {path.parent}. Choose another folder.")
