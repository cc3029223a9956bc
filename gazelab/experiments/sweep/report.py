"""A sweep's report: a plot of each main figure, and the table of their means."""

import textwrap
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from gazelab import runs
from gazelab.analysis.main_sequence import HUMAN_SHORTFALL
from gazelab.analysis.slip import CLEAR_VISION_DEG_S
from gazelab.experiments import saccade_sections
from gazelab.experiments.sweep.headings import EXAM_NORMS, heading, name_and_unit, quantity
from gazelab.reporting import style
from gazelab.reporting.page import Section, write_report
from gazelab.reporting.tables import Link, Number, beside_people, format_cell
from gazelab.sentences import listed

SHOWN_ROWS = 300
_EXPERIMENTS = {
    "stabilize": "A simulated robot head tried to keep its camera's image still while it was moved",
    "train": "A simulated eye learned to make saccades",
    "exam": "A simulated person's eye movements were examined, as in a clinic",
}
_HUMAN_RANGES = {
    "slip_deg_s": (0, CLEAR_VISION_DEG_S),
    "abnormal_findings": (0, 0),
    **{key: (norm.low, norm.high) for key, (_, norm) in EXAM_NORMS.items()},
}
_PEOPLE = {
    "slip_deg_s": f"People see clearly when slip is under {CLEAR_VISION_DEG_S:g} °/s.",
    "mean_error_deg": "A person's first saccade of 20° falls about {:g}° to {:g}° short.".format(
        *(20 * share for share in HUMAN_SHORTFALL)
    ),
    "abnormal_findings": "A finding is abnormal if it is outside the range of healthy people.",
    **{
        key: f"In healthy people it is {norm.low:g} to {quantity(key, norm.high)}."
        for key, (_, norm) in EXAM_NORMS.items()
        if np.isfinite(norm.low)
    },
}
_TERMS = saccade_sections.TERMS | {"Grid point": "One combination of the settings that vary."}
_NO_CONTROL = "unstabilized_slip_deg_s_mean"


@style.confined
def write(
    run: runs.Run,
    experiment: str,
    table: pd.DataFrame,
    each: pd.DataFrame,
    axes: Sequence[str],
    plotted: Sequence[str],
    tally: str,
) -> str:
    """Write report.html, and return its verdict.

    Args:
        run: The sweep's open run.
        experiment: The command that it runs.
        table: The content of results.csv.
        each: A row for each run: its settings, seed, status, folder, error, and `point` in `table`.
        axes: The columns of the settings that vary.
        plotted: The figures to show.
        tally: What the verdict says of the runs, before it comes to their figures.
    """
    seeds = each["seed"].nunique()
    varied = listed([name_and_unit(axis)[0] for axis in axes])
    done = (
        f"{_EXPERIMENTS[experiment]}. That was run "
        + (f"at {len(table)} grid points, which vary the {varied}, " if axes else "")
        + ("with one seed." if seeds == 1 else f"with {seeds} seeds.")
    )
    verdict = " ".join([tally, *(_range(table, axes, name) for name in plotted[:1])]).strip()
    bars = (
        "Each point is the mean over the seeds, and its bar is Student's 95% confidence interval."
    )
    caption = bars if seeds > 1 else "Each point is one run. More seeds would give it error bars."
    sections = [
        Section(heading(name), "", _plot(table, axes, name), caption=caption, name=name)
        for name in plotted
    ]
    note = (
        "Each figure is the mean over the finished runs, ± its 95% confidence interval if there "
        "are several. results.csv has every figure, with its SD."
        + f" Only the first {SHOWN_ROWS} grid points are shown here."
        * (len(table) > SHOWN_ROWS)
    )
    sections.append(Section("Results", note, rows=_results(table, each, axes, plotted)))
    if len(failed := each[each["status"] == "failed"][:SHOWN_ROWS]):
        rows = _settings(failed, [*axes, "seed"])
        rows = [
            row | {"Why it failed": why} for row, why in zip(rows, failed["error"], strict=True)
        ]
        sections.insert(0, Section("Failed runs", "The means leave these out.", rows=rows))
    terms = _TERMS if experiment == "train" else {"Grid point": _TERMS["Grid point"]}
    write_report(run, f"Sweep of gazelab {experiment}", verdict, sections, done=done, terms=terms)
    return verdict


def _range(table: pd.DataFrame, axes: Sequence[str], name: str) -> str:
    """Where a figure is lowest and highest, beside no control and beside people."""
    means = table[f"{name}_mean"].dropna()
    if means.empty:
        return ""

    def at(index: Any) -> str:
        point = ", ".join(f"{name_and_unit(a)[0]} {quantity(a, table[a][index])}" for a in axes)
        return quantity(name, format_cell(means[index])) + (f" ({point})" if axes else "")

    text = f"The {name_and_unit(name)[0]} ranged from {at(means.idxmin())} to {at(means.idxmax())}."
    if means.min() == means.max():
        text = f"The {name_and_unit(name)[0]} was {quantity(name, format_cell(means.min()))}."
    if name == "slip_deg_s":
        ends = dict.fromkeys(
            format_cell(pick(table[_NO_CONTROL])) for pick in (np.nanmin, np.nanmax)
        )
        text += f" With no control it was {' to '.join(ends)} °/s."
    return f"{text} {_PEOPLE.get(name, '')}"


def _settings(table: pd.DataFrame, axes: Sequence[str]) -> list[dict[str, Any]]:
    """Each row's settings. A number keeps all its decimals, so that no two look the same."""
    rows: list[dict[str, Any]] = [{} for _ in range(len(table))]
    for axis in axes:
        values = list(table[axis])
        if table[axis].dtype.kind == "f":
            texts = [np.format_float_positional(value, 10, fractional=False) for value in values]
            decimals = max(len(text.partition(".")[2].rstrip("0")) for text in texts)
            values = [Number(value, decimals=decimals) for value in values]
        for row, value in zip(rows, values, strict=True):
            row[heading(axis)] = value
    return rows


def _results(
    table: pd.DataFrame, each: pd.DataFrame, axes: Sequence[str], plotted: Sequence[str]
) -> list[dict[str, Any]]:
    counts = [c for c in table if c == "finished_runs" or (c.endswith("_runs") and table[c].any())]
    reports = each[each["status"] == "finished"].groupby("point").first()
    shown = table[:SHOWN_ROWS]
    rows = _settings(shown, axes)
    for row, (point, means) in zip(rows, shown.iterrows(), strict=True):
        for name in plotted:
            mean, margin = means[f"{name}_mean"], means[f"{name}_ci95_high"] - means[f"{name}_mean"]
            flag = beside_people(mean, *_HUMAN_RANGES.get(name, (-np.inf, np.inf))).flag
            row[heading(name)] = Number(mean, spread=margin if margin >= 0 else None, flag=flag)
        row |= {heading(count): means[count] for count in counts}
        if point in reports.index:
            first = reports.loc[point]
            row["Report"] = Link(f"seed {first['seed']}", f"{first['folder']}/report.html")
    return rows


def _plot(table: pd.DataFrame, axes: Sequence[str], name: str) -> Figure:
    """One figure against the longest numeric axis, with a line for each value of the others."""
    figure, plot = style.figure(height=3.8)
    table = table.assign(all="") if not axes else table
    axes = axes or ["all"]
    x = max(axes, key=lambda axis: (table[axis].dtype.kind in "fi", table[axis].nunique()))
    others = [axis for axis in axes if axis != x]
    numeric = table[x].dtype.kind in "fi"
    places = table[x] if numeric else table[x].astype(str)
    groups = table.groupby(others, sort=False) if others else [((), table)]
    for (values, rows), colour in zip(groups, style.COLOURS, strict=False):
        rows = rows.sort_values(x) if numeric else rows
        mean = rows[f"{name}_mean"]
        plot.errorbar(
            places[rows.index],
            mean,
            (rows[f"{name}_ci95_high"] - mean).fillna(0),
            fmt="o-" if numeric else "o",
            capsize=3,
            color=colour,
            label=", ".join(quantity(axis, v) for axis, v in zip(others, values, strict=True)),
        )
    plot.set(xlabel=heading(x), ylabel=textwrap.fill(heading(name), 34))
    if numeric and places.min() > 0 and places.max() > 50 * places.min():
        plot.set_xscale("log")
        plot.xaxis.set_major_formatter("{x:g}")
    if others:
        title = ", ".join(name_and_unit(axis)[0] for axis in others)
        title += f" (the first {len(style.COLOURS)} lines)" * (len(groups) > len(style.COLOURS))
        style.legend_above(figure, plot, columns=3 if len(others) == 1 else 2, title=title)
    return figure
