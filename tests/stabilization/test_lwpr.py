import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.stats import ortho_group

from gazelab.errors import InputError
from gazelab.stabilization.lwpr import Lwpr, LwprSettings

CROSS = LwprSettings(initial_metric=50, metric_rate=250, grow_below=0.2)
GRID = np.stack(np.meshgrid(*[np.linspace(-1, 1, 41)] * 2), -1).reshape(-1, 2)


def cross(points):
    x, y = points.T
    return np.max([np.exp(-10 * x**2), np.exp(-50 * y**2), 1.25 * np.exp(-5 * (x**2 + y**2))], 0)


def cross_error(inputs, seed, settings=CROSS):
    rng = np.random.default_rng(seed)
    embedding = np.eye(2) if inputs == 2 else ortho_group.rvs(inputs, random_state=rng)[:2]
    points = rng.uniform(-1, 1, (20_000, 2))
    y = cross(points) + rng.uniform(-0.05, 0.05, len(points))
    model = Lwpr(inputs, settings).fit(points @ embedding, y)
    return np.mean((model.predict(GRID @ embedding) - cross(GRID)) ** 2) / cross(GRID).var(), model


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("inputs", "bound"), [(2, 0.025), (12, 0.044)])
def test_the_cross_function_is_learned_as_well_as_by_the_reference_library(inputs, bound, seed):
    error, model = cross_error(inputs, seed)
    assert error <= bound and len(model.fields) <= 70


def test_the_metric_narrows_across_the_sharp_ridge():
    fixed, _ = cross_error(2, 0, CROSS._replace(metric_rate=0))
    adapted, model = cross_error(2, 0)
    x, y = np.abs(model.fields["centre"].T)
    along, across = model.fields["metric"][(x > 0.6) & (y < 0.15)].mean(axis=0)
    assert adapted < fixed / 2 and across > 2 * along


@given(arrays(float, 3, elements=st.floats(-5, 5)), st.integers(0, 1000))
def test_a_plane_is_recovered(coefficients, seed):
    x = np.random.default_rng(seed).uniform(-1, 1, (4000, 2))
    y = x @ coefficients[:2] + coefficients[2]
    model = Lwpr(2, LwprSettings(initial_metric=2)).fit(x, y)
    np.testing.assert_allclose(model.predict(x[:50]), y[:50], atol=0.01 + 0.04 * np.ptp(y))


@given(arrays(float, (30, 3), elements=st.floats(-3, 3)), st.integers(0, 30))
def test_any_samples_give_one_finite_model_however_they_are_batched(samples, split):
    x, y = samples[:, :2], samples[:, 2]
    whole, parts = Lwpr(2).fit(x, y), Lwpr(2).fit(x[:split], y[:split]).fit(x[split:], y[split:])
    assert np.isfinite(whole.predict(x)).all()
    np.testing.assert_array_equal(whole.predict(x), parts.predict(x))


def test_projections_are_added_until_they_match_least_squares():
    rng = np.random.default_rng(0)
    spread = np.zeros(12)
    spread[:4] = 1, 0.4, 0.16, 0.06
    x = rng.normal(size=(20_000, 12)) * spread
    y = x[:, :4] @ (np.array([8, 4, 2, 1]) / spread[:4])
    settings = LwprSettings(initial_metric=0.01, metric_rate=0, initial_forgetting=0.999)
    models = [Lwpr(12, settings._replace(projection_threshold=t)).fit(x, y) for t in (0, 0.5)]
    two, grown = (np.std(model.predict(x) - y) for model in models)
    assert models[1].fields["projections"].max() >= 4 and grown < two / 4


def test_an_old_function_is_forgotten():
    x = np.random.default_rng(0).uniform(-1, 1, (20_000, 2))
    settings = LwprSettings(initial_metric=5, initial_forgetting=0.99, final_forgetting=0.99)
    model = Lwpr(2, settings).fit(x, x[:, 0]).fit(x, -x[:, 0])
    np.testing.assert_allclose(model.predict(GRID), -GRID[:, 0], atol=0.05)


def test_of_two_fields_in_one_place_the_narrower_is_pruned():
    model = Lwpr(2).fit([[0, 0], [1, 1]], [0, 0])
    model.fields["centre"][1], model.fields["metric"][1] = 0, 10
    model.fit([[0, 0]], [0])
    np.testing.assert_array_equal(model.fields["metric"], [[10, 10]])


def test_the_number_of_fields_is_bounded():
    x = np.random.default_rng(0).uniform(-9, 9, (500, 2))
    assert len(Lwpr(2, max_fields=20).fit(x, x[:, 0]).fields) == 20


def test_confidence_follows_the_noise_and_the_data():
    rng = np.random.default_rng(0)
    x = rng.uniform(-1, 1, (20_000, 2))
    y = rng.normal(size=len(x)) * np.where(x[:, 0] > 0, 0.5, 0.05)
    model = Lwpr(2, LwprSettings(metric_rate=0)).fit(x, y)
    quiet, noisy, unseen = model.confidence([[-0.9, 0], [0.9, 0], [5, 5]])
    assert 0.025 < quiet < 0.1 and 0.25 < noisy < 1 and unseen == np.inf


@pytest.mark.parametrize(
    ("x", "y"), [([[0, 0, 0]], [0]), ([[0, np.nan]], [0]), ([[0, 0]], [0, 1]), ([[0, 0]], [np.inf])]
)
def test_unusable_samples_are_refused(x, y):
    with pytest.raises(InputError):
        Lwpr(2).fit(x, y)
