"""Chooses what the API reference holds, and writes its pages for mkdocstrings to fill in."""

import collections
import re
from collections.abc import Iterator
from pathlib import Path

import griffe

import gazelab

NAME_IN_CODE = re.compile(r"`(\w+(?:\.\w+)*)(?:\([^`\n]*\))?`")


class Reference:
    """The names that the package in `root` exports or its docs show, and the classes they use."""

    def __init__(self, root: Path) -> None:
        self._package = griffe.load("gazelab", search_paths=[root], allow_inspection=False)
        self._exported = {name: self._package[name].final_target for name in gazelab.__all__}
        pages = "\n".join(page.read_text("utf-8") for page in sorted(root.glob("docs/**/*.md")))
        named = [self._find(name) for name in NAME_IN_CODE.findall(pages)]
        self._objects: dict[str, griffe.Object] = {}
        for each in (*self._exported.values(), *filter(None, named)):
            self._add(each)

    def pages(self) -> dict[str, str]:
        """The Markdown for each part of the package, by that part's dotted name."""
        titles = {each.path: f"gazelab.{name}" for name, each in self._exported.items()}
        parts = collections.defaultdict(list)
        for path in sorted(self._objects, key=lambda path: (path not in titles, path)):
            title = titles.get(path, path)
            parts[_part_of(path)].append(
                f"::: {path}\n    options:\n      heading: {title}\n"
                f"      toc_label: {title.removeprefix(_part_of(path)).removeprefix('gazelab')[1:]}"
            )
        return {
            part: "\n\n".join([f"# {part}", self._summary(part), *entries]) + "\n"
            for part, entries in sorted(parts.items())
        }

    def linked(self, markdown: str) -> str:
        """The text, with a link from each name in backticks to its entry."""

        def link(match: re.Match[str]) -> str:
            found = self._find(match[1])
            return f"[{match[0]}][{found.path}]" if found else match[0]

        return NAME_IN_CODE.sub(link, markdown)

    def _find(self, name: str) -> griffe.Object | None:
        """The class or function with a public name, or with a path in gazelab or its analyses."""
        name = name.removeprefix("gazelab.")
        if name in self._exported:
            return self._exported[name]
        for path in (name, f"analysis.{name}"):
            try:
                found = self._package[path]
            except KeyError:
                continue
            if not found.is_alias and (found.is_class or found.is_function):
                return found
        return None

    def _add(self, added: griffe.Object) -> None:
        if added.path in self._objects:
            return
        self._objects[added.path] = added
        for expression in _types_in(added):
            for name in expression.iterate(flat=True):
                if isinstance(name, griffe.ExprName) and name.canonical_path.startswith("gazelab."):
                    found = self._find(name.canonical_path)
                    if found and found.is_class and found.docstring and not found.is_private:
                        self._add(found)

    def _summary(self, part: str) -> str:
        docstring = self._package[part.removeprefix("gazelab.")].docstring
        return docstring.value.split("\n\n")[0] if docstring else ""


def _part_of(path: str) -> str:
    """The subpackage whose page holds a name. Each kind of environment has its own."""
    names = path.split(".")
    return ".".join(names[: 3 if names[1] == "envs" else 2])


def _public_members(parent: griffe.Object) -> Iterator[griffe.Object]:
    for name, member in parent.members.items():
        if not member.is_alias and (not name.startswith("_") or name in ("__init__", "__call__")):
            yield member


def _types_in(shown: griffe.Object) -> Iterator[griffe.Expr]:
    """The annotations and base classes that an object's entry shows."""
    if isinstance(shown, griffe.Function):
        found = [shown.returns, *(parameter.annotation for parameter in shown.parameters)]
    elif isinstance(shown, griffe.Class):
        found = [*shown.bases, *(t for member in _public_members(shown) for t in _types_in(member))]
    else:
        found = [shown.annotation]
    return (each for each in found if isinstance(each, griffe.Expr))
