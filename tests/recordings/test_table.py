"""The shared table reader, through the simplest of its users."""

import gzip

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gazelab.errors import InputError
from gazelab.recordings import table, targets, text
from gazelab.recordings.columns import parse_title
from gazelab.recordings.targets import read_targets

ANGLES = st.integers(-4000, 4000).map(lambda hundredths: hundredths / 100)
HEADERS = [
    ("azimuth_deg", "elevation_deg"),
    ("AZIMUTH_DEG", "ELEVATION_DEG"),
    ("Azimuth (°)", "Elevation [degrees]"),
    ("Azimuth Deg ", " Elevation Deg"),
]
PREAMBLES = [[], ["My targets", ""], ["# azimuth_deg and elevation_deg", "// by: a, b"], ["sep=;"]]


def read(folder, text):
    path = folder / "targets.csv"
    path.write_bytes(text.encode())
    return read_targets(path)


@settings(max_examples=60)
@given(
    rows=st.lists(st.tuples(ANGLES, ANGLES, st.booleans()), min_size=1, max_size=6),
    header=st.sampled_from(HEADERS),
    preamble=st.sampled_from(PREAMBLES),
    separator=st.sampled_from([",", ";", "\t", ", ", "|"]),
    newline=st.sampled_from(["\n", "\r\n", "\r"]),
    habits=st.sets(st.sampled_from(["comma", "quotes", "trailing", "swap", "note", "bom"])),
)
def test_a_table_reads_the_same_however_it_was_saved(
    tmp_path_factory, rows, header, preamble, separator, newline, habits
):
    def line(cells, note):
        cells = [*cells, note] if "note" in habits else list(cells)
        cells = cells[::-1] if "swap" in habits else cells
        if "quotes" in habits or ("comma" in habits and "," in separator):
            cells = [f'"{cell}"' for cell in cells]
        return separator.join(cells + [""] * ("trailing" in habits))

    lines, expected_lines = [*preamble, line(header, "note")], []
    for *angles, empty_row_above in rows:
        lines += [separator] * empty_row_above
        cells = [f"{angle:.2f}".replace(".", "," if "comma" in habits else ".") for angle in angles]
        lines.append(line(cells, "left side"))
        expected_lines.append(len(lines))
    text = "\ufeff" * ("bom" in habits) + newline.join(lines)
    found = read(tmp_path_factory.getbasetemp(), text)
    angles = np.degrees([found.azimuth, found.elevation]).T
    np.testing.assert_allclose(angles, [row[:2] for row in rows], atol=1e-9)
    assert found.line.tolist() == expected_lines


@settings(max_examples=150)
@given(st.text(alphabet='0123456789,;.\t\n\r "-e#:/nTrue\0', max_size=30))
def test_any_body_gives_finite_targets_or_an_input_error(tmp_path_factory, body):
    try:
        found = read(tmp_path_factory.getbasetemp(), "azimuth_deg,elevation_deg\n" + body)
    except InputError as error:
        assert "targets.csv" in str(error)
    else:
        assert np.isfinite([found.azimuth, found.elevation]).all()


@pytest.mark.parametrize(
    "text",
    [
        "azimuth,elevation\ndeg,deg\n10,-5\n",
        "# azimuth_deg elevation_deg\n  1.0e+01   -5\n",
        "azimuth_deg,elevation_deg\n# first block\n10,\N{MINUS SIGN}5\n",
        f"azimuth_rad,elevation_rad\n{np.radians(10)},{np.radians(-5)}\n",
    ],
)
def test_other_layouts(tmp_path, text):
    found = read(tmp_path, text)
    np.testing.assert_allclose(np.degrees([*found.azimuth, *found.elevation]), [10, -5])


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("1,2\n\n3,about 4\n", "line 4: 'about 4' in column 'elevation_deg'"),
        ("#DIV/0!,2\n", "line 2: '#DIV/0!'"),
        ("#N/A,#N/A\n1,2\n", "line 2: column 'azimuth_deg' has no number"),
        ("1,2\nn/a,n/a\n", "line 3: column 'azimuth_deg' has no number"),
        ("1,inf\n", "line 2: 'inf'"),
        ("True,False\n", "line 2: 'True'"),
        ("1,\n", "line 2: column 'elevation_deg' has no number"),
        ("1,2\n1,5,2,5\n", "line 3: the row has more values"),
        ("1,2\n" * 400 + "1,2,3,4,5,6,7\n", "line 402: the row has more values"),
        ('"1,234",2\n', "'1,234'"),
        ('"1,2\n3,4\n', "quotation mark"),
        ("", "no rows"),
    ],
)
def test_bad_rows_are_named(tmp_path, body, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, "azimuth_deg,elevation_deg\n" + body)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ("1,2\n", "no header row with the columns azimuth_deg"),
        ("azimuth,elevation\n1,2\n", "degrees or radians"),
        ("azimuth_deg,elevation_deg,azimuth_deg\n1,2,3\n", "could each be the azimuth"),
        ("a\0z\0", "UTF-8"),
    ],
)
def test_bad_headers_are_named(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, text)


@settings(max_examples=60)
@given(
    rows=st.lists(
        st.tuples(st.sampled_from(["", "up", "café", "±5°"]), ANGLES), min_size=1, max_size=5
    ),
    titles=st.sampled_from(["name;azimuth (°);elevation (°)", "µ;Azimuth [°];Elevation [°]"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "cp1252", "utf-16"]),
    packed=st.booleans(),
)
def test_every_encoding_gives_the_same_text(tmp_path_factory, rows, titles, encoding, packed):
    content = "\r\n".join([titles, *(f"{name};{angle};0" for name, angle in rows)])
    path = tmp_path_factory.getbasetemp() / "targets.csv"
    path.write_bytes((gzip.compress if packed else bytes)(content.encode(encoding)))
    assert text.read_utf8(path).decode() == content
    np.testing.assert_allclose(np.degrees(read_targets(path).azimuth), [row[1] for row in rows])


def test_packed_files_are_limited_by_their_unpacked_size(tmp_path, monkeypatch):
    path, packed = tmp_path / "t.gz", gzip.compress(b"azimuth_deg,elevation_deg\n" + b"1,2\n" * 999)
    path.write_bytes(packed[:-9])
    with pytest.raises(InputError, match="damaged gzip"):
        read_targets(path)
    path.write_bytes(packed)
    monkeypatch.setattr(text, "MAX_BYTES", 10 * len(packed))
    with pytest.raises(InputError, match="more text than the limit"):
        read_targets(path)


def test_labels_comments_and_totals_are_told_apart(tmp_path):
    header = "trial,azimuth_deg,elevation_deg\n"
    body = "#1,10,0\n# 7,8,9\n#old,5,5\n#2,-10,5\n" + header + "3,0,5\n"
    np.testing.assert_allclose(np.degrees(read(tmp_path, header + body).azimuth), [10, -10, 0])
    with pytest.raises(InputError, match="line 8: the row 'Total:'"):
        read(tmp_path, header + body + "Total:,0,10\n")


def test_a_hash_that_looks_like_a_huge_number_is_only_text(tmp_path):
    found = read(tmp_path, "id,azimuth_deg,elevation_deg\n81e3104049863b72,0,0\n")
    assert found.line.tolist() == [2]
    with pytest.raises(InputError, match="line 2: '81e3104049863b72'"):
        read(tmp_path, "azimuth_deg,elevation_deg\n81e3104049863b72,0\n")


def test_lines_are_counted_across_chunks(tmp_path, monkeypatch):
    monkeypatch.setattr(table, "_CHUNK_CELLS", 12)
    found = read(tmp_path, "azimuth_deg,elevation_deg\n" + "1,2\n\n" * 10)
    assert found.line.tolist() == list(range(2, 22, 2))


def test_size_limits(tmp_path):
    with pytest.raises(InputError, match="over 100,000 rows"):
        read(tmp_path, "azimuth_deg,elevation_deg\n" + "1,2\n" * (targets.MAX_TARGETS + 1))
    with (tmp_path / "huge.csv").open("wb") as sparse:
        sparse.truncate(text.MAX_BYTES + 1)
    with pytest.raises(InputError, match="limit of 2 GB"):
        read_targets(tmp_path / "huge.csv")
    with pytest.raises(InputError, match="Cannot read"):
        read_targets(tmp_path)


@pytest.mark.parametrize(
    ("title", "name", "unit"),
    [
        ("Gyroscope X (deg/s)", "gyroscope x", "deg/s"),
        ("gyro_x_rad_per_s", "gyro x", "rad/s"),
        ("w_RS_S_x [rad s^-1]", "w rs s x", "rad/s"),
        ("AsX(°/s)", "asx", "deg/s"),
        ("Recording timestamp [µs]", "recording timestamp", "us"),
        ("Time Ms", "time", "ms"),
        ("Gyr_X", "gyr x", None),
        ("Gyroscope X (lsb)", "gyroscope x", "lsb"),
    ],
)
def test_titles_split_into_name_and_unit(title, name, unit):
    column = parse_title(0, title)
    assert (column.name, column.unit) == (name, unit)


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("word", ["NaN", "n/a", "nUll", ".", "-"])
@pytest.mark.parametrize("empty", [[], [""], [","], [' "", ']])
def test_a_row_of_missing_values_is_a_sample_and_an_empty_row_is_not(
    tmp_path, newline, word, empty
):
    path, lines = tmp_path / "table.csv", ["x,y", "1,2", f"{word},{word}", *empty, "3,4", "", ""]
    path.write_bytes(newline.join(lines).encode())
    opened = table.open_table(path, lambda columns: columns[0].title == "x", "x and y")
    rows = opened.read(opened.columns)
    np.testing.assert_array_equal(rows.values, [[1, 2], [np.nan, np.nan], [3, 4]])
    assert rows.line.tolist() == [2, 3, 4 + len(empty)]
