"""The text of a user's file, which may be packed with gzip, within the size limits."""

import gzip
import zlib
from io import BufferedIOBase
from pathlib import Path

import numpy as np
from charset_normalizer import from_bytes

from gazelab.errors import InputError

MAX_BYTES = 2 * 10**9
MAX_ROWS = 10_000_000  # An hour at 2 kHz is 7,200,000.
HEAD_LINES = 300
"""A table's header lies within this many lines, and they show how its cells are written."""

_ENCODINGS = ["utf_8", "utf_16", "cp1252", "latin_1"]
_GZIP_MARK = b"\x1f\x8b"


def read_utf8(path: Path, max_rows: int = MAX_ROWS) -> bytes:
    """The file's text in UTF-8, whether it was saved as UTF-8, UTF-16 or Windows-1252."""
    try:
        with path.open("rb") as file:
            packed = file.peek().startswith(_GZIP_MARK)
            source = gzip.GzipFile(fileobj=file) if packed else file
            _check_size(path, source, max_rows)
            source.seek(0)
            saved = source.read()
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"{path} is a damaged gzip file. Copy or pack it again.") from error
    except OSError as error:
        raise InputError(
            f"Cannot read {path}: {error.strerror or error}. Check the path."
        ) from error
    # The library's test of whether text looks like prose misjudges tables, so it is given only
    # one character. The first encoding that fits the whole file is then chosen.
    text = from_bytes(saved, steps=1, chunk_size=1, cp_isolation=_ENCODINGS, threshold=10).best()
    return str(text).encode()


def too_long(path: Path, max_rows: int) -> InputError:
    """The error for a file with more rows than the limit."""
    return InputError(f"{path} has over {max_rows:,} rows, the limit. Split it.")


def _check_size(path: Path, source: BufferedIOBase, max_rows: int) -> None:
    """Refuse a file that is past a limit once unpacked, without holding it in memory."""
    size = line_feeds = returns = 0
    on_disk = path.stat().st_size
    while max(size, on_disk) <= MAX_BYTES:
        if not (block := source.read(1 << 20)):
            return
        size += len(block)
        line_feeds += int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord("\n")))
        returns += 0 if line_feeds else block.count(b"\r")
        if max(line_feeds, returns) > max_rows + HEAD_LINES:
            raise too_long(path, max_rows)
    raise InputError(
        f"{path} holds more text than the limit of {MAX_BYTES / 1e9:g} GB. "
        "Split it, or delete the columns that are not needed."
    )
