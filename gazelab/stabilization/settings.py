"""Settings of the stabilization controllers."""

from dataclasses import dataclass, field
from typing import Literal

Reflex = Literal["vcr", "vor", "okr"]
REFLEXES: tuple[Reflex, ...] = ("vcr", "vor", "okr")
TERMS = ("pd", "lwpr", "purkinje")
VCR, VOR, OKR = range(len(REFLEXES))
PD, LWPR, PURKINJE = range(len(TERMS))


@dataclass(frozen=True)
class ControllerSettings:
    """What can be changed about any controller."""

    reflexes: tuple[Reflex, ...] = REFLEXES
    """The reflexes that are switched on."""
    lesion: bool = False
    """Silence the internal models, as a lesion of the cerebellum would."""
    eligibility_trace: bool = True
    """For `cerebellar`: pair each error with the input that caused it. The paper does not."""
    gains: dict[str, float] = field(default_factory=dict)
    """Gains that replace the tuned ones, by name."""
    guard: bool = True
    """Let a learning controller back off when it does harm, and correct the head's description."""
