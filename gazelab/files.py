"""All storage: atomic, versioned, and never pickled."""

import contextlib
import json
import math
import os
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from gazelab.errors import InputError

MAX_STORED_BYTES = 8 * 2**30
"""Size limit of a stored file's arrays. A checkpoint of 2,000,000 episodes holds under 1 GB."""


@contextlib.contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yield a temporary path, which replaces `path` only if the block ends without an error."""
    partial = path.with_name(f".partial-{os.getpid()}-{path.name}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        yield partial
        with partial.open("r+b") as written:
            os.fsync(written.fileno())
        partial.replace(path)
    except OSError as error:
        raise InputError(
            f"Cannot write {path}: {error.strerror or error}. Free some space or choose another "
            "folder; earlier files are intact."
        ) from error
    finally:
        with contextlib.suppress(OSError):
            partial.unlink()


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
        partial.write_text(text, encoding="utf-8")


def write_json(path: Path, content: Mapping[str, Any]) -> None:
    """Standard JSON: NumPy values become plain ones, and NaN and infinities become null."""
    write_text(path, json.dumps(_plain(content), indent=2, ensure_ascii=False) + "\n")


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
        table.to_csv(partial, index=False, float_format="%.9g", lineterminator="\n")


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
