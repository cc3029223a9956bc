"""A digest of the source that a kernel is compiled from."""

import functools
import hashlib
import re
from pathlib import Path

_ROOT = Path(__file__).parents[2]
_IMPORT = re.compile(r"^from (gazelab[\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)


@functools.cache
def source_digest(module: str) -> str:
    """A digest of a module's source, of all of gazelab's that it imports, and of the compiler's."""
    modules = [module, "gazelab.kernels.one_pass"]
    for name in modules:  # The list grows as it is read.
        modules += [other for other in _imports(name) if other not in modules]
    return hashlib.sha256("".join(map(_source, modules)).encode()).hexdigest()[:8]


@functools.cache
def _imports(module: str) -> list[str]:
    found = []
    for parent, names in _IMPORT.findall(_source(module)):
        found += [parent, *(f"{parent}.{name}" for name in re.findall(r"\b[a-z_]\w*", names))]
    return list(filter(_source, dict.fromkeys(found)))


@functools.cache
def _source(module: str) -> str:
    """The text of one of gazelab's modules, or nothing if this name is not one."""
    path = _ROOT.joinpath(*module.split("."))
    files = filter(Path.is_file, (path.with_suffix(".py"), path / "__init__.py"))
    return "".join(file.read_text("utf-8") for file in files)
