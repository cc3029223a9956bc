"""What every report must keep to. Tests get `checked_text` from the fixture `read_report`.

As a program, it checks every report under a folder.
"""

import base64
import re
import sys
import urllib.parse
from html.parser import HTMLParser
from pathlib import Path
from xml.etree.ElementTree import TreeBuilder, fromstring

PHONE_PX, LEAST_TEXT_PX = 366, 7.5
"""The width that a 390 px screen leaves for a figure, and the smallest text that can be read."""
RAW_KEY = re.compile(r"\b[a-z][a-z0-9]*_[a-z0-9_]+\b(?!\.\w)")
UNIT_AFTER_COMMA = re.compile(r", (°|°/s|m?s|Hz|g|Δ|%)$")
"""A label gives its unit in brackets."""


class _Parser(HTMLParser):
    def __init__(self):
        super().__init__()
        self.tree = TreeBuilder()

    def handle_starttag(self, tag, attrs):
        self.tree.start(tag, dict(attrs))
        if tag in ("meta", "img", "source"):
            self.tree.end(tag)

    def handle_endtag(self, tag):
        self.tree.end(tag)

    def handle_data(self, data):
        self.tree.data(data)


def _text(element):
    return " ".join("".join(element.itertext()).split())


def _check_picture(picture):
    source = picture.find("source")
    address = picture.find("img").get("src") if source is None else source.get("srcset")
    drawing = base64.b64decode(address.partition(",")[2]).decode()
    width_pt = float(fromstring(drawing).get("viewBox").split()[2])
    sizes = re.findall(r"font(?:-size)?: (?:\d+ )?([\d.]+)px", drawing)
    assert min(map(float, sizes)) * PHONE_PX / width_pt >= LEAST_TEXT_PX
    assert not list(filter(UNIT_AFTER_COMMA.search, re.findall(r">([^<>]+)</text>", drawing)))


def checked_text(folder):
    parser = _Parser()
    parser.feed((folder / "report.html").read_text("utf-8").strip())
    page = parser.tree.close()
    header = page.find("body/header")
    assert len(_text(header.find("p[@class='done']"))) > 40
    assert _text(header.find("div[@class='verdict']"))
    assert page.find(".//script") is None
    for figure in page.iter("figure"):
        assert len(_text(figure.find("figcaption")).removesuffix("Open larger")) > 20
    shown = [element for element in page.iter() if element.tag in ("img", "video")]
    assert len(shown) == len(list(page.iter("figure")))
    assert all("playsinline" in video.attrib for video in page.iter("video"))
    for picture in page.iter("picture"):
        _check_picture(picture)
    anchors = {f"#{section.get('id')}" for section in page.iter("section")}
    for link in page.iter("a"):
        target = urllib.parse.unquote(link.get("href"))
        assert target in anchors or (folder / target).is_file(), target
    headings = [_text(element) for element in page.iter() if element.tag in ("h2", "h3", "th")]
    assert not [heading for heading in headings if RAW_KEY.search(heading)]
    assert not list(filter(UNIT_AFTER_COMMA.search, headings))
    text = " ".join(_text(part) for part in page.find("body") if part.tag != "footer")
    assert "3 A + 60" not in text and not re.search(r"\bnan\b", text)
    return text


if __name__ == "__main__":
    for report in Path(sys.argv[1]).rglob("report.html"):
        checked_text(report.parent)
