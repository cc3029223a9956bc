"""A stimulus table, as users save it."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

from gazelab.errors import InputError
from gazelab.paradigms.stimulus_file import read_stimulus
from gazelab.stimuli.conditions import COLUMNS, DEFAULTS

azimuths = st.lists(st.none() | st.integers(-400, 400).map(lambda n: n / 8), min_size=2, max_size=9)


def read(tmp_path, text, encoding="utf-8"):
    (tmp_path / "s.csv").write_bytes(text.encode(encoding))
    return read_stimulus(tmp_path / "s.csv")


@settings(max_examples=30)
@given(
    azimuths,
    st.sampled_from([",.", ";.", ";,", "\t.", "\t,", "|."]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    st.sampled_from(["\n", "\r\n"]),
    st.sampled_from(["time_s~target_azimuth_deg~note", "Time (s)~Target Azimuth (°)~Note"]),
)
def test_any_separator_and_encoding(tmp_path_factory, values, marks, encoding, newline, header):
    rows = [f"{i / 2}~{'' if value is None else value}~é" for i, value in enumerate(values)]
    text = newline.join(["My stimulus", header, *rows, ""])
    text = text.replace(".", marks[1]).replace("~", marks[0])
    table = read(tmp_path_factory.mktemp("table"), text, encoding)
    assert table.time_s == approx(np.arange(len(values)) / 2)
    assert table.columns["target_azimuth_deg"] == approx(np.array(values, float), nan_ok=True)


def test_every_column_is_read_and_a_trace_is_a_stimulus(tmp_path):
    row = ",".join(str(DEFAULTS[name]) for name in COLUMNS)
    header = ",".join(["time_s", *COLUMNS, "left_azimuth_deg", "right_LR_tension_n", "event"])
    table = read(tmp_path, f"{header}\n0,{row},1,1,saccade\n1,{row},1,1,saccade\n")
    assert {name: values[1] for name, values in table.columns.items()} == DEFAULTS


def test_other_units(tmp_path):
    assert read(tmp_path, "time_s,head_up_m\ns,m\n0,0\n1,2\n").columns["head_up_m"][1] == 2
    table = read(tmp_path, "time_ms,head_tilt_rad,Target distance (cm)\n0,0,15\n500,0.5,200\n")
    assert table.duration == 0.5
    assert table.columns["head_tilt_deg"] == approx([0, 28.648], abs=1e-3)
    assert table.columns["target_distance_m"] == approx([0.15, 2])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Title\n\ntime_s,light\n0,1\n\n2,1\n1,1\n", "line 7: time_s goes back"),
        ("time_s,head_azimuth_deg\n0,0\n0.01,90\n", "line 3.*1000°/s"),
        ("time_s,target_distance_m\n0,0.01\n1,1\n", "line 2.*0.05 to 1000"),
        ("time_s,light\n0,1\n1e9,1\n", "line 3.*3600 s"),
        ("time_s,light\n0,1\n1,on\n", "line 3: 'on'"),
        ("time_s,target_azimut_deg\n0,1\n1,1\n", "nearest is target_azimuth_deg"),
        ("time_s,light,head_yaw_deg\n0,1,0\n1,1,5\n", "no column 'head_yaw_deg'"),
        ("time_s,light,azimuth_deg\n0,1,0\n1,1,5\n", "no column 'azimuth_deg'"),
        ("time_s,target_azimuth\n0,1\n1,1\n", "does not state a unit"),
        ("time_s,light,Light\n0,1,1\n1,1,1\n", "could each be light"),
        ("time_s,x\n0,1\n1,1\n", "at least one more"),
        ("t,light\n0,1\n1,1\n", "time_s"),
    ],
)
def test_a_bad_table_is_refused_with_its_cause(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, text)
