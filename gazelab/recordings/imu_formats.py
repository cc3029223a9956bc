"""What IMU exports call their columns, and what each format fixes. This file is data."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from gazelab.recordings.columns import Column, matching
from gazelab.recordings.formats import TableFormat
from gazelab.recordings.settings import Axis, GyroUnit, LengthUnit


@dataclass(frozen=True)
class Titles:
    """The titles of a signal's columns.

    Attributes:
        pattern: For `Column.matches`, with {} in place of the axis.
        axes: What stands there in each column's title, in the order that the reader needs.
        units: If given, only columns that state one of these units match.
    """

    pattern: str
    axes: Sequence[str] = "xyz"
    units: tuple[str, ...] = ()

    def find(self, columns: Sequence[Column]) -> list[tuple[Column, ...]]:
        """Each complete set of such columns, in the order of the file."""
        columns = [column for column in columns if not self.units or column.unit in self.units]
        by_axis = [matching(columns, self.pattern.replace("{}", axis)) for axis in self.axes]
        return list(zip(*by_axis, strict=False))

    def axis_of(self, column: Column) -> int | None:
        """The index of the axis that a column holds, if it is one of these."""
        patterns = (self.pattern.replace("{}", axis) for axis in self.axes)
        return next((i for i, pattern in enumerate(patterns) if column.matches(pattern)), None)


_RATE_UNITS = ("deg/s", "rad/s")
_TURNS = ("roll", "pitch", "yaw")
_GYRO_WORD = "(gyr(o|oscope)?|ang(ular)?(vel(ocity)?|rate|speed)|rot(ation)?rate|omega)"
_GYRO = f".*{_GYRO_WORD}(rate|meas)?{{}}(axis|cal)?|{{}}(axis)?{_GYRO_WORD}|[gwω]{{}}"
_ACCEL_WORD = "(?<!free)(?<!user)(?<!highg)(?<!angular)acc(el(erometer|eration)?)?"
_QUATERNION = ".*(quat(ernion)?|ori(entation)?)q?{}|q{}"
LENGTH_SPELLINGS = {
    "m": "m|met(er|re)s?",
    "cm": "cm|centimet(er|re)s?",
    "mm": "mm|millimet(er|re)s?",
    "in": "in|inch(es)?",
}
_LENGTH = f"({'|'.join(LENGTH_SPELLINGS.values())})?"
_BODY_WORD = "(base|body|trunk|torso|pelvis|root|head|world)"
_POSITION_WORD = "(pos(e|ition)?|trans(lation)?|loc(ation)?)"


@dataclass(frozen=True, kw_only=True)
class ImuFormat(TableFormat):
    """An IMU export. Of each signal's titles, the first that a file has are used.

    Attributes:
        gyro: The gyroscope's columns.
        gyro_unit: Their unit, after `gyro_scale`, where their titles state none.
        unit_is_convention: Some devices that write this format use the other unit.
        gyro_scale: Finds the size of one count in the file's `details`.
        accel: The accelerometer's columns.
        accel_sign: 1 if an accelerometer at rest points up, and -1 if it points down.
        quaternion: Columns of w, x, y and z.
        euler_deg: Columns of roll, pitch and yaw, which make Rz(yaw) Ry(pitch) Rx(roll).
        euler_rad: The same in radians.
        matrix: Columns of a rotation matrix, row by row.
        position: Columns of x, y and z in the world of the orientation.
        length_unit: Their unit, where their titles state none.
        inverse: The orientation turns the world into the sensor's frame, not the other way.
        up: The sensor's axis that is taken as up when the file does not show gravity.
        world_z_is_down: The orientation is given in a north-east-down world.
    """

    gyro: tuple[Titles, ...] = (
        Titles(_GYRO, units=_RATE_UNITS),
        Titles(_GYRO),
        Titles("(?!bw|.*bias).*{}(axis)?", units=_RATE_UNITS),
        Titles("(base|gyro)?{}(rate|speed)?", _TURNS, _RATE_UNITS),
        Titles("{}rate|gyro{}", _TURNS),
    )
    gyro_unit: GyroUnit | None = None
    unit_is_convention: bool = False
    gyro_scale: str | None = None
    accel: tuple[Titles, ...] = (
        Titles(f".*{_ACCEL_WORD}(ln|wr)?{{}}(axis|cal)?|{{}}(axis)?{_ACCEL_WORD}|a(rss)?{{}}"),
        Titles("gf{}"),
    )
    accel_sign: int = 1
    quaternion: tuple[Titles, ...] = (
        Titles(_QUATERNION, "wxyz"),
        Titles(_QUATERNION, "0123"),
        Titles("{}(element)?", "wxyz"),
    )
    euler_deg: tuple[Titles, ...] = (Titles("{}", _TURNS, ("deg",)),)
    euler_rad: tuple[Titles, ...] = (Titles("{}", _TURNS, ("rad",)),)
    matrix: tuple[Titles, ...] = ()
    position: tuple[Titles, ...] = (
        Titles(f"(.*{_POSITION_WORD}{{}}|{{}}{_POSITION_WORD}|[pt]{{}}){_LENGTH}"),
        Titles(f"{_BODY_WORD}?{{}}{_LENGTH}"),
        Titles(f"{_BODY_WORD}?{_POSITION_WORD}{{}}{_LENGTH}", "012"),
    )
    length_unit: LengthUnit | None = None
    inverse: bool = False
    up: Axis = "z"
    world_z_is_down: bool = False


PLAIN = ImuFormat(name="plain")
ANGLES = "(euler|angle)(angle)?[xyz]|(euler)?(roll|pitch|yaw)"
"""Titles of Euler angles, which must not be taken for a gyroscope's."""
SENSOR_NAME = "(device|sensor|imu)(name|id|type)?|设备名称"
"""The title of a column that says which sensor a row comes from."""

_XSENS_MT = ImuFormat(
    name="Xsens MT",
    signature=(r'^"?//', r"^((packet)?counter|sampletimefine):"),
    clocks={"sampletimefine": 1e-4},
    gyro=(Titles("gyr{}"),),
    gyro_unit="rad/s",
    euler_deg=(Titles("{}", _TURNS),),
    matrix=(Titles("mat{}", tuple(row + column for row in "123" for column in "123")),),
)
_XSENS_DOT = ImuFormat(
    name="Xsens DOT",
    signature=("devicetag|(xsens|movella) dot",),
    clocks={"sampletimefine": 1e-6},
    gyro=(Titles("gyr{}"),),
    gyro_unit="deg/s",
    euler_deg=(Titles("euler{}"),),
)
_PX4 = ImuFormat(
    name="PX4",
    signature=(r"^(gyro_rad\[0\]|rollspeed|timestamp_sample|delta_q_reset\[0\]|q\[0\]):",),
    clocks={"timestampsample": 1e-6, "timestamp": 1e-6, "timeboot": 1e-3},
    gyro=(Titles("gyrorad{}", "012"), Titles("{}speed", _TURNS)),
    gyro_unit="rad/s",
    accel=(Titles("accelerometerms2{}", "012"),),
    position=(Titles("position{}", "012"), Titles("{}")),
    length_unit="m",
    up="-z",
    world_z_is_down=True,
)
TUM_TITLES = ("timestamp", "tx", "ty", "tz", "qx", "qy", "qz", "qw")
_TUM = ImuFormat(
    name="TUM",
    signature=(r"^time.*:.*\ntx:.*\nty:.*\ntz:.*\nqx:",),
    clocks={"time(stamp)?|t": 1.0},
    length_unit="m",
)
_SENSOR_LOGGER = ImuFormat(
    name="Sensor Logger", signature=("^seconds_elapsed:",), clocks={"secondselapsed": 1.0}
)
_EUROC = ImuFormat(
    name="EuRoC",
    signature=("^q_rs_w",),
    clocks={"timestamp": 1e-9},
    quaternion=(Titles("qrs{}", "wxyz"),),
    position=(Titles("prsr{}"),),
    length_unit="m",
)
_XYZ = (Titles("{}"),)

IMU_FORMATS = (
    _XSENS_DOT,
    # An MT would have to run at 10 Hz or less to take 1,000 ticks a sample.
    replace(_XSENS_DOT, signature=(), min_step=("sampletimefine", 1001)),
    _XSENS_MT,
    replace(_XSENS_MT, signature=(), min_step=("sampletimefine", 1)),
    ImuFormat(
        name="x-IMU",
        signature=("^element 1:",),
        quaternion=(Titles("element{}", "1234"),),
        inverse=True,
    ),
    ImuFormat(name="NGIMU", signature=(r"^time \(s\):.*\nw:.*\nx:.*\ny:.*\nz:",), inverse=True),
    ImuFormat(
        name="ROS",
        signature=(r"^(field\W|header\W|/)", r"(angular_velocity|twist\Wangular|orientation)\Wx:"),
        clocks={"fieldheaderstamp": 1e-9},
        gyro=(Titles(".*angularvelocity{}"), Titles(".*twistangular{}")),
        gyro_unit="rad/s",
        unit_is_convention=True,
        length_unit="m",
    ),
    replace(
        _PX4, signature=("^file:.*angular_velocity", r"^xyz\[0\]:"), gyro=(Titles("xyz{}", "012"),)
    ),
    replace(_PX4, signature=("^file:.*sensor_gyro", "^device_id:"), gyro=_XYZ),
    _PX4,
    ImuFormat(
        name="ArduPilot",
        signature=("^timeus:", "^gyrx:"),
        gyro=(Titles("gyr{}"),),
        gyro_unit="rad/s",
        up="-z",
    ),
    ImuFormat(
        name="Gyroflow",
        signature=(r"^\W*(gyroflow|camera) imu log",),
        clocks={"t|time": r"^\W*tscale\W+?{number}"},
        gyro=(Titles("g{}"),),
        gyro_unit="rad/s",
        gyro_scale=r"^\W*gscale\W+?{number}",
    ),
    ImuFormat(
        name="Shimmer",
        signature=("_gyro_x_cal:",),
        clocks={".*timestamp(sync)?(unix|formatted)*cal": 1e-3},
        gyro=(Titles(".*gyro{}cal"),),
        gyro_unit="deg/s",
    ),
    ImuFormat(
        name="Delsys",
        signature=(r"^x ?\[s\]:|^gyro x time series",),
        clocks={r"x\d*|.*timeseries": 1.0},
        gyro=(Titles(r".*gyro{}\d*"),),
        gyro_unit="deg/s",
        accel=(Titles(r".*acc{}\d*"),),
    ),
    ImuFormat(
        name="WitMotion",
        signature=(r"^(as|angle|角速度) ?x ?\(",),  # Its program also writes titles in Chinese.
        clocks={"chiptime|片上时间": 1.0, "time|时间": 1.0},
        accel=(Titles("(acc|加速度){}"),),
        euler_deg=(Titles("angle{}", units=("deg",)),),
    ),
    ImuFormat(
        name="HyperIMU",
        signature=("hyperimu",),
        clocks={"timestamp": 1e-3},
        gyro=(Titles("(?!.*uncal).*gyro.*{}"), Titles(".*gyro.*{}")),
        gyro_unit="rad/s",
        accel=(Titles("(?!.*linear).*(accel|gravity).*{}"),),
    ),
    # The files of its other sensors have the same titles, so only the file's name tells them apart.
    replace(
        _SENSOR_LOGGER,
        signature=("^file:.*gyro", "^seconds_elapsed:"),
        gyro=_XYZ,
        gyro_unit="rad/s",
    ),
    _SENSOR_LOGGER,
    ImuFormat(
        name="SensorLog",
        signature=("^(gyro|motion)timestamp_sincereboot",),
        clocks={"(gyro|motion)timestampsincereboot": 1.0},
        gyro=(Titles("motionrotationrate{}"), Titles("gyrorotation{}")),
        accel=(Titles("motiongravity{}"), Titles("accelerometeracceleration{}")),
        accel_sign=-1,  # As Apple's Core Motion reports it.
    ),
    _TUM,
    replace(_TUM, signature=(r"^file:.*\.tum(\.gz)?$",)),
    _EUROC,
    PLAIN,
)
