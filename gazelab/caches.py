"""Gives the libraries a place for their caches where the home folder cannot be written."""

import os
import stat
import sys
import tempfile
from pathlib import Path


def avoid_unwritable_home() -> None:
    """On Linux, move the caches to a private temporary folder if their own cannot be written.

    That is usual on clusters and in containers. numba would then compile again on every run, and
    matplotlib and Mesa would print warnings. Call it before any of them is loaded.
    """
    if sys.platform != "linux":
        return
    cache = os.environ.get("XDG_CACHE_HOME") or "~/.cache"
    if not _can_write(cache) and (folder := _private_folder()):
        os.environ["XDG_CACHE_HOME"] = str(folder)
    config = os.environ.get("XDG_CONFIG_HOME") or "~/.config"
    if not _can_write(f"{config}/matplotlib") and (folder := _private_folder()):
        os.environ.setdefault("MPLCONFIGDIR", str(folder / "matplotlib"))


def _can_write(folder: str) -> bool:
    """Whether this folder can be written, or else made."""
    try:
        path = Path(folder).expanduser().absolute()
        nearest = next(place for place in (path, *path.parents) if place.exists())
    except (RuntimeError, OSError):  # The account has no home, or may not enter it.
        return False
    return nearest.is_dir() and os.access(nearest, os.W_OK)


def _private_folder() -> Path | None:
    """A folder that lasts from run to run, or None if there is none that only this account uses.

    numba runs the code that it finds in its cache, so a folder that another account has made
    under this name must not be used.
    """
    try:
        folder = Path(tempfile.gettempdir(), f"gazelab-cache-{os.getuid()}")
        folder.mkdir(mode=0o700, exist_ok=True)
        status = folder.lstat()
    except OSError:
        return None
    is_private = status.st_uid == os.getuid() and not status.st_mode & (stat.S_IRWXG | stat.S_IRWXO)
    return folder if stat.S_ISDIR(status.st_mode) and is_private else None
