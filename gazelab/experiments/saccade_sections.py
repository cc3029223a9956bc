"""What the reports on a saccadic eye share: its figures beside people's, in plain words."""

import dataclasses
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from gazelab.analysis import listing, main_sequence
from gazelab.envs.saccade import trial
from gazelab.envs.saccade.actions import MIDDLE_SIZE
from gazelab.envs.saccade.reward import cost_weights
from gazelab.envs.saccade.settings import SaccadeSettings
from gazelab.experiments import saccade_criteria, saccade_laws
from gazelab.experiments.saccade_criteria import Criterion, Figures
from gazelab.experiments.saccade_laws import ALL_AMPLITUDES_DEG, MEDIANS, Battery
from gazelab.reporting import captions, saccade_figures
from gazelab.reporting.page import Section
from gazelab.reporting.saccade_figures import Table
from gazelab.reporting.tables import Number, beside_people, decimals_for
from gazelab.sentences import listed

EYES = {
    "elastic": "a simulated eye that is moved by six elastic tendons",
    "human": "a simulated human eye with six muscles",
}
TERMS = {
    "Error": "The angle between the line of sight and the target.",
    "Chained": "Each saccade starts where the one before it ended.",
    "Time to peak": "How soon a saccade reaches its top speed. Half of the duration is symmetric.",
    "Correlation": "Of the commands to two opposing muscles. At -1, one relaxes exactly as the "
    "other pulls.",
}
_HUMAN_RANGE = (
    "The human range is taken as within 20% of the usual duration (Collewijn et al. 1988), and "
    "within two SD of the mean peak speed (from video of 100 people, and from Collewijn above "
    "40°). People's time to peak is about 0.45 of the duration up to 10°, and 0.20 from 50°."
)
_JUDGED = {
    "Duration (ms)": "duration",
    "Peak speed (°/s)": "peak speed",
    "Time to peak / duration": "time to peak",
}
_IMPOSED = {
    "listing": "Listing's law",
    "straightness": "straight paths",
    "drift": "no drift after a saccade",
    "reciprocity": "reciprocal innervation",
}


def against_people(figures: Figures, table: Table) -> str:
    """Sentences on accuracy and speed. `table` holds the saccades whose error `figures` gives."""
    steps = (table[f"goal_{a}_deg"] - table[f"start_{a}_deg"] for a in ("azimuth", "elevation"))
    low, high = np.hypot(*steps).mean() * np.array(main_sequence.HUMAN_SHORTFALL)
    error = figures["mean_error_deg"]
    how = "more accurate than" if error < low else "as accurate as"
    sentences = [
        f"The eye landed {error:.2f}° from its targets on average. That is "
        f"{'less accurate than' if error > high else how} people, whose first saccade would fall "
        f"about {low:.1f}° to {high:.1f}° short of them."
    ]
    rows = {row["Amplitude (°)"]: row for row in _amplitude_rows(figures)}
    if rows:
        at = min(rows, key=lambda amplitude: abs(amplitude - 15))
        duration, peak = (figures[name.format(at)] for name in MEDIANS[:2])
        usual = np.mean(main_sequence.human_duration_range_ms(at))
        sentences.append(
            f"A saccade of {at}° took {duration:.0f} ms and reached {peak:.0f} °/s, where people "
            f"take {usual:.0f} ms and reach {main_sequence.HUMAN_PEAK_DEG_S[at][0]} °/s."
        )
    outside: dict[str, list[str]] = {}
    for heading, what in _JUDGED.items():
        for at, row in rows.items():
            if flag := row[heading].flag:
                outside.setdefault(f"Its {what} is {flag}", []).append(f"{at}°")
    sentences += [f"{claim} at {listed(where)}." for claim, where in outside.items()]
    if rows and not outside:
        sizes = listed([f"{at}°" for at in rows])
        sentences.append(f"Duration and peak speed are within the human range at {sizes}.")
    if (slow := 1 - figures["clean_fraction"]) > 0:
        sentences.append(f"Of its saccades, {slow:.1%} ended in a slow glide, and not promptly.")
    return " ".join(sentences)


def well_sampled(figures: Figures, table: Table) -> dict[str, float]:
    """The figures without the medians at amplitudes that the saccades barely reach."""
    size, kept = table["amplitude_deg"], dict(figures)
    for at in ALL_AMPLITUDES_DEG:
        if not abs(main_sequence.median_near(size, size, at) - at) <= 0.1 * at:
            kept |= {name.format(at): np.nan for name in MEDIANS}
    return kept


def plane_against_people(sd_deg: float) -> str:
    """A sentence on the thickness of Listing's plane."""
    flag = beside_people(sd_deg, *listing.HUMAN_PLANE_SD_DEG).flag
    return (
        f"The SD of torsion about the fitted plane is {sd_deg:.2f}°, where people's is about 1°"
        + (f", so it is {flag}." if flag else ".")
    )


def main_sequence_section(
    title: str, text: str, tables: Mapping[str, Table], figures: Figures
) -> Section:
    """The main sequence's figure, and its medians beside people's. `text` names the saccades."""
    rows = _amplitude_rows(figures)
    if rows:
        text += f" The table has the medians of those within 15% of each amplitude. {_HUMAN_RANGE}"
    return Section(
        title,
        text,
        saccade_figures.main_sequence_figure(tables),
        rows,
        caption=captions.MAIN_SEQUENCE,
    )


def battery_main_sequence(title: str, battery: Battery, figures: Figures) -> Section:
    """`main_sequence_section` for the saccades of a battery."""
    text = (
        "The eye made chained saccades of 2° to 40°, within ±25° of straight ahead: "
        f"{listed([f'{len(chain)} {name}' for name, chain in battery.chains.items()])}. If it was "
        f"trained that far, it also made {saccade_laws.LARGE_COUNT} each of 45° and 60°, through "
        "straight ahead."
    )
    tables = {name: chain.table for name, chain in battery.chains.items()}
    return main_sequence_section(title, text, tables, figures)


def scorecard_section(
    title: str,
    text: str,
    columns: Mapping[str, Figures],
    criteria: Sequence[Criterion] = saccade_criteria.CRITERIA,
) -> Section:
    """The table of `saccade_criteria.scorecard`, which flags what is outside the human range."""
    rows = []
    for criterion, row in zip(criteria, saccade_criteria.scorecard(columns, criteria), strict=True):
        ours = {
            name: _scored(row[name], criterion)
            for name in columns
            if not isinstance(row[name], str)
        }
        shown = {"Measure": row.pop(""), **row, **ours}
        shown["People"] = shown.pop("Human")
        if all(other.paper == "–" for other in criteria):
            del shown["Paper"]
        rows.append(shown)
    return Section(title, text, rows=rows, by_row=True)


def _scored(value: float, criterion: Criterion) -> Number:
    """A figure, with as many more decimals as it takes to tell a narrow miss from its target."""
    number, usual = beside_people(value, *criterion.human_range), decimals_for([value])
    if criterion.low <= value <= criterion.high:
        return number
    misses = (n for n in range(usual, 7) if not criterion.low <= round(value, n) <= criterion.high)
    enough = next(misses, usual)
    return number if enough == usual else dataclasses.replace(number, decimals=enough)


def caveats_section(settings: SaccadeSettings, share_at_bound: float) -> Section:
    """What a reader must know before calling anything emergent."""
    weights = cost_weights(settings)
    imposed = [text for name, text in _IMPOSED.items() if weights.get(name)]
    laws = (
        "Nothing in the reward or the commands asks for a certain torsion, for straight paths, or "
        "for muscles that oppose each other."
    )
    if imposed:
        laws = f"The reward asks for these, so they are imposed: {', '.join(imposed)}."
    floor = 0 if settings.weights.reciprocity else settings.tension_floor_n
    shape = (
        "The way in which the first, untrained pulses grow with amplitude is calibrated too."
        if settings.scaling.end_growth
        else "Its shape is not."
    )
    if floor:
        laws += (
            f" The floor on a muscle's tension during fixation is {floor:g} N. The presets' floors "
            "and their costs of tension, λ_F, were calibrated on the scatter of torsion."
        )
    text = (
        "The main sequence's scale is calibrated: the default cost of energy, λ_E, was tuned until "
        f"saccades took about as long as people's. {shape} {laws}\n\n"
        "The policy gives each muscle four numbers, a, from -1 to 1, which shape its pulse-step "
        f"command as follows. Of those numbers, {share_at_bound:.1%} were at a bound (beyond "
        f"±{trial.AT_BOUND}), where this scaling and not the reward sets the movement."
    )
    return Section("What is built in, and what is learned", text, rows=_scaling_rows(settings))


def _scaling_rows(settings: SaccadeSettings) -> list[dict[str, str]]:
    s, size = settings.scaling, "(gaze error + 0.01 rad)"
    end = f"{s.end_ms:g} ms × exp({s.end_range:g} {'mean a' if s.shared_end else 'a'})"
    if s.end_growth:
        end += f" × ({size} / {MIDDLE_SIZE:g} rad)^{s.end_growth:g}"
    area = f"step × {s.gain_ms:g} ms × exp({s.gain_range:g} a)"
    if s.pulse_range_ms:
        area = f"step × {s.gain_ms:g} ms + {s.pulse_range_ms:g} ms × a × {size}"
    formulas = {
        "The step": f"{s.step:g} a × {size}",
        "When the pulse ends": end,
        "When the pulse peaks": f"its end × ({s.peak_share:g} + {s.peak_range:g} a)",
        "The pulse's area": area,
    }
    return [{"Part of the command": part, "Formula": text} for part, text in formulas.items()]


def _amplitude_rows(figures: Figures) -> list[dict[str, Any]]:
    """A row for each amplitude near which there are saccades."""
    rows = []
    for at in ALL_AMPLITUDES_DEG:
        duration, peak, skew = (figures[name.format(at)] for name in MEDIANS)
        durations = main_sequence.human_duration_range_ms(at)
        mean, sd = main_sequence.HUMAN_PEAK_DEG_S[at]
        skews = main_sequence.HUMAN_TIME_TO_PEAK.get(at, (0, 1))
        row = {
            "Amplitude (°)": at,
            "Duration (ms)": beside_people(duration, *durations),
            "In people (ms)": Number(np.mean(durations), decimals=0),
            "Peak speed (°/s)": beside_people(peak, *main_sequence.human_peak_range_deg_s(at)),
            "In people (°/s)": Number(mean, spread=sd),
            "Time to peak / duration": dataclasses.replace(beside_people(skew, *skews), decimals=2),
        }
        rows += [row] if np.isfinite(duration) else []
    return rows
