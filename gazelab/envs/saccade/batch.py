"""Saccades on MuJoCo's threaded batch API. Every saccade in gazelab is simulated here."""

import copy

import mujoco
import numpy as np
from mujoco.batch import Batch

from gazelab import pulse_step
from gazelab.analysis import kinematics
from gazelab.envs.saccade.goals import Random
from gazelab.envs.saccade.saccades import Saccades
from gazelab.envs.saccade.settings import SaccadeSettings
from gazelab.errors import SimulationError
from gazelab.models.eye import build, mechanics
from gazelab.models.eye.fixation import Fixation

CHUNK_MS = 24
"""How often a rollout is checked for eyes that have stopped."""
SETTLING_STEPS = 24
_REMEDY = "Raise eye.substeps or its damping, or lower its stiffness."


class Eyes:
    """Up to `count` copies of one eye. Results do not depend on the number of threads."""

    def __init__(self, settings: SaccadeSettings, count: int = 1, threads: int = 1) -> None:
        self.settings = settings
        self.model = build.bare_model(settings.eye)
        _check_time_step(self.model)
        self._batch = Batch(self.model, count, min(threads, count))
        self._settling = Batch(_settling_model(self.model), count, min(threads, count))
        self._settling.bind("actuator_length")

    def rest(self, count: int = 1) -> Fixation:
        """Spindles at rest: straight ahead, unless the eye is palsied or operated on."""
        start = Fixation(mechanics.STRAIGHT[None], np.zeros((1, 6)))
        return self.settle(self.settle(start))[np.zeros(count, dtype=int)]

    def settle(self, start: Fixation) -> Fixation:
        """Where each eye comes to rest with its spindles held still."""
        batch, ids = self._settling, np.arange(len(start.quat))
        batch.qpos[ids], batch.qvel[ids], batch.ctrl[ids] = start.quat, 0, start.command
        batch.step(ids, SETTLING_STEPS)
        _check(batch)
        return Fixation(batch.qpos[ids], start.command)

    def saccade(
        self, start: Fixation, pulses: np.ndarray, random: Random, *, whole: bool = True
    ) -> Saccades:
        """One saccade an eye, for pulses (N, 6, 4). `random` draws the noise, if there is any.

        Unless `whole`, an eye is no longer stepped once its pulses and its saccade have ended, and
        its later samples mean nothing. The saccade and its costs are the same either way.
        """
        count, trial = len(pulses), self.settings.trial_ms
        substeps, batch = self.settings.eye.substeps, self._batch
        control = self._commands(start, pulses, random)
        quat, velocity = np.zeros((count, trial + 2, 4)), np.zeros((count, trial + 2, 3))
        length, speed = np.zeros((count, trial + 1, 6)), np.zeros((count, trial + 2))
        end, last = np.zeros(count, dtype=int), np.zeros(count, dtype=int)
        pulse_end = np.ceil(1000 * pulses[..., 2].max(axis=1)).astype(int)

        ids, now = np.arange(count), 0
        batch.qpos[ids], batch.qvel[ids], batch.qacc_warmstart[ids] = start.quat, 0, 0
        quat[:, 0] = start.quat
        while len(ids):
            wait = max(CHUNK_MS, pulse_end[ids].min() + kinematics.HOLD_MS - now)
            until = trial + 1 if whole else min(now + wait, trial + 1)
            record = batch.rollout(
                (until - now) * substeps,
                control[ids, now * substeps : until * substeps],
                record=("qpos", "qvel", "actuator_length"),
                ids=ids,
            )
            _check(batch)
            # A step records the state that it reaches, and the lengths that it started from.
            quat[ids, now + 1 : until + 1] = record["qpos"][:, substeps - 1 :: substeps]
            velocity[ids, now + 1 : until + 1] = record["qvel"][:, substeps - 1 :: substeps]
            length[ids, now:until] = -record["actuator_length"][:, ::substeps]
            margin = self._update_speed(speed, velocity, ids, now, until)
            now = until
            end[ids] = kinematics.end_sample(speed[ids, :now])
            last[ids] = now - 1
            ended = np.maximum(end[ids] + kinematics.HOLD_MS, pulse_end[ids]) + margin < now - 1
            ids = ids[~ended & (now <= trial)]

        command = control[:, ::substeps]
        settled = self.settle(Fixation(quat[np.arange(count), last], command[:, -1].copy()))
        settled_length = -self._settling.actuator_length[:count]
        return Saccades(
            pulses=pulses,
            quat=quat[:, :-1],
            velocity=velocity[:, :-1],
            speed=speed[:, :-1],
            command=command,
            length=length,
            end=end,
            settled=settled,
            settled_tension=mechanics.signed_tension(self.model, settled.command, settled_length),
            model=self.model,
        )

    def _commands(self, start: Fixation, pulses: np.ndarray, random: Random) -> np.ndarray:
        """Spindle angles at each physics step. (N, steps, 6)."""
        noise, substeps = self.settings.noise, self.settings.eye.substeps
        time = np.arange((self.settings.trial_ms + 1) * substeps) * self.model.opt.timestep
        if noise.present:
            shape = (2, len(pulses), int(1000 * pulses[..., 2].max()) + 2, 6)
            z, w = np.repeat(random.standard_normal(shape), substeps, axis=2)
            factor = 1 + np.tanh(noise.multiplicative * z)
            change = pulse_step.noisy_commands(pulses, time, factor, noise.additive_rad_s * w)
        else:
            change = pulse_step.commands(pulses, time)
        change += start.command[:, None]
        return change

    def _update_speed(
        self, speed: np.ndarray, velocity: np.ndarray, ids: np.ndarray, now: int, until: int
    ) -> int:
        """Extend the speed that the duration rule reads; return how many samples may yet change."""
        noise = self.settings.noise
        fresh = slice(0 if noise.present else now, until + 1)
        part = velocity[ids, fresh]
        magnitude, margin = np.sqrt(np.einsum("ntk,ntk->nt", part, part)), 0
        if noise.present:
            magnitude, margin = kinematics.low_pass(magnitude, noise.cutoff_hz)
        speed[ids, fresh] = magnitude
        return margin


def _settling_model(model: mujoco.MjModel) -> mujoco.MjModel:
    """An overdamped copy, whose step is a time constant. Neither changes where the eye settles."""
    settling, stiffness = copy.copy(model), mechanics.greatest_stiffness(model)
    settling.dof_damping = np.maximum(model.dof_damping, np.sqrt(10 * model.dof_M0 * stiffness))
    settling.opt.timestep = settling.dof_damping.min() / stiffness
    return settling


def _check_time_step(model: mujoco.MjModel) -> None:
    """A step that is too long makes slackening tendons chatter, and MuJoCo does not warn of it."""
    step = model.opt.timestep
    resistance = (model.dof_M0 + step * model.dof_damping).min()
    if step**2 * mechanics.greatest_stiffness(model) > 0.1 * resistance:
        raise SimulationError(f"This eye is too stiff for its time step. {_REMEDY}")


def _check(batch: Batch) -> None:
    raised = np.flatnonzero(batch.warning.reshape(batch.nsim, mujoco.mjtWarning.mjNWARNING, -1))
    if len(raised):
        raise SimulationError(f"The eye's simulation diverged. {_REMEDY}")
