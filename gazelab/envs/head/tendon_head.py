"""The biomimetic head: the iCub's neck and sensors, with two tendon eyes."""

import dataclasses
import functools

from gazelab.agents.policy import Policy
from gazelab.envs.head.heads import SimulatedHead
from gazelab.envs.head.tendon_drive import JOINTS, TendonDrive
from gazelab.errors import InputError
from gazelab.models.biomimetic_head import CLOSE_UP, head_spec
from gazelab.models.eye.lesions import SIDES
from gazelab.models.eye.plant import EyePlant
from gazelab.models.eye.settings import EyeSettings
from gazelab.sentences import listed
from gazelab.stabilization.head import Head, SensorProfile, icub_head


def tendon_head(
    sensors: SensorProfile,
    policy: Policy,
    plant: EyePlant | None = None,
    believed: EyePlant | None = None,
) -> SimulatedHead:
    """The head of `--head biomimetic`, for `Trial` and `run_trial`.

    Args:
        sensors: "paper" or "modern", for the delays.
        policy: Makes the saccades. It must have been trained on the believed plant.
        plant: Both eyes as they are; the left is the mirror image. By default, the stock eye
            of the policy's kind.
        believed: The eye that the commands are computed for, and that the efference copy
            simulates. By default that stock eye, so a changed `plant` moves wrongly.
    """
    stock = EyeSettings(kind=policy.settings.eye.kind)
    plant, believed = plant or EyePlant(stock), believed or EyePlant(stock)
    if {plant.settings.kind, believed.settings.kind} != {stock.kind}:
        raise InputError(
            f"The policy moves the {stock.kind} eye, so the true and the believed plant must both "
            f'be made with EyeSettings(kind="{stock.kind}").'
        )
    if changed := believed.differences(policy.plant):
        raise InputError(
            f"The policy was trained on an eye that differs in {listed(changed)} from the one "
            "that the biomimetic head expects. Use a policy that was trained on that."
        )
    drive = functools.partial(
        TendonDrive, policy=policy, believed=believed, actuators=plant.actuators
    )
    description = dataclasses.replace(_description(sensors), listing=stock.kind == "human")
    return SimulatedHead(description, head_spec(plant), drive, (CLOSE_UP,))


def _description(sensors: SensorProfile) -> Head:
    """What a controller is told: the iCub's neck and sensors, and eyes that also roll."""
    icub = icub_head(sensors)
    joints = [joint for joint in icub.joints if joint.part == "neck"]
    pans = {side: next(j for j in icub.joints if j.name == f"{side}_eye_pan") for side in SIDES}
    for side, pan in pans.items():
        for name, (axis, reach) in JOINTS.items():
            follows = None if side == "left" else f"left_eye_{name}"
            joint = dataclasses.replace(pan, name=f"{side}_eye_{name}", follows=follows)
            joints.append(dataclasses.replace(joint, axis=axis, range_deg=(-reach, reach)))
    return dataclasses.replace(icub, joints=tuple(joints), name="biomimetic", saccades=True)
