"""The eye's MJCF with settings and surgery applied."""

from pathlib import Path

import mujoco

from gazelab.models.eye.elastic import ElasticLaw
from gazelab.models.eye.plant import EyePlant
from gazelab.models.eye.settings import EyeSettings

PART, SCENE = ElasticLaw.PART, ElasticLaw.SCENE


def eye_spec(settings: EyeSettings, stock: Path = SCENE) -> mujoco.MjSpec:
    return EyePlant(settings).part_spec() if stock == PART else EyePlant(settings).scene_spec()


def eye_model(settings: EyeSettings) -> mujoco.MjModel:
    return eye_spec(settings).compile()


def bare_model(settings: EyeSettings) -> mujoco.MjModel:
    return EyePlant(settings).model
