"""One known path of gaze, written as each vendor exports it, must come back."""

import dataclasses
import gzip
import json

import numpy as np
import pandas as pd
import pytest

from gazelab.errors import InputError
from gazelab.recordings.gaze import read_gaze
from gazelab.recordings.settings import GazeFormat

LENGTHS = {"screen_cm": (53, 30), "distance_cm": 65}
SCREEN = {"screen_px": (1920, 1080), **LENGTHS}
COUNT = np.arange(360)
TIME = COUNT / 240
MICROSECONDS = np.round(1e6 * TIME).astype(int)
TRUE = np.radians(np.column_stack([12 * np.sin(4 * TIME) - 3, 6 * np.cos(3 * TIME) + 2]))
LOST = (COUNT >= 100) & (COUNT < 130)
# Where the line of sight meets the screen, in cm from its middle.
RIGHT, UP = 65 * np.tan(TRUE[:, 0]), 65 * np.tan(TRUE[:, 1]) / np.cos(TRUE[:, 0])
FX, FY = 0.5 + RIGHT / 53, 0.5 - UP / 30
X, Y = 1920 * FX - 0.5, 1080 * FY - 0.5
AZIMUTH, ELEVATION = np.degrees(TRUE).T


def marks(good, lost):
    return np.where(LOST, lost, good)


def write(folder, columns, above="", separator=",", name="gaze.csv", header=True, **options):
    text = pd.DataFrame(columns).to_csv(sep=separator, index=False, header=header, **options)
    (folder / name).write_text(above + text)
    return folder / name


def check(found, lost=LOST, gaze=TRUE):
    np.testing.assert_allclose(found.time, TIME, atol=2e-6)
    np.testing.assert_allclose(found.gaze, np.where(lost[:, None], np.nan, gaze), atol=1e-5)


NONE_LOST = np.zeros_like(LOST)
POINTS = [f"({x}, {y})" for x, y in zip(FX, FY, strict=True)]
PUPIL = {
    "gaze_timestamp": 5000 + TIME,
    "world_index": COUNT // 8,
    "confidence": marks(0.98, 0.05),
    "norm_pos_x": FX,
    "norm_pos_y": 1 - FY,
}
TOBII = {
    "Recording timestamp": MICROSECONDS,
    "Sensor": "Eye Tracker",
    "Recording resolution height": 1080,
    "Recording resolution width": 1920,
    "Gaze point X": 5.0,
    "Gaze point Y": 6.0,
    **{f"Gaze point {eye} {a}": v for eye in ("left", "right") for a, v in (("X", X), ("Y", Y))},
    "Gaze point left X (MCSnorm)": 0.1,
    "Gaze point left Y (MCSnorm)": 0.2,
    "Validity left": "Invalid",
    "Validity right": marks("Valid", "Invalid"),
}
SMI = {"Time": 70590724309 + MICROSECONDS, "Type": "SMP", "L Raw X [px]": 9, "L Raw Y [px]": 8}
SMI |= {"L POR X [px]": X, "L POR Y [px]": Y, "L Event Info": marks("Fixation", "Blink")}
SMI_ABOVE = (
    "## Sample Rate:\t240\n## Calibration Area:\t1920\t1080\n"
    "## Stimulus Dimension [mm]:\t530\t300\n## Head Distance [mm]:\t650\n"
)
EXPORTS = {
    "pupil core": (PUPIL, LENGTHS),
    "pupil core, 3d": (
        # Some points lie behind the eyes.
        PUPIL
        | {
            f"gaze_point_3d_{axis}": value * np.where(COUNT % 7, 10, -10)
            for axis, value in zip("xyz", (RIGHT, -UP, 65), strict=True)
        },
        {},
    ),
    "neon": (
        {
            "timestamp [ns]": 1_700_000_000 * 10**9 + 1000 * MICROSECONDS,
            "gaze x [px]": 800.0,
            "gaze y [px]": 600.0,
            "worn": np.where(LOST & (COUNT < 110), 0.0, 1.0),
            "blink id": np.where(LOST & (COUNT >= 110), 1.0, np.nan),
            "azimuth [deg]": AZIMUTH,
            "elevation [deg]": ELEVATION,
        },
        {},
    ),
    "gazepoint": (
        {"CNT": COUNT, "TIME(2020/01/01 00:00:00.000)": TIME, "FPOGX": 0.4, "FPOGY": 0.5}
        | {"FPOGV": 1, "BPOGX": FX, "BPOGY": FY, "BPOGV": marks(1, 0), "": np.nan},
        LENGTHS,
    ),
    "tobii sdk": (
        {
            "device_time_stamp": 400_000_000 + MICROSECONDS,
            "left_gaze_point_on_display_area": "(nan, nan)",
            "left_gaze_point_validity": 0,
            "right_gaze_point_on_display_area": POINTS,
            "right_gaze_point_validity": marks(1, 0),
        },
        LENGTHS,
    ),
    "tobii pro lab": (TOBII, LENGTHS),
    "tobii studio": (
        {"RecordingResolution": "1920 x 1080", "RecordingTimestamp": MICROSECONDS // 1000}
        | {"EyeTrackerTimestamp": MICROSECONDS, "GazePointX (MCSpx)": 4, "GazePointY (MCSpx)": 3}
        | {"GazePointLeftX (ADCSpx)": X, "GazePointLeftY (ADCSpx)": Y, "ValidityLeft": marks(0, 4)}
        | {"GazePointRightX (ADCSpx)": X, "GazePointRightY (ADCSpx)": Y, "ValidityRight": 3},
        LENGTHS,
    ),
    "tobii glasses": (
        {"Recording timestamp": MICROSECONDS, "Gaze point X": 5, "Gaze point Y": 6}
        | {"Gaze point 3D X": -RIGHT, "Gaze point 3D Y": UP, "Gaze point 3D Z": marks(65, np.nan)},
        {},
    ),
    "smi begaze": (
        {"RecordingTime [ms]": 1000 * TIME, "Category Right": marks("Saccade", "Blink")}
        | {"Point of Regard Right X [px]": X, "Point of Regard Right Y [px]": Y},
        SCREEN,
    ),
    "data viewer": (
        {"TRIAL_INDEX": 1, "TIMESTAMP": 1000 * TIME, "LEFT_GAZE_X": ".", "LEFT_GAZE_Y": "."}
        | {"RIGHT_GAZE_X": X, "RIGHT_GAZE_Y": Y, "RIGHT_IN_BLINK": marks(0, 1)},
        SCREEN,
    ),
    "plain, valid": ({"t_s": TIME, "x_px": X, "y_px": Y, "valid": ~LOST}, SCREEN),
    "plain, validity": ({"t_s": TIME, "x_px": X, "y_px": Y, "validity": marks(1, 0)}, SCREEN),
    "plain, percent": ({"t_s": TIME, "x_px": X, "y_px": Y, "conf": marks(99, 20)}, SCREEN),
}


@pytest.mark.parametrize("name", EXPORTS)
def test_exports_need_only_what_they_leave_unsaid(tmp_path, name):
    columns, flags = EXPORTS[name]
    (found,) = read_gaze(write(tmp_path, columns), GazeFormat(**flags))
    check(found)


def test_rows_that_are_not_samples_are_passed_over(tmp_path):
    path = write(tmp_path, SMI, SMI_ABOVE, "\t")
    lines = path.read_text().splitlines()
    lines[50:50] = ["70590724310\tMSG\t1\t\tMarker:1.00", ""]
    lines[5:5] = ["70590724000\tMSG\t1\t# Message: start"]
    path.write_text("\n".join(lines))
    check(*read_gaze(path))
    check(*read_gaze(path, GazeFormat(columns=(1, 5, 6))))

    table = pd.DataFrame(TOBII)
    mouse = table[["Recording timestamp"]].assign(Sensor="Mouse")
    mouse["Recording timestamp"] += 900
    mixed = pd.concat([table, mouse]).sort_values("Recording timestamp")
    check(*read_gaze(write(tmp_path, mixed, separator="\t", decimal=","), GazeFormat(**LENGTHS)))


def test_named_columns_keep_their_format_and_flags_may_overrule_it(tmp_path):
    path, names = write(tmp_path, PUPIL), ("gaze_timestamp", "4", "norm_pos_y")
    check(*read_gaze(path, GazeFormat(columns=names, gaze_unit="fraction", **LENGTHS)))
    check(*read_gaze(path, GazeFormat(min_confidence=0, **LENGTHS)), lost=NONE_LOST)
    check(*read_gaze(path, GazeFormat(origin="corner", **LENGTHS)), gaze=TRUE * [1, -1])
    check(*read_gaze(path, GazeFormat(flip="x", **LENGTHS)), gaze=TRUE * [-1, 1])


@pytest.mark.parametrize("separator", ["\t", ",", ";", " "])
@pytest.mark.parametrize(("above", "header"), [("", False), ("Subject 4\n\n", False), ("", True)])
def test_any_table_is_read_by_column_numbers(tmp_path, separator, above, header):
    columns = {"a": "left", "b": 7 + 1000 * TIME, "c": marks(1079 - Y, np.nan), "d": X}
    path = write(tmp_path, columns, above, separator, header=header, na_rep="NaN")
    with pytest.raises(InputError, match=r"--columns.*--time-unit.*--origin"):
        read_gaze(path, GazeFormat(**SCREEN))
    flags = {"origin": "bottom", "gaze_unit": "px", **SCREEN}
    check(*read_gaze(path, GazeFormat(columns=("2", "4", "3"), time_unit="ms", **flags)))
    check(*read_gaze(path, GazeFormat(columns=(4, 3), rate=240, **flags)))


def test_a_bad_first_row_of_a_table_with_no_header_is_reported(tmp_path):
    path = write(tmp_path, {"x": X, "y": Y}, "#DIV/0!,500\n", header=False)
    with pytest.raises(InputError, match="line 1: '#DIV/0!' in column 1"):
        read_gaze(path, GazeFormat(columns=(1, 2), rate=240, **SCREEN))


def test_bids_inherits_its_columns_and_its_screen(tmp_path):
    folder = tmp_path / "sub-01" / "beh"
    folder.mkdir(parents=True)
    units = {f"{axis}_coordinate": {"Units": "pixel"} for axis in "xy"}
    screen = {"ScreenDistance": 0.65, "ScreenSize": [0.53, 0.3], "ScreenResolution": [1920, 1080]}
    sidecars = {
        "dataset_description": {},
        "task-a_physio": {"Columns": ["timestamp", *units], "SamplingFrequency": 240, **units},
        "task-b_physio": {"SamplingFrequency": 1000},
        "task-a_events": {"StimulusPresentation": screen | {"ScreenOrigin": ["bottom", "left"]}},
        "sub-01/beh/sub-01_task-a_recording-eye1_physio": {"RecordedEye": "left"},
        "sub-01/beh/sub-01_task-a_recording-eye2_physio": {"RecordedEye": "right"},
    }
    for name, content in sidecars.items():
        (tmp_path / f"{name}.json").write_text(json.dumps(content))
    table = pd.DataFrame({"t": 1000 * TIME, "x": marks(X, np.nan), "y": 1079 - Y})
    path = folder / "sub-01_task-a_recording-eye1_physio.tsv.gz"
    table.to_csv(path, sep="\t", header=False, index=False, na_rep="n/a")
    (found,) = read_gaze(path)
    check(found)
    assert found.eye == "left"
    (tmp_path / "task-a_physio.json").write_text('{"Columns": 3}')
    with pytest.raises(InputError, match="BIDS"):
        read_gaze(path)


def test_rows_of_two_eyes_that_take_turns_are_not_mixed(tmp_path):
    left = pd.DataFrame({"t_s": TIME, "eye": "L", "x_deg": AZIMUTH, "y_deg": ELEVATION})
    path = write(tmp_path, pd.concat([left, left.assign(eye="R", x_deg=0.0)]).sort_index())
    with pytest.raises(InputError, match="--eye left"):
        read_gaze(path)
    check(*read_gaze(path, GazeFormat(eye="left")), lost=NONE_LOST)


@pytest.mark.parametrize(
    ("title", "stamps", "flags", "message"),
    [
        ("time", 50 + TIME, {"rate": 120}, "--time-unit in place of --rate"),
        ("time_s", TIME, {"rate": 120}, "240 Hz by its own account"),
        ("time_s", TIME, {"time_unit": "ms"}, "Leave --time-unit out"),
        ("time_s", TIME, {"gaze_unit": "px"}, "Leave --gaze-unit out"),
        ("time_s", 0 * TIME, {}, "no known time column that advances"),
        ("time_s", -TIME, {"rate": 240}, "the oldest first"),
        ("time_s", [f"{t} s" for t in TIME], {}, "line 2: '0.0 s'"),
        ("sample", COUNT, {"time_unit": "ms"}, "--time-unit does not apply"),
        ("time_s", TIME, {"columns": ("1", "2", "4")}, "no numbers under the columns 1, 2, 4"),
        ("time_s", TIME, {"columns": ("2", "x_deg")}, "twice"),
    ],
)
def test_flags_that_contradict_a_table_are_refused(tmp_path, title, stamps, flags, message):
    path = write(tmp_path, {title: stamps, "x_deg": AZIMUTH, "y_deg": ELEVATION})
    with pytest.raises(InputError, match=message):
        read_gaze(path, GazeFormat(**flags))


@pytest.mark.parametrize("rate", [300, 600, 800, 1200])
def test_stamps_rounded_to_milliseconds_are_evened_out(tmp_path, rate):
    columns = {"time_ms": np.round(1000 * COUNT / rate), "x_deg": AZIMUTH, "y_deg": ELEVATION}
    (found,) = read_gaze(write(tmp_path, columns), GazeFormat(rate=rate))
    np.testing.assert_allclose(np.diff(found.time), 1 / rate, rtol=0.08)
    assert found.time[-1] == pytest.approx(COUNT[-1] / rate, abs=1e-3)


def test_a_stamp_that_steps_back_costs_one_sample(tmp_path):
    stamps, early = TIME.copy(), [20, 200]
    stamps[early] -= 0.005
    (found,) = read_gaze(write(tmp_path, {"t_s": stamps, "x_deg": AZIMUTH, "y_deg": ELEVATION}))
    np.testing.assert_allclose(found.time, np.delete(TIME, early))
    np.testing.assert_allclose(found.gaze, np.delete(TRUE, early, axis=0))


def asc(folder, y=Y, coords="0 0 1919 1079"):
    """The resolution is the mean of pixels per degree, measured by nudging the point."""
    azimuth, elevation = np.arctan(RIGHT / 65), np.arctan(UP / 65)
    nudged = [np.tan(a + np.radians(0.01)) - np.tan(a) for a in (azimuth, elevation)]
    res = np.mean(nudged, axis=1) * 65 / 0.01 * [1920 / 53, 1080 / 30]
    lines = [f"MSG\t1 GAZE_COORDS {coords}", "SAMPLES\tGAZE\tLEFT\tHTARGET\tRATE\t240"]
    lines += [
        f"{1000 * t:.3f}\t{x:.3f}\t{v:.3f}\t900.0\t... \t1.0\t2.0 ...."
        for t, x, v in zip(TIME, X, y, strict=True)
    ]
    lines += [f"END\t2\tSAMPLES\tRES\t{res[0]:.3f}\t{res[1]:.3f}", "START\t3\tLEFT", "99999\t 51"]
    (folder / "a.asc.gz").write_bytes(gzip.compress("\r\n".join(lines).encode("utf-16")))
    return folder / "a.asc.gz"


def test_asc_gives_degrees_from_its_own_resolution(tmp_path):
    (found,) = read_gaze(asc(tmp_path))
    np.testing.assert_allclose(found.gaze, TRUE, atol=np.radians(0.02))
    (found,) = read_gaze(asc(tmp_path), GazeFormat(rate=240, origin="corner", **SCREEN))
    check(found, NONE_LOST)
    assert not found.doubts
    check(*read_gaze(asc(tmp_path, 1079 - Y, "0 1079 1919 0"), GazeFormat(**SCREEN)), NONE_LOST)


def test_lengths_that_contradict_the_file_are_obeyed_with_a_doubt(tmp_path):
    (found,) = read_gaze(asc(tmp_path), GazeFormat(screen_cm=(53, 30), distance_cm=130))
    np.testing.assert_allclose(found.gaze[:, 0], np.arctan(RIGHT / 130), atol=1e-5)
    assert "spans 23.0°" in found.doubts[0]
    assert "own account 44." in found.doubts[0]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ({"screen_px": (1024, 768)}, "states a screen of 1920 x 1080"),
        ({"screen_cm": (40, 30), "distance_cm": 65}, "cannot fill 40 x 30 cm.*own resolution"),
        ({"distance_cm": 65}, "Give --screen-cm"),
        ({"rate": 500}, "240 Hz by its own account"),
        ({"origin": "center", "time_unit": "s"}, "Leave out --time-unit and --origin"),
    ],
)
def test_flags_that_contradict_an_asc_file_are_refused(tmp_path, flags, message):
    with pytest.raises(InputError, match=message):
        read_gaze(asc(tmp_path), GazeFormat(**flags))


def test_gaze_just_off_the_screen_is_read_where_the_origin_is_known(tmp_path):
    below = np.full_like(Y, 1125.0)
    expected = np.arctan((539.5 - 1125) / 36 / np.hypot(65, RIGHT))
    table, given = write(tmp_path, {"t_s": TIME, "x_px": X, "y_px": below}), GazeFormat(**SCREEN)
    with pytest.raises(InputError, match=r"off the screen.*--origin"):
        read_gaze(table, given)
    for path, origin in ((asc(tmp_path, below), None), (table, "corner")):
        (found,) = read_gaze(path, dataclasses.replace(given, origin=origin))
        np.testing.assert_allclose(found.gaze[:, 1], expected, atol=1e-5)
