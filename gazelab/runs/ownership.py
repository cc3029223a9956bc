"""Tells the files that gazelab wrote in a run folder from the user's own."""

import base64
import math
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from gazelab import config, files
from gazelab.errors import InputError
from gazelab.runs.folder import (
    CHECKPOINT,
    CONFIG,
    RECORD,
    RECORD_VERSION,
    SUMMARY,
    command_of,
    is_finished,
    read_summary,
)


def is_ours(out: Path, name: str, record: Mapping[str, str]) -> bool:
    """Whether a file is just as gazelab wrote it. A link is never gazelab's."""
    path = out.resolve() / name
    is_inside = path.is_file() and path == path.resolve() and not Path(name).is_absolute()
    return name in record and is_inside and files.digest(path) == record[name]


def check_free(out: Path, names: Iterable[str]) -> None:
    """Refuse to go on if anything stands at one of these names, or in the place of its folder."""
    for name in sorted(names):
        folders = [out / folder for folder in Path(name).parents[:-1]]
        for path in [*(f for f in folders if f.is_symlink() or not f.is_dir()), out / name]:
            if os.path.lexists(path):
                raise InputError(
                    f"The run would replace {path}, which gazelab did not write or which has "
                    "changed since. Move it away, or choose another --out."
                )


def usual_outputs(command: str, config_text: str) -> list[str]:
    """The files that a command writes with these settings, other than figures and logs.

    With them, a run is refused before its work and not after. The list need not be complete.
    """
    settings = config.parse(config_text, CONFIG)
    film = settings.get("film")
    video = f"video.{film.get('format')}" if isinstance(film, dict) else "video.mp4"
    if command == "record":
        return [CONFIG, SUMMARY, video]
    if command in ("describe", "calibrate"):
        return [CONFIG, SUMMARY, "head.toml"]
    snapshots = [f"snapshots/{percent}-percent.npz" for percent in (0, 5, 25)]
    # Only these parts of the demo, since a folder with no record never had any other.
    parts = {"saccades": "evaluate", "stabilization": "stabilize"} if command == "demo" else {}
    tables = {
        "train": ["policy.npz", CHECKPOINT, "progress.csv", *snapshots],
        "evaluate": ["saccades.csv", "traces.h5"],
        "stabilize": ["trace.csv"],
        "compare": ["recorded_saccades.csv", "model_saccades.csv"],
        "clinic": ["deviation.csv"],
        "exam": ["findings.csv", *_exam_traces(settings)],
        "sweep": ["results.csv", "runs.csv"],
        "demo": [
            f"{f}/{n}" for f, part in parts.items() for n in usual_outputs(part, "video = true")
        ],
    }.get(command, ["results.csv"])
    optional = {"video": [video], "fit": ["fitted.toml", "policy.npz"], "adapt": ["policy.npz"]}
    asked = [name for switch, names in optional.items() if settings.get(switch) for name in names]
    return [CONFIG, SUMMARY, "report.html", *tables, *asked]


def _exam_traces(settings: Mapping[str, Any]) -> list[str]:
    paradigms = settings.get("paradigms")
    named = [f"{name}/trace.csv" for name in paradigms] if isinstance(paradigms, list) else []
    return ["trace.csv", *named] if settings.get("stimulus") else named


def read_record(out: Path) -> tuple[str | None, dict[str, str]]:
    """The command that has written to `out`, and the digest of each file that it wrote."""
    if (out / RECORD).exists():
        stored = files.read_json(out / RECORD, "record", RECORD_VERSION, command=str, sha256=dict)
        record = {name: d for name, d in stored["sha256"].items() if os.path.lexists(out / name)}
        return stored["command"] if record else None, record
    command = command_of(out)
    names = _unrecorded_outputs(out, command) if command else []
    return command, {name: files.digest(out / name) for name in names}


def _unrecorded_outputs(out: Path, command: str) -> list[str]:
    """The outputs in a run folder with no record, such as one of the first release.

    A file counts if the command writes one of that name, and it is no newer than the summary. A
    figure counts if the report holds a copy of it, and config.toml if it has gazelab's layout.
    """
    text = files.read_text(out / CONFIG, config.MAX_BYTES)
    names = usual_outputs(command, text)
    if command == "train":
        names += [f"tensorboard/{p.name}" for p in out.glob("tensorboard/events.out.tfevents.*")]
    if is_finished(out) and read_summary(out)["command"] == command:
        end = (out / SUMMARY).stat().st_mtime + 2  # Copying a folder shuffles the times a little.
    elif (out / CHECKPOINT).exists():
        end = math.inf
    else:  # Only its lock file tells a run that had begun from a copy of a config.toml.
        end, names = math.inf, [CONFIG] if (out / ".lock").exists() else []
    names = [n for n in names if (out / n).is_file() and (out / n).stat().st_mtime <= end]
    for report in [Path(name) for name in names if Path(name).name == "report.html"]:
        page = (out / report).read_bytes()
        for figure in (out / report.parent).glob("figures/*.svg"):
            if figure.is_file() and b',%s"' % base64.b64encode(figure.read_bytes()) in page:
                names.append(figure.relative_to(out).as_posix())
    return [name for name in names if name != CONFIG or config.is_as_dumped(text)]
