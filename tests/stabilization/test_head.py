from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gazelab.errors import InputError
from gazelab.stabilization.head import Head, Imu, Joint, icub_head, load_head, save_head

FIXTURE = Path(__file__).parents[1] / "fixtures" / "head_v1.toml"


def test_a_description_of_version_1_opens():
    head = load_head(FIXTURE)
    assert [joint.name for joint in head.chain] == ["pan", "tilt"]
    assert (head.delays.camera_ms, head.joints[1].time_constant_ms, head.period) == (60, 20, 0.01)
    assert {(j.command, j.gain, j.friction_deg, j.offset_deg) for j in head.joints} == {
        ("velocity", 1, 0, 0)
    }
    assert head.imu.link == "head"


def test_a_description_of_version_2_opens():
    head = load_head(FIXTURE.with_name("head_v2.toml"))
    tilt = head.joints[1]
    assert (tilt.command, tilt.gain, tilt.friction_deg) == ("position", 0.9, 0.3)
    assert (tilt.offset_deg, head.imu.link) == (90, "base")
    assert tilt.inertia_ms == 0


def test_a_description_of_version_3_opens():
    assert [j.inertia_ms for j in load_head(FIXTURE.with_name("head_v3.toml")).joints] == [0, 12.5]


@settings(max_examples=25)
@given(
    name=st.text(st.characters(codec="utf-8", exclude_characters="\0")) | st.just("[\n  1,\n]"),
    position=st.tuples(*[st.floats(-1e20, 1e20)] * 3),
    gain=st.floats(0.2, 5),
)
def test_a_saved_description_reads_back_exactly(tmp_path_factory, name, position, gain):
    joint = Joint(name, (0, 0, 1), position, (-5, 5), command="position", gain=gain)
    path = tmp_path_factory.getbasetemp() / "saved" / "head.toml"
    for head in (Head((joint,), Imu(position, link="base"), name=name), icub_head()):
        save_head(head, path)
        assert load_head(path) == head


def test_a_description_that_would_not_open_leaves_the_earlier_file(tmp_path):
    save_head(icub_head(), tmp_path / "head.toml")
    faulty = Head((Joint("pan", (0, 0, 1), (0, 0, 0), (-5, 5), command="torque"),))
    with pytest.raises(InputError, match="command"):
        save_head(faulty, tmp_path / "head.toml")
    assert load_head(tmp_path / "head.toml") == icub_head()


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
        ("version = 1", "version = 4", "Upgrade"),
    ],
)
def test_a_faulty_description_names_the_cause(tmp_path, old, new, cause):
    (tmp_path / "head.toml").write_text(FIXTURE.read_text().replace(old, new))
    with pytest.raises(InputError, match=cause):
        load_head(tmp_path / "head.toml")
