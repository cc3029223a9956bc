"""A run's HTML report: what was done, the verdict, figures and tables, and then the settings.

The page holds its own figures and films, and has no script. All text is escaped.
"""

import base64
import dataclasses
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import jinja2
from matplotlib.figure import Figure

from gazelab import files, runs
from gazelab.reporting import svg, tables
from gazelab.reporting.tables import Link
from gazelab.reporting.terms import Glossary

MOST_VIDEO_BYTES = 20 * 2**20
"""A larger film stays in its own file, from which the page plays it."""
LEAST_FOR_CONTENTS = 7
"""A page with this many sections lists them at its top."""
_BEFORE_UNIT = re.compile(r"(?<=\d) (?=(?:°/s|m?s|Hz|[cm]?m|[gNΔ])(?!\w))")
"""The space between a number and its unit, at which no line may break."""


@dataclasses.dataclass(frozen=True)
class Section:
    """A heading and what stands under it. Every figure and film must have a caption."""

    title: str
    text: str = ""
    """Paragraphs, separated by blank lines."""
    figure: Figure | Path | None = None
    """A figure, which is also saved as figures/TITLE.svg, or an SVG file in the run's folder."""
    rows: Sequence[Mapping[str, Any]] = ()
    """A table, keyed by heading. It holds text, numbers, True, False, `Number` and `Link`."""
    _: dataclasses.KW_ONLY
    caption: str = ""
    """What the figure shows. It stands under it."""
    by_row: bool = False
    """Whether each row of the table is a measure of its own, and so has its own decimals."""
    video: Path | None = None
    """An MP4 or GIF file in the run's folder."""
    video_caption: str = ""
    panels: Sequence[tuple[Path, str]] = ()
    """Small SVG files with their captions, side by side where the screen is wide enough."""
    lists: Mapping[str, Sequence[str]] = dataclasses.field(default_factory=dict)
    """Bulleted lists, each under its own small heading."""
    links: Sequence[Link] = ()
    """Where to read more."""
    name: str = ""
    """Names the section's anchor and its figure's file, in the place of the title."""

    def __post_init__(self) -> None:
        shown = [(self.figure, self.caption), (self.video, self.video_caption), *self.panels]
        if any(item is not None and not caption.strip() for item, caption in shown):
            raise ValueError(f"A figure or film in the section {self.title!r} has no caption.")


def write_report(
    run: runs.Run,
    title: str,
    verdict: str,
    sections: Sequence[Section],
    *,
    done: str,
    terms: Mapping[str, str] | None = None,
) -> Path:
    """Write `report.html` in the run's folder.

    Args:
        run: The open run.
        title: The page's heading.
        verdict: The result, beside people or beside no control. Blank lines separate paragraphs.
        sections: The body.
        done: What was done, in plain words for a newcomer. The page opens with it.
        terms: Meanings by term, besides those of `terms.TERMS`.
    """
    glossary = Glossary(terms or {})
    opening_terms = glossary.first_used_in([title, done, verdict])
    names = _distinct([section.name or section.title for section in sections])
    written = {path.name for path in run.path.iterdir() if path.is_file()}
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, "."), autoescape=True, trim_blocks=True
    )
    templates.filters["prose"] = lambda text: _BEFORE_UNIT.sub("\N{NO-BREAK SPACE}", text)
    page = templates.get_template("page.html").render(
        title=title,
        done=_paragraphs(done),
        verdict=_paragraphs(verdict),
        terms=opening_terms,
        sections=[
            _laid_out(section, name, run.path, glossary)
            for section, name in zip(sections, names, strict=True)
        ],
        has_contents=len(sections) >= LEAST_FOR_CONTENTS,
        files=[Link(name, name) for name in sorted({*written, runs.CONFIG, runs.SUMMARY})],
        command=run.command,
        settings=run.config_text,
    )
    files.write_text(run.path / "report.html", page)
    return run.path / "report.html"


def _paragraphs(text: str) -> list[str]:
    return [paragraph for paragraph in text.split("\n\n") if paragraph.strip()]


def _distinct(titles: Sequence[str]) -> list[str]:
    """A name for each section's anchor and figure."""
    names: list[str] = []
    for title in titles:
        name = re.sub(r"\W+", "-", title.lower()).strip("-")[:80] or "section"
        names.append(f"{name}-{len(names) + 1}" if name in names else name)
    return names


def _laid_out(section: Section, name: str, folder: Path, glossary: Glossary) -> dict[str, Any]:
    """What the template needs of a section."""
    path = section.figure
    if isinstance(path, Figure):
        figure, path = path, folder / "figures" / f"{name}.svg"
        svg.save_figure(figure, path)
    whole = [_picture(path, section.caption, folder)] if path else []
    panels = [_picture(file, caption, folder) for file, caption in section.panels]
    columns = tables.columns(section.rows, by_row=section.by_row)
    words = [section.title, section.text, *section.lists, *map(" ".join, section.lists.values())]
    words += [section.video_caption, *(text for one in whole + panels for text in one["words"])]
    words += [text for c in columns for text in (c.heading, *(cell.text for cell in c.cells))]
    return {
        "name": name,
        "title": section.title,
        "paragraphs": _paragraphs(section.text),
        "lists": section.lists,
        "terms": glossary.first_used_in(words),
        "film": section.video and _film(section.video, section.video_caption, folder),
        "figures": whole,
        "panels": panels,
        "columns": columns,
        "marks": {cell.flag: cell.mark for c in columns for cell in c.cells if cell.mark},
        "links": section.links,
    }


def _picture(path: Path, caption: str, folder: Path) -> dict[str, Any]:
    content = path.read_bytes()
    narrow = svg.stacked(content.decode())
    return {
        "source": _embedded(content, "image/svg+xml"),
        "narrow": narrow and _embedded(narrow.encode(), "image/svg+xml"),
        "href": _href(path, folder),
        "caption": caption,
        "words": [caption, *svg.labels(content.decode())],
    }


def _film(path: Path, caption: str, folder: Path) -> dict[str, Any]:
    is_gif, source = path.suffix == ".gif", _href(path, folder)
    if not is_gif and path.stat().st_size <= MOST_VIDEO_BYTES:
        source = _embedded(path.read_bytes(), "video/mp4")
    return {"source": source, "is_gif": is_gif, "caption": caption}


def _href(path: Path, folder: Path) -> str:
    return Link("", path.absolute().relative_to(folder.absolute())).href


def _embedded(content: bytes, media_type: str) -> str:
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"
