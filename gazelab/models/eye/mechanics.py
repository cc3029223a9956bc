"""Statics of a compiled eye, read from MuJoCo. Muscles are in the order LR MR SR IR SO IO."""

from typing import Any

import mujoco
import numpy as np

STRAIGHT = np.array([1.0, 0.0, 0.0, 0.0])


def posed(model: mujoco.MjModel, quat: np.ndarray) -> mujoco.MjData:
    """The eye held still at an orientation, with its spindles at rest."""
    data = mujoco.MjData(model)
    data.qpos = quat
    mujoco.mj_forward(model, data)
    return data


def rest_length(model: mujoco.MjModel) -> np.ndarray:
    """The length of each tendon's path straight ahead, in m. (6,)."""
    return -model.actuator_length0


def moment_arms(model: mujoco.MjModel, quat: np.ndarray) -> np.ndarray:
    """Each tendon's torque a newton of tension, in m, in the globe's frame. (6, 3)."""
    return _moment_arms(posed(model, quat))


def signed_tension(model: mujoco.MjModel, command: np.ndarray, length: np.ndarray) -> np.ndarray:
    """Stiffness times stretch, in N: the tension, continued below zero in a slack tendon."""
    offset, slope = model.actuator_biasprm[:, 0], model.actuator_biasprm[:, 1]
    return model.actuator_gainprm[:, 0] * command + offset - slope * length


def holding_command(
    model: mujoco.MjModel, quat: np.ndarray, least_tension: float, usual: np.ndarray | None = None
) -> np.ndarray:
    """Spindle angles that hold an orientation with no tendon under `least_tension`. (6,).

    Of all such tensions these are the least, or the nearest to `usual` (6,), by least squares.
    """
    from scipy.optimize import nnls

    data = posed(model, quat)
    arms = _moment_arms(data).T
    scale = 1e4 / np.abs(arms).max()  # makes torque balance a hard constraint
    unbalanced = data.qfrc_passive + arms.sum(axis=1) * least_tension
    preferred = np.zeros(6) if usual is None else usual - least_tension
    extra, _ = nnls(np.vstack([scale * arms, np.eye(6)]), np.r_[-scale * unbalanced, preferred])
    at_rest = signed_tension(model, np.zeros(6), -data.actuator_length)
    gain = model.actuator_gainprm[:, 0]
    return np.divide(least_tension + extra - at_rest, gain, out=np.zeros(6), where=gain > 0)


def greatest_stiffness(model: mujoco.MjModel) -> float:
    """Of orbit and tendons together, about the stiffest axis, straight ahead, in N m/rad."""
    arms = moment_arms(model, STRAIGHT)
    tendons = arms.T @ (-model.actuator_biasprm[:, 1:2] * arms)
    return model.jnt_stiffness[0] + np.linalg.eigvalsh(tendons).max()


def describe(model: mujoco.MjModel) -> dict[str, Any]:
    """The numbers that determine the eye's motion, to tell one plant from another."""
    sites = [model.site(i) for i in range(model.nsite)]
    return {
        "radius_m": model.geom("globe").size[0],
        "inertia_kg_m2": model.dof_M0.tolist(),
        "orbit_stiffness_nm_rad": model.jnt_stiffness[0],
        "damping_nms_rad": model.dof_damping.tolist(),
        "tendon_stiffness_n_m": (-model.actuator_biasprm[:, 1]).tolist(),
        "rest_tension_n": signed_tension(model, np.zeros(6), rest_length(model)).tolist(),
        **{f"{site.name}_m": site.pos.tolist() for site in sites},
    }


def differences(a: dict[str, Any], b: dict[str, Any]) -> list[str]:
    """The names of the numbers in which two results of `describe` differ."""
    shared = [name for name in a if name in b]
    return [name for name in shared if not np.allclose(a[name], b[name], rtol=1e-6, atol=1e-12)]


def _moment_arms(data: mujoco.MjData) -> np.ndarray:
    dense = np.zeros((6, 3))
    sparse = data.actuator_moment, data.moment_rownnz, data.moment_rowadr, data.moment_colind
    mujoco.mju_sparse2dense(dense, *sparse)
    return dense
