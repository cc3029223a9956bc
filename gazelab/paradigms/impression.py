"""What a pattern of findings suggests. It is read from the findings, and never from the lesion."""

import math
from collections.abc import Iterable, Iterator

from gazelab.models.eye.lesions import OTHER_SIDE, Side
from gazelab.paradigms.norms import ExamFinding
from gazelab.sentences import listed

_CLINICAL_GAIN = 0.8
_GAIN_ASYMMETRY = 0.15


class _Findings:
    """Findings by "paradigm measure". One that was not made is neither low nor high."""

    def __init__(self, findings: Iterable[ExamFinding]) -> None:
        self._by_name = {f"{one.paradigm} {one.norm.measure}": one for one in findings}

    def value(self, name: str) -> float:
        return self._by_name[name].value if name in self._by_name else math.nan

    def is_low(self, name: str) -> bool:
        return name in self._by_name and self.value(name) < self._by_name[name].norm.low

    def is_high(self, name: str) -> bool:
        return name in self._by_name and self.value(name) > self._by_name[name].norm.high

    def is_outside(self, name: str) -> bool:
        return self.is_low(name) or self.is_high(name)

    def is_normal(self, name: str) -> bool:
        return not (math.isnan(self.value(name)) or self.is_outside(name))


def impression(findings: Iterable[ExamFinding]) -> list[str]:
    """A sentence or two for each classic pattern that the findings show."""
    found = _Findings(findings)
    return [*_vestibular(found), *_slow_eye(found), *_cerebellar(found), *_squint(found)]


def _vestibular(found: _Findings) -> Iterator[str]:
    gains = {side: found.value(f"head-impulse gain_{side}") for side in OTHER_SIDE}
    weaker = min(gains, key=lambda side: gains[side])
    is_squinting = found.is_high("head-impulse misalignment")
    if gains[weaker] < _CLINICAL_GAIN and is_squinting:
        yield "The head impulse gain is low, but the eyes are not aligned, so a muscle may be why."
    elif gains[weaker] < min(_CLINICAL_GAIN, gains[OTHER_SIDE[weaker]] - _GAIN_ASYMMETRY):
        yield f"Impulses to the {weaker} have a low gain, as in a loss of the {weaker} labyrinth."
    elif max(gains.values()) < _CLINICAL_GAIN:
        yield "Impulses to both sides have a low gain, as in a loss of both labyrinths."
    if found.is_outside("gaze-holding spontaneous_dark"):
        slow: Side = "right" if found.value("gaze-holding spontaneous_dark") > 0 else "left"
        cause = (
            f"Fixation suppresses it, which points to a weak {slow} labyrinth."
            if found.is_normal("gaze-holding fixation_index")
            else "Fixation does not suppress it, which points to a cause in the brain."
        )
        yield f"A spontaneous nystagmus beats to the {OTHER_SIDE[slow]} in the dark. {cause}"


def _slow_eye(found: _Findings) -> Iterator[str]:
    """An eye that is slow both ways is described by the way in which it is slower."""
    for eye, other in OTHER_SIDE.items():
        outwards, inwards = (f"saccades abduction_ratio_{side}" for side in (eye, other))
        is_abduction_worse = found.value(outwards) * found.value(inwards) < 1
        if found.is_low(outwards) and (is_abduction_worse or not found.is_high(inwards)):
            yield f"The {eye} eye abducts slowly, as with a weak {eye} lateral rectus."
        elif found.is_high(inwards):
            cause = f"a lesion of the {eye} MLF or a weak {eye} medial rectus"
            if found.is_normal("vergence near_error"):
                cause = f"a {eye} internuclear ophthalmoplegia, since convergence is spared"
            yield f"The {eye} eye adducts slowly, as in {cause}."


def _cerebellar(found: _Findings) -> Iterator[str]:
    signs = {
        "gaze-evoked nystagmus": found.is_low("gaze-holding time_constant"),
        "saccadic pursuit": found.is_high("pursuit saccadic_share"),
        "a VOR that works but does not adapt": found.is_low("spectacles gain_rise")
        and found.is_normal("spectacles gain_before"),
    }
    if present := [sign for sign, is_present in signs.items() if is_present]:
        together = " Together these point to the flocculus." if len(present) > 1 else ""
        yield f"There is {listed(present)}.{together}"


def _squint(found: _Findings) -> Iterator[str]:
    for axis, kinds in (
        ("horizontal", ("an outward (exo)", "an inward (eso)")),
        ("vertical", ("a left hyper", "a right hyper")),
    ):
        names = [f"cover-test {eye}_covered_{axis}" for eye in OTHER_SIDE]
        if sizes := [found.value(name) for name in names if found.is_outside(name)]:
            size = max(sizes, key=abs)
            yield f"Under cover there is {kinds[size > 0]} deviation of up to {abs(size):.1f}°."
        if found.is_high(f"cover-test {axis}_incomitance"):
            yield (
                f"The {axis} deviation changes with the direction of gaze, as with a weak or a "
                "tight muscle."
            )
