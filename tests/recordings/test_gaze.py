import dataclasses

import numpy as np
import pytest

from gazelab import rotations
from gazelab.errors import InputError
from gazelab.recordings.gaze import read_gaze
from gazelab.recordings.settings import GazeFormat

SCREEN = GazeFormat(screen_px=(1000, 800), screen_cm=(50, 40), distance_cm=60)
# 15 cm right of the screen's centre and 10 cm above it.
X, Y = 799.5, 199.5
DIRECTION = rotations.angles_of(np.array([60.0, -15.0, 10.0]))
AZIMUTH, ELEVATION = np.degrees(DIRECTION)


def table(folder, header, row, count=20):
    path = folder / "gaze.csv"
    path.write_text("\n".join([header, *(row.format(2 * i) for i in range(count))]))
    return path


def asc(folder, *trials, coords="GAZE_COORDS 0.00 0.00 999.00 799.00", res=".\t."):
    lines = ["** CONVERTED FROM a.edf", f"MSG\t1 {coords}", "   12.5  0.25"]
    for eyes, samples in trials:
        lines += [f"START\t1\t{eyes}\tSAMPLES", f"SAMPLES\tGAZE\t{eyes}\tRATE\t1000.00", *samples]
        lines.append(f"END\t2\tSAMPLES\tEVENTS\tRES\t{res}")
    path = folder / "gaze.asc"
    path.write_text("\n".join(lines) + "\n")
    return path


def samples(times, *points):
    return ["\t".join([str(time), *(f"  {p}\t 900.0" for p in points), "..."]) for time in times]


@pytest.mark.parametrize(
    ("header", "row", "flags"),
    [
        ("time_ms,x_px,y_px,label", f"{{}},{X},{Y},fix", {}),
        ("t (ms);Azimuth [deg];Elevation [deg]", f"{{}};{AZIMUTH};{ELEVATION}", {}),
        ("time_ms,x_deg,y_deg,x_px,y_px", f"{{}},{AZIMUTH},{ELEVATION},1,2", {}),
        (
            "Recording timestamp [μs]\tGaze point X [DACS px]\tGaze point Y [DACS px]",
            f"{{}}000\t{X}\t{Y}",
            {},
        ),
        ("TIMESTAMP\tRIGHT_GAZE_X\tRIGHT_GAZE_Y", f"{{}}\t{X}\t{Y}", {"rate": 500}),
        ("x,y", "0.8,0.25", {"rate": 500, "gaze_unit": "fraction"}),
        ("time_ms,x_px,y_px", "{},300,200", {"origin": "center"}),
        ("T_ms,a_px,b_px", f"{{}},{X},{Y}", {"columns": ("t_ms", "a_px", "b_px")}),
    ],
)
def test_tables_give_the_direction_of_the_point(tmp_path, header, row, flags):
    (found,) = read_gaze(table(tmp_path, header, row), dataclasses.replace(SCREEN, **flags))
    np.testing.assert_allclose(found.time, np.arange(20) / 500)
    np.testing.assert_allclose(found.gaze, [DIRECTION] * 20, atol=2e-4)


def test_lost_samples_and_restarting_clocks(tmp_path):
    path = tmp_path / "gaze.csv"
    points = [f"{X},{Y}", "0,0", "-1,-1", ",", "NaN,NaN", ".,.", "-32768,5"] + [f"{X},{Y}"] * 13
    path.write_text(
        "time_ms,x_px,y_px\n" + "".join(f"{i % 10},{p}\n" for i, p in enumerate(points))
    )
    (found,) = read_gaze(path, SCREEN)
    assert np.flatnonzero(np.isnan(found.gaze[:, 0])).tolist() == [1, 2, 3, 4, 5, 6]
    assert found.time[10] - found.time[9] == pytest.approx(1.0)


@pytest.mark.parametrize(
    ("header", "row", "given", "message"),
    [
        ("time_ms,x_px,y_px", "{},5,6", None, "--screen-px W H, --screen-cm W H, --distance-cm D"),
        ("time_ms,x,y", "{},5,6", SCREEN, "--gaze-unit"),
        ("time,x_deg,y_deg", "{},5,6", None, "--rate"),
        ("time_s,x_deg,y_deg", "{},5,6", None, "0.5 samples a second"),
        ("time_ms,x_deg,y_deg", "{},500,600", None, "too large"),
        ("time_ms,x_px,y_px", "{},1500,600", SCREEN, "off the screen"),
        ("time_ms,x_px,y_px", "{},0,0", SCREEN, "every gaze sample is missing"),
        ("time_ms,x_px,y_px", "{},5,6", GazeFormat((99, 99), (50, 40), 600), "in centimetres"),
        ("time_ms,a,b", "{},5,6", None, "--columns"),
    ],
)
def test_what_a_table_leaves_unsaid_is_named(tmp_path, header, row, given, message):
    with pytest.raises(InputError, match=message):
        read_gaze(table(tmp_path, header, row), given)


@pytest.mark.parametrize("coords", ["GAZE_COORDS 0 0 1000 800", "DISPLAY_COORDS = 0 0 999 799"])
def test_asc_states_its_own_pixels(tmp_path, coords):
    path = asc(tmp_path, ("RIGHT", samples(range(500, 510), f"{X}\t{Y}")), coords=coords)
    with pytest.raises(InputError, match="Give --screen-cm W H, --distance-cm D"):
        read_gaze(path)
    (found,) = read_gaze(path, dataclasses.replace(SCREEN, screen_px=None))
    np.testing.assert_allclose(found.gaze, [DIRECTION] * 10)


def test_asc_trials_may_change_eye_and_share_stamps(tmp_path):
    both = samples(np.repeat(range(100, 105), 2), f"{X}\t{Y}", ".\t   .")
    right = samples(np.repeat(range(900, 903), 2), f"{X}\t{Y}")
    path = asc(tmp_path, ("LEFT\tRIGHT", both), ("RIGHT", right))
    left, right = read_gaze(path, dataclasses.replace(SCREEN, eye="both"))
    np.testing.assert_allclose(left.time, np.r_[0:5:0.5, 800:803:0.5] / 1000)
    np.testing.assert_allclose([*left.gaze[:10], *right.gaze[10:]], [DIRECTION] * 16)
    assert (left.lost_fraction, right.lost_fraction) == (6 / 16, 10 / 16)
    best = [(found.eye, len(found.time), found.lost_fraction) for found in read_gaze(path, SCREEN)]
    assert best == [("left", 10, 0), ("right", 6, 0)]


@pytest.mark.parametrize(
    ("lines", "message"), [([], "no SAMPLES line with samples"), (["7\t oops\t 1.0"], "line 6")]
)
def test_damaged_asc(tmp_path, lines, message):
    with pytest.raises(InputError, match=message):
        read_gaze(asc(tmp_path, ("LEFT", lines)), SCREEN)
