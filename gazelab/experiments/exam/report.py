"""The report of an examination, laid out as a vestibular lab's."""

import math
from collections.abc import Sequence
from pathlib import Path

from gazelab import runs
from gazelab.envs.subject.settings import in_words
from gazelab.experiments.exam.settings import ExamSettings
from gazelab.experiments.exam.sitting import SittingResult, trace_name
from gazelab.models.eye.lesions import OTHER_SIDE
from gazelab.paradigms.catalogue import PARADIGMS
from gazelab.paradigms.impression import impression
from gazelab.paradigms.norms import BASES, ExamFinding
from gazelab.reporting.page import Section, write_report
from gazelab.reporting.tables import Link, Number, decimals_for
from gazelab.sentences import capitalized, listed

QUOTED = 3
"""The verdict on a healthy subject quotes the first measure of this many paradigms."""
TERMS = {
    "Abduct, adduct": "To turn an eye away from the nose, or towards it.",
    "Catch-up saccade": "A saccade that makes up for a slow movement that has fallen behind.",
    "Counter-roll": "The eyes' turn about their lines of sight, against a tilt of the head.",
    "Eso, exo, hyper": "The eyes are crossed, they point apart, or the one named is the higher. A "
    "negative eso deviation is exo, and a negative right hyper deviation is left hyper.",
    "Diffusion constant": "How fast the drift of a fixating eye spreads. An arcmin is 1/60°.",
    "Flocculus": "The part of the cerebellum that follows targets, holds gaze and tunes reflexes.",
    "Gain": "The eyes' movement or velocity, over that of the target, the head or the drum.",
    "Labyrinth": "The balance organ of one inner ear: its semicircular canals and its otoliths.",
    "Latency": "The time from the stimulus to the start of the response.",
    "Microsaccade": "A saccade of under 1°, which is made while the eyes fixate.",
    "MLF": "The medial longitudinal fasciculus, which tells an eye to adduct as the other abducts. "
    "Its lesion causes an internuclear ophthalmoplegia.",
    "Nystagmus": "Slow phases one way, and quick phases (beats) back. It is named by its beats. "
    "A gaze-evoked one comes on looking aside, and an after-nystagmus outlasts the drum.",
    "Norm": "The range of healthy people. It was read in its source, only recalled, or chosen for "
    "want of a source, as each table says.",
    "Optokinetic": "Driven by the motion of the whole scene.",
    "Percentile": "The 90th is the value that 90% of the cases stay under.",
    "Phase lead": "How far the response runs ahead of a sine, where a cycle is 360°.",
    "Pursuit": "The smooth following of a moving target.",
    "Slip": "The motion of the image on the retina, which blurs it.",
    "Step-ramp": "A target steps one way and glides the other, so that pursuit needs no saccade.",
    "Time constant": "The time in which a response falls to 37%.",
    "Vergence": "The angle between the two lines of sight. It grows as a target comes nearer.",
    "Vestibular lab": "A clinic that tests the sense of balance by the movements of the eyes.",
}
_OWN_PROCEDURE = (
    "Your stimulus is measured for whatever it holds of target steps, ramps, steps in depth and "
    "head impulses. No norm is given, since a norm belongs to one protocol."
)


def write(
    run: runs.Run, settings: ExamSettings, results: Sequence[SittingResult], video: Path | None
) -> str:
    """Write report.html, and return its verdict."""
    findings = [finding for result in results for finding in result.findings]
    verdict = _verdict(settings, findings)
    abnormal: dict[str, list[str]] = {}
    for finding in findings:
        if finding.is_normal is False:
            abnormal.setdefault(_title(finding.paradigm), []).append(_in_words(finding))
    sections = [Section("What is abnormal", lists=abnormal)] if abnormal else []
    if video:
        caption = "Both eyes from in front, with their muscles. Beneath are their positions."
        sections.append(Section("Film", video=video, video_caption=caption))
    sections += [*map(_section, results), _method(settings, findings)]
    done = _what_was_done(settings)
    write_report(run, "Eye movement examination", verdict, sections, done=done, terms=TERMS)
    return verdict


def _in_words(finding: ExamFinding) -> str:
    """A sentence on an abnormal finding."""
    norm = finding.norm
    if math.isnan(finding.value):
        return f"{capitalized(norm.words)}: the response is absent, or too weak to be measured."
    side = "below" if finding.value < norm.low else "above"
    return f"{capitalized(norm.words)}: {_value(finding)}, {side} the normal {_range(finding)}."


def _verdict(settings: ExamSettings, findings: Sequence[ExamFinding]) -> str:
    judged = [one for one in findings if one.is_normal is not None]
    abnormal = [one for one in judged if not one.is_normal]
    sentences = [f"The subject has seen {settings.stimulus.name}."] if settings.stimulus else []
    sentences += [
        f"{capitalized(one.norm.words)}: {_value(one)}."
        for one in findings
        if one.is_normal is None and one.norm.measure.endswith(("movements", "gain", "latency"))
    ]
    if abnormal:
        tests = list(dict.fromkeys(one.paradigm for one in abnormal))
        where = f"the {listed(tests)} test{'s' * (len(tests) > 1)}"
        verb = "is" if len(abnormal) == 1 else "are"
        sentences.append(f"{len(abnormal)} of {len(judged)} measures {verb} abnormal, in {where}.")
    elif judged:
        sentences.append(f"All {len(judged)} measures are within the norms of healthy people.")
        first = {one.paradigm: one for one in reversed(judged)}
        sentences += [
            f"{_title(name)}: the {first[name].norm.words} is {_value(first[name])} "
            f"(people: {_range(first[name])})."
            for name in settings.chosen()[:QUOTED]
        ]
    return " ".join([*sentences, *impression(judged)])


def _what_was_done(settings: ExamSettings) -> str:
    changes = [
        f"{100 * share:g}% of the {in_words(part)} lost"
        for part, share in settings.loss.items()
        if share
    ]
    changes += [settings.muscles.describe()] if settings.muscles else []
    changes += [f"the {settings.cover} eye covered"] if settings.cover else []
    changes += ["an eye unlike the one that it has learned"] * (settings.eye != ExamSettings().eye)
    who = f"simulated person with {'; '.join(changes)}" if changes else "healthy simulated person"
    count = len(settings.chosen())
    shown = ["your own stimulus"] if settings.stimulus else []
    shown += [f"{count} of the {len(PARADIGMS)} tests of a vestibular lab"] if count else []
    return (
        f"A {who} was given {' and '.join(shown)}. It was never told which test it was in. Its "
        "eye movements were measured as a person's would be. "
        "This is a research and teaching model, and not a tool for diagnosis."
    )


def _title(name: str) -> str:
    return PARADIGMS[name].title if name in PARADIGMS else "Your stimulus"


def _section(result: SittingResult) -> Section:
    rows = []
    for finding in result.findings:
        norm = finding.norm
        row: dict[str, object] = {"Measure": capitalized(norm.words), "Value": _number(finding)}
        rows.append(row | ({"Norm": f"{_range(finding)} ({norm.basis})"} if norm.basis else {}))
    text = PARADIGMS[result.name].procedure if result.name in PARADIGMS else _OWN_PROCEDURE
    links = [Link("Every sample, as a table", trace_name(result.name))]
    return Section(
        _title(result.name), text, rows=rows, by_row=True, panels=result.panels, links=links
    )


def _number(finding: ExamFinding) -> Number:
    """A table's entry, with a flag if it is abnormal."""
    norm, flag = finding.norm, ""
    if math.isnan(finding.value):
        flag = "absent"
    elif finding.is_normal is False:
        limit = "the chosen limit" if norm.basis == "chosen" else "the human range"
        flag = f"{'below' if finding.value < norm.low else 'above'} {limit}"
    return Number(finding.value, norm.unit, flag=flag, decimals=_decimals(finding))


def _method(settings: ExamSettings, findings: Sequence[ExamFinding]) -> Section:
    eye = f"the {OTHER_SIDE[settings.cover]} eye" if settings.cover else "the mean of the two eyes"
    text = [
        f"The findings come from the eyes' positions alone, and are of {eye} unless they compare "
        "the eyes. In the plots of both eyes, the gap between them is their vergence: 1.8° for a "
        "target at 2 m."
    ]
    first: dict[str, ExamFinding] = {}
    for one in findings:
        if one.norm.basis:
            first.setdefault(one.norm.source, one)
    rows = [
        {
            "For measures such as": f"{_title(one.paradigm)}: {one.norm.words}",
            "Source of the norm": source,
            "Basis": one.norm.basis,
        }
        for source, one in first.items()
    ]
    text += [f"{capitalized(basis)}: {meaning}" for basis, meaning in BASES.items() if rows]
    return Section("Method and sources" if rows else "Method", "\n\n".join(text), rows=rows)


def _decimals(finding: ExamFinding) -> int:
    """Up to 2, and more to tell an abnormal value from its limit.

    They give the norm's smaller limit three figures, so that like measures get like decimals.
    """
    value, limits = finding.value, (finding.norm.low, finding.norm.high)
    sizes = [abs(limit) for limit in limits if 0 < abs(limit) < math.inf]
    decimals = 2 - math.floor(math.log10(min(sizes))) if sizes else decimals_for([value])
    decimals = min(max(decimals, 0), 2)
    while finding.is_normal is False and round(value, decimals) in limits and decimals < 6:
        decimals += 1
    return decimals


def _value(finding: ExamFinding) -> str:
    if math.isnan(finding.value):
        return "absent"
    return _with_unit(f"{finding.value:z.{_decimals(finding)}f}", finding.norm.unit)


def _range(finding: ExamFinding) -> str:
    return _with_unit(f"{finding.norm.low:g} to {finding.norm.high:g}", finding.norm.unit)


def _with_unit(number: str, unit: str) -> str:
    gap = "" if unit in ("", "°", "%", "/s") else " "
    return f"{number}{gap}{unit}"
