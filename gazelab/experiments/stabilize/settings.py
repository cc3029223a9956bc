"""Settings of `gazelab stabilize`."""

from dataclasses import dataclass, field
from pathlib import Path

from gazelab.envs.head.settings import TrialSettings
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
    video: bool = False
    """Also write video.mp4."""
    film: FilmSettings = field(default_factory=FilmSettings)
