"""Makes the servos of a head's model differ from their description."""

import mujoco

from gazelab.envs.head.head_model import SETTLING_RATIO, set_friction
from gazelab.envs.head.settings import Faults
from gazelab.stabilization.head import Head

SHORTEST_LAG = 0.001
"""In s. A physics step cannot follow a faster servo."""


def with_drive_faults(spec: mujoco.MjSpec, head: Head, faults: Faults) -> mujoco.MjSpec:
    """A model whose servos have the faults' lag, order and friction.

    A servo with stiffness k, damping b and inertia I follows its set point as
    1 / (1 + τ s + (τ / 2ζ)² s²), where τ = b / k and ζ² = b τ / 4I. The faults change k and the
    armature's share of I, and leave b alone.
    """
    factor, ratio = faults.drive_lag_factor, faults.drive_damping_ratio
    if factor == 1 and ratio is None and not faults.drive_friction_deg:
        return spec
    spec, model = spec.copy(), spec.copy().compile()
    drives = {actuator.target: actuator for actuator in spec.actuators}
    for joint in head.joints:
        if (drive := drives.get(joint.name)) is None:  # A tendon eye has no servo.
            continue
        hinge, inertia = spec.joint(joint.name), model.joint(joint.name).M0[0]
        damping = hinge.damping[0] - drive.biasprm[2]
        lag = max(factor * damping / drive.gainprm[0], SHORTEST_LAG)
        drive.gainprm[0], drive.biasprm[1] = damping / lag, -damping / lag
        if ratio is not None:
            # MuJoCo's implicit step adds half a step's worth of the damping to the inertia.
            wanted = damping * (lag / (2 * ratio) ** 2 - model.opt.timestep / 2)
        else:
            wanted = min(inertia, damping * lag / SETTLING_RATIO) if factor < 1 else inertia
        hinge.armature = max(hinge.armature + wanted - inertia, hinge.armature / 10)
        if drive.biasprm[2] and wanted > inertia:  # A limited torque still accelerates it as much.
            drive.forcerange *= wanted / inertia
        set_friction(hinge, drive, joint.friction_deg + faults.drive_friction_deg)
    return spec
