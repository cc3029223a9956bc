"""Settings of `gazelab stabilize`."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from gazelab.envs.head.settings import TrialSettings
from gazelab.errors import InputError
from gazelab.reporting.settings import FilmSettings
from gazelab.stabilization.factory import CONTROLLERS, controller_class
from gazelab.stabilization.settings import ControllerSettings


@dataclass(frozen=True)
class StabilizeSettings(ControllerSettings, TrialSettings):
    """A trial, and the controller that it scores."""

    controller: str = "predictive"
    """predictive, cerebellar, rls, pd, jacobian, jacobian_lead, none, or yours as module:Class."""
    load: Path | None = None
    """Start from the internal models in this file."""
    save: Path | None = None
    """Write the internal models to this file after the trial."""
    freeze: bool = False
    """Run without learning; cerebellar then keeps only the position part of its PD terms."""
    video: bool = False
    """Also write video.mp4."""
    film: FilmSettings = field(default_factory=FilmSettings)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.controller == "calibration":
            raise InputError(
                "The calibration measures a head on a still base, and steadies nothing. Run "
                "`gazelab calibrate`."
            )

    def idle(self, duration: float | None) -> Iterator[tuple[str, str]]:
        yield from super().idle(duration)
        if not self.video:
            yield "film", "there is no --video"
        for name in _ignored_by(self.controller):
            yield name, f"the controller {self.controller} does not use it"
        if self.controller in CONTROLLERS:
            yield "from_pixels", f"the controller {self.controller} does not look at pixels"
        if self.controller == "none":
            yield "policy", "the controller none makes no saccades"


def _ignored_by(controller: str) -> list[str]:
    """Only its author knows which settings a user's own controller reads."""
    is_built_in = controller in CONTROLLERS
    return sorted(controller_class(controller).idle_settings) if is_built_in else []
