"""The one cache key: a digest of everything that a job's result depends on."""

import ast
import contextlib
import functools
import hashlib
import importlib.machinery
import importlib.util
import os
import re
import sysconfig
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from gazelab import config, files, runs

_PACKAGE = Path(__file__).parents[1]
_versions = functools.cache(runs.versions)


def cache_key(settings: Any) -> str:
    """A digest of the settings, the content of their inputs, gazelab, and the library versions."""
    inputs = [input_digest(path) for path in input_files(settings)]
    parts = (config.to_dict(settings), inputs, gazelab_digest(), _versions())
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:16]


def input_files(settings: Any) -> list[Path]:
    """The files and the user's modules that the settings name, and those that they name in turn."""
    found = [file for path in config.input_files(settings).values() for file in _read_at(path)]
    for _, value in config.entries(settings):
        if isinstance(value, str) and re.fullmatch(r"\w[\w.]*:\w+", value):
            found += _module_files(value.partition(":")[0])
    distinct: dict[Path, None] = {}
    for path in found:  # The list grows as it is read.
        with contextlib.suppress(OSError, ValueError, SyntaxError):  # Its job will report this.
            if path.is_file() and path.resolve() not in distinct:
                distinct[path.resolve()] = None
                found.extend(_files_named_in(path))
    return list(distinct)


@functools.cache
def gazelab_digest() -> str:
    """A digest of gazelab's code, models, gains, presets and shipped policies."""
    paths = [p for p in _PACKAGE.rglob("*") if p.is_file() and p.parent.name != "__pycache__"]
    named = sorted((p.relative_to(_PACKAGE).as_posix(), files.digest(p)) for p in paths)
    return hashlib.sha256(ascii(named).encode()).hexdigest()


def input_digest(path: Path) -> str | None:
    """The digest of an input, which is read again only if it has changed. None if unreadable."""
    try:
        status = path.stat()
        stamp = (status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
        return _stamped_digest(path, stamp) if path.is_file() else None
    except OSError:
        return None


@functools.lru_cache(maxsize=4096)
def _stamped_digest(path: Path, stamp: tuple[int, ...]) -> str:
    return files.digest(path)


def _read_at(path: Path) -> list[Path]:
    """A file itself, or what is read in a folder: a run's policy, or a ROS 2 bag's parts."""
    if not path.is_dir():
        return [path]
    parts = ("policy.npz", "metadata.yaml", "*.db3", "*.mcap", "*.zstd")
    return [file for part in parts for file in sorted(path.glob(part))]


def _files_named_in(path: Path) -> Iterator[Path]:
    """A module's imports other than installed libraries, a model's parts, or a table's sidecars."""
    if path.suffix == ".py":
        libraries = [sysconfig.get_path(kind) for kind in ("stdlib", "purelib", "platlib")]
        for node in ast.walk(ast.parse(path.read_bytes())):
            modules = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
            if isinstance(node, ast.ImportFrom) and node.module and not node.level:
                modules = [node.module]
            for module in modules:
                yield from _module_files(module, path.parent, libraries)
    elif path.suffix.lower() in (".xml", ".urdf", ".mjcf"):
        yield from _model_parts(path)
    elif path.suffix.lower() == ".toml":
        texts = [value for _, value in config.entries(config.read(path)) if isinstance(value, str)]
        yield from (path.parent / text for text in texts if os.path.lexists(path.parent / text))
    elif ".tsv" in path.name.lower():  # BIDS describes a table in files beside it or above it.
        *entities, kind = path.name.partition(".")[0].split("_")
        for folder in list(path.absolute().parents)[:4]:
            sidecars = sorted([*folder.glob(f"*{kind}.json"), *folder.glob("*channels.tsv")])
            yield from (p for p in sidecars if set(p.name.split("_")[:-1]) <= set(entities))


def _model_parts(model: Path) -> list[Path]:
    """Every place where a model's included files, meshes and textures may be."""
    sources, folders, names = [model], [Path()], []
    for source in sources:  # The list grows as it is read.
        folders.append(source.parent)
        for element in ElementTree.parse(source).iter():
            folders += [Path(value) for key, value in element.items() if key.endswith("dir")]
            names += [value for key, value in element.items() if key.startswith("file")]
            if element.tag == "include":
                places = [(f.parent / element.get("file", "")).resolve() for f in (model, source)]
                sources += [place for place in places if place.is_file() and place not in sources]
    return [model.parent / folder / name for folder in folders for name in names]


def _module_files(module: str, beside: Path = Path(), skipped: Iterable[str] = ()) -> list[Path]:
    """The source files of a module's whole package, found without running any of them."""
    name = module.partition(".")[0]
    if name in ("gazelab", "__main__"):
        return []
    folders = [str(Path.cwd()), str(beside)]
    spec = importlib.util.find_spec(name) or importlib.machinery.PathFinder.find_spec(name, folders)
    if spec is None:
        return []
    places = spec.submodule_search_locations or ([str(spec.origin)] if spec.has_location else [])
    own = [p for p in map(Path, places) if not any(p.is_relative_to(s) for s in skipped)]
    return [file for p in own for file in (sorted(p.rglob("*.py")) if p.is_dir() else [p])]
