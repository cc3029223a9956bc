"""Statics of a compiled eye, read from MuJoCo. Muscles are in the order LR MR SR IR SO IO."""

from typing import Any

import mujoco
import numpy as np

from gazelab.models.eye.plant import EyePlant

STRAIGHT = np.array([1.0, 0.0, 0.0, 0.0])


def moment_arms(model: mujoco.MjModel, quat: np.ndarray) -> np.ndarray:
    return EyePlant(model=model).statics(quat).moment_arms


def describe(model: mujoco.MjModel) -> dict[str, Any]:
    return EyePlant(model=model).describe()


def differences(a: dict[str, Any], b: dict[str, Any]) -> list[str]:
    return [name for name in a if name in b and not np.allclose(a[name], b[name], 1e-6, 1e-12)]
