from pathlib import Path

import pytest

from gazelab.errors import InputError
from gazelab.stabilization.head import load_head

FIXTURE = Path(__file__).parents[1] / "fixtures" / "head_v1.toml"


def test_a_description_of_version_1_opens():
    head = load_head(FIXTURE)
    assert [joint.name for joint in head.chain] == ["pan", "tilt"]
    assert (head.delays.camera_ms, head.joints[1].time_constant_ms, head.period) == (60, 20, 0.01)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("axis = [0, 0, 1]", "axis = [0, 0, 0]", "non-zero axis"),
        ("range_deg = [-90, 90]", "range_deg = [90, -90]", "range_deg of pan"),
        ('name = "tilt"', 'name = "pan"', "name of its own"),
        ('name = "pan"\n', 'name = "pan"\npart = "eye"\n', "neck's joints before"),
        ('name = "tilt"', 'name = "tilt"\nfollows = "pan"', "must be an eye joint"),
        ("imu_ms = 30", "imu_ms = -1", "imu_ms must be 0 to 300"),
        ("imu_ms = 30", "imu_ms = nan", "imu_ms"),
        ("imu_ms = 30", "imu_s = 30", "nearest valid one is 'delays.imu_ms'"),
        ("axis = [0, 0, 1]", "", "axis is missing"),
        ("version = 1", "version = 2", "Upgrade"),
    ],
)
def test_a_faulty_description_names_the_cause(tmp_path, old, new, cause):
    (tmp_path / "head.toml").write_text(FIXTURE.read_text().replace(old, new))
    with pytest.raises(InputError, match=cause):
        load_head(tmp_path / "head.toml")
