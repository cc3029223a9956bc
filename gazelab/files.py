"""All storage: atomic, versioned, and never pickled."""

import contextlib
import errno
import hashlib
import json
import math
import os
import zipfile
import zlib
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from gazelab.errors import InputError

MAX_STORED_BYTES = 8 * 2**30
"""Size limit of a stored file's arrays. A checkpoint of 2,000,000 episodes holds under 1 GB."""
MAX_JSON_BYTES = 64 * 2**20
_PARTIAL = ".partial-"
_ESCAPED = "backslashreplace"
"""How the bytes of a file name that is not UTF-8 are written in text."""


@contextlib.contextmanager
def writing(path: Path) -> Iterator[None]:
    """Make the folder of `path`, and turn a failure to write in this block into one message."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        yield
    except OSError as error:
        is_full = error.errno in (errno.ENOSPC, errno.EDQUOT)
        remedy = "Free some space, or choose" if is_full else "Choose"
        raise InputError(
            f"Cannot write {path}: {error.strerror or error}. {remedy} another place; earlier "
            "files are intact."
        ) from error


def partial_name(path: Path) -> Path:
    """The name that a file has while this process writes it."""
    return path.with_name(f"{_PARTIAL}{os.getpid()}-{path.name}")


def is_partial(path: Path) -> bool:
    return path.name.startswith(_PARTIAL)


@contextlib.contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yield a temporary path, which replaces `path` only if the block ends without an error."""
    partial = partial_name(path)
    try:
        with writing(path):
            yield partial
            with partial.open("r+b") as written:
                os.fsync(written.fileno())
            partial.replace(path)
    finally:
        with contextlib.suppress(OSError):
            partial.unlink()


@contextlib.contextmanager
def moved_together(folder: Path, moves: Sequence[tuple[str, str]], journal: Path) -> Iterator[None]:
    """Rename files within `folder`, and undo it all if a move or the block fails.

    Args:
        folder: What the names start from.
        moves: Each file's name and its new name, which must be free. A missing file is skipped.
        journal: Lists the moves meanwhile, so that `undo_moves` can undo them after a crash.
    """
    moves = [(source, target) for source, target in moves if (folder / source).exists()]
    write_json(journal, {"version": 1, "moves": moves})
    try:
        for source, target in moves:
            with writing(folder / target):
                (folder / source).replace(folder / target)
        yield
        journal.unlink()
    finally:
        undo_moves(folder, journal)


def undo_moves(folder: Path, journal: Path) -> None:
    """Put back what an unfinished `moved_together` has moved, if there was one."""
    if journal.exists():
        for move in reversed(read_json(journal, "journal", 1, moves=list)["moves"]):
            source, target = (folder / name for name in move)
            is_inside = all(p.resolve().is_relative_to(folder.resolve()) for p in (source, target))
            if is_inside and target.exists() and not source.exists():
                target.replace(source)
        journal.unlink()


def digest(path: Path) -> str:
    """The SHA-256 of a file's content."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def read_text(path: Path, max_bytes: int) -> str:
    """A UTF-8 text file of at most `max_bytes`."""
    try:
        if path.stat().st_size > max_bytes:
            raise InputError(f"{path} is larger than the limit of {max_bytes / 2**20:g} MiB.")
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error


def write_text(path: Path, text: str) -> None:
    with atomic(path) as partial:
        partial.write_text(text, encoding="utf-8", errors=_ESCAPED)


def write_json(path: Path, content: Mapping[str, Any]) -> None:
    """Standard JSON: NumPy values become plain ones, and NaN and infinities become null."""
    write_text(path, json.dumps(_plain(content), indent=2, ensure_ascii=False) + "\n")


def read_json(path: Path, kind: str, version: int, **types: type) -> dict[str, Any]:
    """A JSON object in a format version up to `version`, which has the keys and `types` given."""
    damaged = InputError(f"{path} is not a gazelab {kind}, or is damaged.")
    text = read_text(path, MAX_JSON_BYTES)
    try:
        content = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise damaged from error
    if not isinstance(content, dict) or not isinstance(content.get("version"), int):
        raise damaged
    check_version(path, content["version"], version)
    if not all(isinstance(content.get(key), expected) for key, expected in types.items()):
        raise damaged
    return content


def write_table(path: Path, columns: Any) -> None:
    """A CSV file from a DataFrame, a mapping of columns or a list of rows.

    Text that a spreadsheet would run as a formula gets a leading apostrophe.
    """
    import pandas as pd

    table = pd.DataFrame(columns).rename(columns=_inert)
    for name in table.select_dtypes(exclude=["number", "bool"]):
        table[name] = table[name].map(_inert)
    table = table.astype(dict.fromkeys(table.select_dtypes("bool"), int))
    with atomic(path) as partial:
        table.to_csv(
            partial, index=False, float_format="%.9g", lineterminator="\n", errors=_ESCAPED
        )


def save_arrays(
    path: Path, kind: str, version: int, header: Mapping[str, Any], arrays: Mapping[str, np.ndarray]
) -> None:
    """Store named arrays and a JSON header as an .npz archive of the format `kind`."""
    stamp = json.dumps({"format": f"gazelab {kind}", "version": version, **_plain(header)})
    with atomic(path) as partial, partial.open("wb") as file:
        np.savez(file, allow_pickle=False, header=np.array(stamp), **arrays)


def load_arrays(
    path: Path, kind: str, version: int
) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    """The header and arrays that `save_arrays` stored, in a format version up to `version`."""
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_STORED_BYTES:
                raise ValueError("past the size limit")
        with np.load(path, allow_pickle=False) as stored:
            arrays = {name: stored[name] for name in stored.files}
        header = json.loads(str(arrays.pop("header")))
        found_kind, found_version = header["format"], int(header["version"])
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from error
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, TypeError, ValueError) as error:
        raise InputError(
            f"{path} is not a gazelab {kind} file, or is truncated or damaged. Use another copy."
        ) from error
    if found_kind != f"gazelab {kind}":
        raise InputError(f"{path} is a {found_kind} file, but a gazelab {kind} file is needed.")
    check_version(path, found_version, version)
    return header, arrays


def check_version(path: Path, found: int, supported: int) -> None:
    if found > supported:
        raise InputError(
            f"{path} has format version {found}, and this gazelab reads up to {supported}. "
            "Upgrade gazelab."
        )


def _inert(value: Any) -> Any:
    is_formula = isinstance(value, str) and value.startswith(("=", "+", "-", "@", "\t", "\r"))
    return f"'{value}" if is_formula else value


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        return None
    return str(value) if isinstance(value, Path) else value
