"""Settings of `gazelab stabilize`."""

from dataclasses import dataclass, field
from pathlib import Path

from gazelab.envs.head.settings import TrialSettings
from gazelab.errors import InputError
from gazelab.reporting.settings import FilmSettings
from gazelab.stabilization.settings import ControllerSettings


@dataclass(frozen=True)
class StabilizeSettings(ControllerSettings, TrialSettings):
    """A trial, and the controller that it scores."""

    controller: str = "predictive"
    """predictive, cerebellar, pd, jacobian, jacobian_lead, none, or your own as module:Class."""
    load: Path | None = None
    """Start from the internal models in this file."""
    save: Path | None = None
    """Write the internal models to this file after the trial."""
    freeze: bool = False
    """Run without learning; cerebellar then uses the paper's reduced scheme."""
    policy: Path | None = None
    """A training run or policy file for the biomimetic head's saccades. Unset: the shipped one."""
    video: bool = False
    """Also write video.mp4."""
    film: FilmSettings = field(default_factory=FilmSettings)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.policy is not None and self.head != "biomimetic":
            raise InputError("Only tendon eyes make saccades by a policy. Add --head biomimetic.")
