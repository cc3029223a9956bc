import numpy as np

from gazelab.kernels import in_place
from gazelab.stabilization.predictive import adaptive_filter as af

learn = in_place(af.learn)


def trained(features, wanted, forgetting):
    cell = np.zeros(1, af.FILTER)[0]
    taps = features.shape[1]
    cell["covariance"], cell["taps"], cell["forgetting"] = np.eye(af.MAX_TAPS), taps, forgetting
    cell["settled_variance"], cell["tolerance"] = 1.0, 1e9
    for row, outputs in zip(features, wanted, strict=True):
        cell["features"][:taps] = row
        learn(cell, tuple(outputs), 2.0, 0.0, 1.0)
    return cell["weights"][:, :taps].T, cell["covariance"][:taps, :taps]


def test_without_forgetting_it_is_ridge_regression():
    rng = np.random.default_rng(0)
    x, y = rng.normal(size=(40, 6)), rng.normal(size=(40, 3))
    weights, _ = trained(x, y, 1 - 1e-12)
    np.testing.assert_allclose(weights, np.linalg.solve(x.T @ x + 2 * np.eye(6), x.T @ y))


def test_at_rest_the_covariance_stays_at_the_prior_and_does_not_wind_up():
    _, covariance = trained(np.zeros((5000, 6)), np.zeros((5000, 3)), 0.99)
    np.testing.assert_allclose(covariance, np.eye(6), atol=0.07)


def test_the_covariance_stays_exactly_symmetric_since_forgetting_would_magnify_any_difference():
    rng = np.random.default_rng(0)
    _, covariance = trained(rng.normal(size=(500, 23)), rng.normal(size=(500, 3)), 0.99)
    np.testing.assert_array_equal(covariance, covariance.T)
