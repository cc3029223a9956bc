import mujoco
import numpy as np
import pytest

from gazelab.models import rig_scenes
from gazelab.stabilization.head import icub_head

pytestmark = pytest.mark.filterwarnings("error")
each_scene = pytest.mark.parametrize("name", rig_scenes.SAVED_SCENES)


def swing(model):
    """The joints after 0.2 s with every actuator on."""
    data = mujoco.MjData(model)
    data.ctrl[:] = 0.5
    mujoco.mj_step(model, data, 200)
    assert not data.warning.number.any()
    return data.qpos


@each_scene
def test_saved_scene_is_current(name):
    saved = (rig_scenes.MODELS / name / "scene.xml").read_text(encoding="utf-8")
    assert saved == rig_scenes.scene_xml(name), "run python -m gazelab.models.rig_scenes"


@each_scene
def test_stock_mujoco_opens_the_saved_scene_and_it_moves_like_the_composed_one(name):
    saved = mujoco.MjModel.from_xml_path(str(rig_scenes.MODELS / name / "scene.xml"))
    assert saved.opt.timestep == 0.001
    assert saved.opt.integrator == mujoco.mjtIntegrator.mjINT_IMPLICITFAST
    assert {"left_eye", "right_eye", "overview"} <= {
        saved.camera(i).name for i in range(saved.ncam)
    }
    assert saved.key("home").id == 0
    np.testing.assert_allclose(swing(saved), swing(rig_scenes.compose(name).compile()), atol=1e-7)


@each_scene
def test_decoration_changes_no_physics(name):
    bare = rig_scenes.compose(name)
    for geom in list(bare.geoms):
        bare.delete(geom)
    np.testing.assert_array_equal(swing(bare.compile()), swing(rig_scenes.compose(name).compile()))


def test_the_model_is_the_head_that_controllers_are_told_of():
    model = rig_scenes.compose("torso").compile()
    data = mujoco.MjData(model)
    mujoco.mj_forward(model, data)
    origin, head = data.joint("torso_pitch").xanchor, icub_head()
    for joint in head.joints:
        np.testing.assert_allclose(
            data.joint(joint.name).xanchor - origin, joint.position_m, atol=1e-9
        )
        np.testing.assert_allclose(data.joint(joint.name).xaxis, joint.axis)
        np.testing.assert_allclose(np.degrees(model.joint(joint.name).range), joint.range_deg)
    np.testing.assert_allclose(data.site("imu").xpos - origin, head.imu.position_m)
    np.testing.assert_allclose(data.camera("left_eye").xpos - origin, head.camera.position_m)


@pytest.mark.parametrize(
    ("body", "mass", "centre"),
    [
        ("torso_pitch", 0.671, (0, 0, 0.029)),
        ("torso_roll", 0.426, (0, 0, 0.068)),
        ("chest", 7.638, (-0.042, 0, 0.155)),
        ("neck_pitch", 0.126, (0.004, 0, 0.261)),
        ("neck_roll", 0.177, (0.012, 0, 0.300)),
        ("head", 1.507, (0.003, 0, 0.355)),
    ],
)
def test_links_have_the_icubs_masses(body, mass, centre):
    model = rig_scenes.compose("torso").compile()
    data = mujoco.MjData(model)
    mujoco.mj_forward(model, data)
    assert model.body(body).mass == pytest.approx(mass)
    origin = data.joint("torso_pitch").xanchor
    np.testing.assert_allclose(data.body(body).xipos - origin, centre, atol=1e-9)
