"""When, and why, a controller said that it could not do its work."""

from dataclasses import dataclass

MAX_SPELLS = 100
"""Later spells count in the totals, but are not listed."""


@dataclass
class Spell:
    """A stretch of time with one complaint."""

    start_s: float
    end_s: float
    reason: str


class HealthLog:
    """Takes `controller.health` at each tick.

    Attributes:
        spells: The first `MAX_SPELLS` stretches in which it was not "ok".
        unhealthy_s: The length of all of them together.
        latest: What it was at the last tick.
    """

    def __init__(self) -> None:
        self.spells: list[Spell] = []
        self.unhealthy_s, self.latest = 0.0, "ok"
        self._time = 0.0
        self._spell: Spell | None = None

    def note(self, time: float, health: str) -> None:
        """What is noted at a time (s) holds until the next call."""
        if self._spell is not None:
            self.unhealthy_s += time - self._time
            self._spell.end_s = time
        if health != self.latest:
            self._spell = None if health == "ok" else Spell(time, time, health)
            if self._spell is not None and len(self.spells) < MAX_SPELLS:
                self.spells.append(self._spell)
        self._time, self.latest = time, health
