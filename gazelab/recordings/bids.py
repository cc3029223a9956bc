"""BIDS recordings: tables with no header, whose columns are described in sidecar files."""

import csv
import itertools
import json
import re
from dataclasses import replace
from pathlib import Path
from typing import Any

from gazelab.errors import InputError
from gazelab.recordings.columns import Column, known_unit, parse_title
from gazelab.recordings.text import read_utf8

_NAME = re.compile(r"(.+)_(physio|motion)\.tsv(\.gz)?")
_CHANNEL_NAMES = {"GYRO": "gyro", "ACCEL": "acc", "ORNT": "orientation", "LATENCY": "time"}


def describe(path: Path) -> tuple[list[Column], str] | None:
    """A BIDS file's columns, and its other metadata as JSON text. None for any other file."""
    if not (name := _NAME.fullmatch(path.name)):
        return None
    entities, kind = set(name[1].split("_")), name[2]
    metadata = _metadata(path, entities, kind)
    try:
        columns = _physio(metadata) if kind == "physio" else _channels(path, entities)
    except (AttributeError, KeyError, TypeError, csv.Error) as error:
        raise InputError(
            f"The sidecar of {path} does not describe its columns as BIDS requires. Check it "
            "with the BIDS validator."
        ) from error
    if "SamplingFrequencyEffective" in metadata:
        metadata["SamplingFrequency"] = metadata.pop("SamplingFrequencyEffective")
    screen = _metadata(path, entities, "events").get("StimulusPresentation")
    return (columns, json.dumps([metadata, screen])) if columns else None


def _physio(metadata: dict[str, Any]) -> list[Column]:
    columns = [parse_title(*cell) for cell in enumerate(metadata.get("Columns", []))]
    return [_with_unit(c, metadata.get(c.title, {}).get("Units", "")) for c in columns]


def _channels(path: Path, entities: set[str]) -> list[Column]:
    columns = []
    for sidecar in _sidecars(path, entities, "channels.tsv")[-1:]:
        rows = csv.DictReader(read_utf8(sidecar).decode().splitlines(), delimiter="\t")
        for index, row in enumerate(rows):
            column = parse_title(index, row["name"])
            if kind := _CHANNEL_NAMES.get(row["type"].upper()):
                axis = row["component"].removeprefix("quat_")
                name = kind if kind == "time" else f"{row['tracked_point']} {kind} {axis}"
                column = replace(column, name=parse_title(index, name).name)
            columns.append(_with_unit(column, row["units"]))
    return columns


def _with_unit(column: Column, unit: str) -> Column:
    return replace(column, unit=known_unit(unit) or column.unit)


def _metadata(path: Path, entities: set[str], kind: str) -> dict[str, Any]:
    merged: dict[str, Any] = {}
    for sidecar in _sidecars(path, entities, f"{kind}.json"):
        text = read_utf8(sidecar)
        try:
            merged |= json.loads(text)
        except (ValueError, TypeError, RecursionError) as error:
            raise InputError(f"{sidecar} is not a JSON object ({error}). Correct it.") from error
    return merged


def _sidecars(path: Path, entities: set[str], ending: str) -> list[Path]:
    """The files that apply by BIDS's rule of inheritance, the most general first."""
    above = list(itertools.islice(path.absolute().parents, 4))
    depth = next((i for i, up in enumerate(above) if (up / "dataset_description.json").exists()), 0)
    return [
        sidecar
        for folder in reversed(above[: depth + 1])
        for sidecar in sorted(folder.glob(f"*{ending}"), key=lambda file: len(file.name))
        if set(sidecar.name.split("_")) <= {*entities, ending}
    ]
