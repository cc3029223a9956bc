from pathlib import Path

import numpy as np
import pytest

from gazelab import files
from gazelab.analysis.slip import score
from gazelab.errors import InputError
from gazelab.stabilization import model_file
from gazelab.stabilization.factory import make_controller
from gazelab.stabilization.head import icub_head

FIXTURES = Path(__file__).parents[1] / "fixtures"
LEARNERS = ("cerebellar", "predictive", "rls")


def loaded(name, path, sensors="paper"):
    controller = make_controller(name, icub_head(sensors))
    controller.load(path)
    return controller


@pytest.mark.parametrize("name", LEARNERS)
def test_a_loaded_controller_goes_on_exactly_like_the_saved_one(run, tmp_path, name):
    controller = make_controller(name, icub_head())
    run(controller, rig="torso", duration=3)
    controller.save(tmp_path / "models.npz")
    twins = controller, loaded(name, tmp_path / "models.npz")
    first, second = (run(twin, rig="torso", duration=2, seed=1) for twin in twins)
    np.testing.assert_array_equal(first["true_v_deg"], second["true_v_deg"])


@pytest.mark.parametrize("name", LEARNERS)
def test_a_file_of_version_1_steadies_the_platform_and_is_not_changed_when_frozen(
    run, tmp_path, name
):
    controller = loaded(name, FIXTURES / f"{name}_models_v1.npz")
    controller.freeze()
    controller.save(tmp_path / "before.npz")
    assert score(run(controller, duration=7, seed=1), -2)["slip_deg_s"] < 25.6 / 4
    controller.save(tmp_path / "after.npz")
    assert (tmp_path / "before.npz").read_bytes() == (tmp_path / "after.npz").read_bytes()


def test_a_file_of_version_2_steadies_the_platform(run):
    controller = loaded("predictive", FIXTURES / "predictive_models_v2.npz")
    controller.freeze()
    assert score(run(controller, duration=4, seed=1), -2)["slip_deg_s"] < 25.6 / 10


def test_cerebellar_goes_on_learning_from_a_file_of_version_1(run):
    controller = loaded("cerebellar", FIXTURES / "cerebellar_models_v1.npz")
    assert score(run(controller, duration=8, seed=1), -3)["slip_deg_s"] < 4


@pytest.mark.parametrize(("name", "sensors"), [("cerebellar", "paper"), ("predictive", "modern")])
def test_the_models_of_another_controller_or_sensors_are_refused(name, sensors):
    with pytest.raises(InputError, match="of predictive with paper sensors"):
        loaded(name, FIXTURES / "predictive_models_v1.npz", sensors)


@pytest.mark.parametrize(
    ("name", "key", "value"),
    [
        ("predictive", "channel_0_0", 99),
        ("predictive", "far_1_1", 10**6),
        ("predictive", "taps", 1000),
        ("predictive", "weights_1_0", np.nan),
        ("predictive", "vor_gain", None),
        ("rls", "taps", 10**6),
        ("rls", "covariance", np.inf),
        ("cerebellar", "vcr_counts", 1000),
        ("cerebellar", "vor_projections", 99),
    ],
)
def test_damaged_models_are_refused(tmp_path, name, key, value):
    kind = model_file.KIND, model_file.VERSION
    header, arrays = files.load_arrays(FIXTURES / f"{name}_models_v1.npz", *kind)
    arrays[key] = np.zeros(1) if value is None else np.full_like(arrays[key], value)
    files.save_arrays(tmp_path / "damaged.npz", *kind, header, arrays)
    with pytest.raises(InputError, match="damaged"):
        loaded(name, tmp_path / "damaged.npz")


def test_a_baseline_has_nothing_to_save(tmp_path):
    with pytest.raises(InputError, match="no internal models"):
        make_controller("pd", icub_head()).save(tmp_path / "models.npz")
