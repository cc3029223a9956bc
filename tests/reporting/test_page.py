import base64
import math
import re
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gazelab import files, runs
from gazelab.reporting import page, style, svg, tables
from gazelab.reporting.page import Section, write_report
from gazelab.reporting.settings import FilmSettings
from gazelab.reporting.tables import Link, Number, beside_people
from gazelab.reporting.terms import TERMS, Glossary

DONE = "A test made this page, to see what the template does with it."
CAPTION = "A line that rises, in each of the panels."


def plot(rows, columns, label="line"):
    figure, axes = style.figure(rows, columns, sharey=True, squeeze=False)
    for panel in axes.flat:
        panel.plot([0, 1], [0, 100], label=label)
    style.legend_above(figure, axes[0, 0])
    return figure


def texts(column):
    return [cell.text for cell in column.cells]


@pytest.mark.parametrize("part", ["figure", "video", "panels"])
def test_a_figure_or_film_without_a_caption_is_refused(part, tmp_path):
    with pytest.raises(ValueError, match="no caption"):
        Section("Speed", **{part: [(tmp_path, " ")] if part == "panels" else tmp_path})


def test_users_text_stays_text_and_links_lead_to_their_files(tmp_path, read_report):
    odd, name = '<script>x</script> & "$a_b$" {{ 1 }}', 'javascript:a #1?&".csv'
    with runs.start(tmp_path, "evaluate", FilmSettings()) as run:
        files.write_text(run.path / name, "")
        files.write_text(run.path / "video.mp4", "")
        rows = [{"Text": odd, "Link": Link(odd, name), "Number": Number(1, odd, flag=odd)}]
        film = {"video": run.path / "video.mp4", "video_caption": odd}
        more = {"lists": {"List": [odd]}, "links": [Link(odd, name)], "caption": odd}
        sections = [Section("Same", odd, plot(1, 2, odd), rows, **film, **more)]
        sections += [Section("Same", figure=plot(1, 1), caption=CAPTION), *[Section("<b>")] * 5]
        write_report(run, odd, odd, sections, done=DONE + odd, terms={"script": odd})
        run.finish({})
    assert read_report(tmp_path).count(odd) == 13
    assert odd in svg.labels((tmp_path / "figures/same.svg").read_text("utf-8"))
    assert len(list(tmp_path.glob("figures/*.svg"))) == 2
    assert 'href="javascript:' not in (tmp_path / "report.html").read_text("utf-8")


def test_a_number_stays_on_one_line_with_its_unit(tmp_path):
    with runs.start(tmp_path, "evaluate", FilmSettings()) as run:
        path = write_report(run, "", "At 4 °/s for 40 ms, with 2 seeds.", [], done=DONE)
        assert "At 4\xa0°/s for 40\xa0ms, with 2 seeds." in path.read_text("utf-8")


def test_a_large_film_stays_in_its_own_file(tmp_path, monkeypatch):
    monkeypatch.setattr(page, "MOST_VIDEO_BYTES", 4)
    with runs.start(tmp_path, "evaluate", FilmSettings()) as run:
        names = {"small.mp4": "abc", "large.mp4": "abcdef", "any.gif": "a"}
        for name, content in names.items():
            files.write_text(run.path / name, content)
        films = [Section(n, video=run.path / n, video_caption=CAPTION) for n in names]
        text = write_report(run, "", "", films, done=DONE).read_text("utf-8")
    small = "data:video/mp4;base64," + base64.b64encode(b"abc").decode()
    shown = [("video", small), ("video", "large.mp4"), ("img", "any.gif")]
    assert re.findall(r'<(video|img) src="([^"]*)"', text) == shown


@pytest.mark.parametrize(("shape", "abreast"), [((2, 2), 1), ((1, 3), 1), ((1, 4), 2)])
def test_stacked_panels_lie_within_the_sheet_and_apart(tmp_path, shape, abreast):
    svg.save_figure(plot(*shape), tmp_path / "plot.svg")
    wide = (tmp_path / "plot.svg").read_text("utf-8")
    sheet = ElementTree.fromstring(svg.stacked(wide))
    size, frames = np.array(sheet.get("viewBox").split()[2:], float), []
    for group in sheet.iterfind(".//{*}g[@transform]"):
        if (frame := group.find("{*}g/{*}path[@d]")) is not None and "scale" in group.get(
            "transform"
        ):
            x, y, scale, dx, dy = map(float, re.findall(r"-?[\d.]+", group.get("transform")))
            corners = np.array(re.findall(r"-?[\d.]+", frame.get("d")), float).reshape(-1, 2)
            corners = (corners + np.array([dx, dy])) * scale + [x, y]
            frames += [(corners.min(0), corners.max(0))] * (len(corners) == 4)
    assert len(frames) == math.prod(shape) == svg.labels(wide).count("100")
    assert all((low > 0).all() and (high < size).all() for low, high in frames)
    assert len({round(low[1] / 5) for low, _ in frames}) == len(frames) / abreast
    for i, (low, high) in enumerate(frames):
        assert all((low > end).any() or (high < start).any() for start, end in frames[:i])


def test_contour_labels_stand_on_white():
    _, axes = style.figure()
    style.label_contours(axes, axes.contour(np.add.outer(range(9), range(9)), 3))
    assert {text.get_bbox_patch().get_facecolor() for text in axes.texts} == {(1, 1, 1, 1)}


@given(st.lists(st.floats(-1e6, 1e6), min_size=1, max_size=6))
def test_a_columns_numbers_have_like_decimals_and_three_figures_of_the_largest(values):
    (column,) = tables.columns([{"x": value} for value in values])
    assert column.is_numeric and len({len(t.partition(".")[2]) for t in texts(column)}) == 1
    shown = [float(text.replace(",", "")) for text in texts(column)]
    assert shown == pytest.approx(values, abs=max(0.005 * max(map(abs, values)), 1e-6))
    assert not any(re.fullmatch(r"-[0.]+", text) for text in texts(column))


def test_rows_of_different_measures_line_up_at_the_decimal_point():
    rows = [{"a": 0.14321, "b": 0.2}, {"a": 352.4, "b": np.int64(400)}, {"a": None, "b": "lost"}]
    first, second = tables.columns(rows, by_row=True)
    assert (texts(first), texts(second)) == (["0.143", "352", "–"], ["0.200", "400", "lost"])
    assert [cell.padding for cell in first.cells[:2]] == [0, 3.5]
    assert tables.format_cell(Number(1.234, "°", spread=0.05)) == "1.23 ± 0.05 °"


def test_a_number_outside_the_human_range_says_on_which_side():
    flags = [beside_people(value, 1, 2).flag for value in (0.9, 1, 2, 2.1, math.nan)]
    assert flags == ["below the human range", "", "", "above the human range", ""]


def test_a_long_flag_leaves_a_mark_and_stands_under_its_table(tmp_path, read_report):
    rows = [{"Speed": beside_people(speed, 1, 2)} for speed in (0.5, 1.5, 3, 4)]
    with runs.start(tmp_path, "evaluate", FilmSettings()) as run:
        write_report(run, "Speeds", "Fast.", [Section("Table", rows=rows)], done=DONE)
        run.finish({})
    shown = "0.5 ▼ 1.5 3.0 ▲ 4.0 ▲ ▼ below the human range ▲ above the human range"
    assert read_report(tmp_path).endswith(shown)


def test_each_term_is_explained_once_where_it_first_stands():
    glossary = Glossary({"Gain": "", "Drum": "A striped cylinder."})
    assert list(glossary.first_used_in(["So the image slipped, again, in two Saccades."])) == [
        "Slip",
        "Saccade",
    ]
    later = glossary.first_used_in(["A saccade's gain in the drum.", "The VOR"])
    assert later == {"Drum": "A striped cylinder.", "VOR": TERMS["VOR"]}
