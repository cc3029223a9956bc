"""What eye trackers' tables call their columns, and what each format fixes. This file is data.

In a title, {axis} stands for x, y or z, and {eye} for the words that name an eye.
"""

from dataclasses import dataclass, replace

from gazelab.recordings.formats import TableFormat
from gazelab.recordings.settings import Origin

EYES = {"left": "(left|l)", "right": "(right|r)", "": ""}
AXES = {
    "x": "(x|azimuth|az|horizontal|hor|yaw)",
    "y": "(y|elevation|el|vertical|ver|pitch)",
    "z": "z",
}
EYE_COLUMN = "(which|recorded|tracked)?eye"
"""The title of a column that says which eye a row belongs to."""


@dataclass(frozen=True)
class GazeTitles:
    """One way in which a format gives gaze.

    Attributes:
        pattern: The title.
        unit: Where the title states none: "px", "fraction", "deg", or "vector" for x, y and z.
        origin: Of points on a screen.
        signs: For a vector, the factors that make x point right and y up. z points ahead.
    """

    pattern: str
    unit: str | None = None
    origin: Origin = "corner"
    signs: tuple[int, int] = (1, 1)


@dataclass(frozen=True)
class Validity:
    """A column in which a tracker marks lost samples.

    Attributes:
        pattern: The title.
        lost: The labels that mark them; see `cells.labelled`. None for a number that says how
            confident the tracker is.
        only_with: If given, the rule holds only where the column has exactly these labels.
    """

    pattern: str
    lost: str | None
    only_with: frozenset[str] | None = None


_FILLER = (
    "(gaze|pointofregard|point|por|pog|pos|position|eye|pix|pixel|screen|angle|coord|coordinate"
    "|2d|binocular)*"
)
_ANY_GAZE = GazeTitles(f"{_FILLER}({{eye}}{_FILLER}{{axis}}|{{axis}}{_FILLER}{{eye}}){_FILLER}")


def _of_eye(word: str) -> str:
    return f"{_FILLER}({{eye}}{_FILLER}({word})|({word}){{eye}})"


VALIDITY = (
    Validity(_of_eye("(is)?valid|worn"), "0|false|no|invalid"),
    # Tobii Pro Lab writes words, and Tobii Studio a number from 0 (sure) to 4 (lost).
    Validity(_of_eye("validity"), "invalid|false|[234]"),
    Validity(_of_eye("validity"), "0", frozenset("01")),
    Validity(_of_eye("(is|in)?blink(ing)?"), "1|true|yes"),
    Validity(_of_eye("blinkid"), r"[1-9]\d*"),
    Validity(_of_eye("b?eventinfo|category"), "blink"),
    Validity(_of_eye("conf(idence)?"), None),
)
"""The marks that are heeded in every format. One that names no eye holds for both."""


@dataclass(frozen=True, kw_only=True)
class TrackerFormat(TableFormat):
    """An eye tracker's table. The patterns for numbers are searched for in the file's `details`.

    Attributes:
        gaze: The ways in which it gives gaze, the best first.
        validity: Its own marks of lost samples.
        pixels: Find the screen's width and height in pixels.
        size: Find the screen's width and height.
        distance: Finds the distance from the eye to the screen.
        cm_per_unit: The unit of that size and distance.
        eye: Finds "left" or "right", in a file that holds one eye.
    """

    gaze: tuple[GazeTitles, ...] = (_ANY_GAZE,)
    validity: tuple[Validity, ...] = ()
    pixels: tuple[str, ...] = ()
    size: tuple[str, ...] = ()
    distance: str | None = None
    cm_per_unit: float = 1.0
    eye: str | None = None


def _two_numbers(label: str) -> tuple[str, str]:
    return rf"{label}\W+?{{number}}", rf"{label}\W+?[\d.]+\W+?{{number}}"


PLAIN = TrackerFormat(name="plain")
_TOBII = TrackerFormat(
    name="Tobii",
    signature=(
        "^(recording ?timestamp|eye ?tracker ?timestamp|computer timestamp)",
        "^gaze ?point",
    ),
    clocks={"eyetrackertimestamp": 1e-6, "recordingtimestamp": 1e-3},
    other_rows={"sensor": "|mouse|keyboard|gyro.*|accelerometer|magnetometer|.*gsr.*"},
    gaze=(GazeTitles("gazepoint{eye}{axis}|gazepoint{axis}{eye}", "px"),),
    pixels=(
        r"^recording ?resolution( width.*)?: {number}",
        r"^recording ?resolution( height.*:|: \d+ x) {number}",
    ),
)
# Glasses give points in their scene camera's image, so their vectors are used. Their x is left.
_TOBII_GLASSES = replace(
    _TOBII,
    name="Tobii Glasses",
    signature=(*_TOBII.signature, r"^gaze point 3d x.*: -?\d"),
    gaze=tuple(
        GazeTitles(title, "vector", signs=(-1, 1))
        for title in ("gazedirection{eye}{axis}", "gazepoint3d{eye}{axis}")
    ),
)
_BIDS = TrackerFormat(
    name="BIDS",
    signature=('"Columns":', "^x_coordinate:"),
    pixels=_two_numbers('"ScreenResolution"'),
    size=_two_numbers('"ScreenSize"'),
    distance=r'"ScreenDistance": {number}',
    cm_per_unit=100,
    eye='"RecordedEye": "(left|right)"',
)


def _in_microseconds(tobii: TrackerFormat) -> TrackerFormat:
    """Pro Lab writes its own stamps in ms or in µs, and its titles need not say which."""
    clocks = dict.fromkeys(tobii.clocks, 1e-6)
    return replace(tobii, clocks=clocks, min_step=("recordingtimestamp", 100))


GAZE_FORMATS = (
    _in_microseconds(_TOBII_GLASSES),
    _TOBII_GLASSES,
    _in_microseconds(_TOBII),
    _TOBII,
    TrackerFormat(
        name="Tobii Pro SDK",
        signature=("gaze_point_on_display_area",),
        clocks={"devicetimestamp": 1e-6, "systemtimestamp": 1e-6},
        gaze=(GazeTitles("{eye}gazepointondisplayarea{axis}", "fraction"),),
        validity=(Validity("{eye}gazepointvalidity", "0|false"),),
    ),
    TrackerFormat(
        name="Pupil Core",
        signature=(
            r"^(gaze_timestamp|base_data|world_index):",
            "^(norm_pos_x|x_norm|gaze_point_3d_x):",
        ),
        clocks={"gazetimestamp": 1.0, "(world|component)?timestamp": 1.0},
        gaze=(
            GazeTitles("gazepoint3d{eye}{axis}", "vector", signs=(1, -1)),
            GazeTitles("normpos{eye}{axis}|{eye}{axis}norm", "fraction", "bottom"),
        ),
    ),
    TrackerFormat(
        name="Gazepoint",
        signature=("^[blr]pogx:",),
        clocks={"time": 1.0},
        # FPOG is filtered for fixations, which removes the saccades.
        gaze=(
            GazeTitles("(?!pog){eye}pog{axis}", "fraction"),
            GazeTitles("bpog{eye}{axis}", "fraction"),
        ),
        validity=(Validity("{eye}pogv", "0"), Validity("bpogv{eye}", "0")),
    ),
    TrackerFormat(
        name="SMI",
        signature=(r"^[lrb] por x \[px\]:", "^type:|^## "),
        clocks={"time": 1e-6},
        other_rows={"type": "(?!smp).*"},
        gaze=(GazeTitles("b?{eye}por{axis}", "px"),),
        pixels=_two_numbers("calibration area"),
        size=_two_numbers(r"stimulus dimension \[mm\]"),
        distance=r"head distance \[mm\]\W+?{number}",
        cm_per_unit=0.1,
    ),
    TrackerFormat(
        name="SMI BeGaze",
        signature=("^point of regard",),
        other_rows={"categorygroup": "(?!eye).*"},
    ),
    TrackerFormat(
        name="EyeLink Data Viewer",
        signature=(
            "^(left|right|average)_gaze_x:",
            "^(recording_session_label|trial_index|sample_index):",
        ),
        clocks={"timestamp": 1e-3},
        gaze=(GazeTitles("(average)?{eye}gaze{axis}", "px"),),
    ),
    *(
        replace(
            _BIDS,
            signature=(*_BIDS.signature, rf'"ScreenOrigin": \["{origin}"'),
            gaze=(replace(_ANY_GAZE, origin=origin),),
        )
        for origin in ("bottom", "center")
    ),
    _BIDS,
    PLAIN,
)
