"""The paper's internal model, u = y + z (Eq. 6), for each axis of each reflex.

y is an LWPR, the granular layer, which is trained on the whole motor command. z = Σ r_k p_k is the
Purkinje layer over the LWPR's activations (Eq. 4), trained on the feedback error e by
δr_k = β e p_k (Eq. 5, whose printed sign would make the error grow).
"""

from pathlib import Path

import numpy as np

from gazelab.kernels import Array, Records, kernel
from gazelab.stabilization import lwpr, model_file
from gazelab.stabilization import receptive_field as rf

INPUTS, MAX_FIELDS = 4, 64
MAX_COMMAND = 5.0
"""No larger command than this is learned; rad/s."""


@kernel
def _outputs(fields: Records, counts: Array, inputs: Array, out: Array) -> None:
    active, activations = np.empty(MAX_FIELDS + 1, np.int64), np.empty(MAX_FIELDS + 1)
    for axis in range(len(fields)):
        x = inputs[axis]
        total = weighted = purkinje = 0.0
        for j in range(lwpr.find_active(fields[axis], counts[axis], x, active, activations)):
            field = fields[axis, active[j]]
            total += activations[j]
            weighted += activations[j] * rf.local_prediction(field, x)
            purkinje += activations[j] * field.purkinje
        out[0, axis] = weighted / total if total > 0 else 0.0
        out[1, axis] = purkinje


@kernel
def _learn(
    fields: Records,
    counts: Array,
    inputs: Array,
    outputs: Array,
    errors: Array,
    purkinje_rate: float,
    settings: lwpr.LwprSettings,
    blank: Records,
) -> None:
    active, activations = np.empty(MAX_FIELDS + 1, np.int64), np.empty(MAX_FIELDS + 1)
    command = np.empty(1)
    for axis in range(len(fields)):
        own, x = fields[axis], inputs[axis : axis + 1]
        command[0] = min(max(outputs[axis] + errors[axis], -MAX_COMMAND), MAX_COMMAND)
        counts[axis] = lwpr.train(own, counts[axis], x, command, settings, blank)
        for j in range(lwpr.find_active(own, counts[axis], x[0], active, activations)):
            own[active[j]].purkinje += purkinje_rate * errors[axis] * activations[j]


class InternalModel:
    """One reflex's models: one for each of the axes that it can act on.

    Attributes:
        axes: Those axes, among roll, pitch and yaw. The eye has no roll.
    """

    def __init__(self, axes: int, settings: lwpr.LwprSettings, purkinje_rate: float) -> None:
        self.axes = slice(3 - axes, 3)
        self.fields = np.zeros((axes, MAX_FIELDS), rf.field_dtype(INPUTS))
        self.counts = np.zeros(axes, np.int64)
        self._blank = np.zeros(1, self.fields.dtype)
        self._settings, self._purkinje_rate = settings, purkinje_rate

    def outputs(self, inputs: Array) -> Array:
        """y and z, shape (2, axes), for inputs of shape (axes, 4)."""
        out = np.empty((2, len(self.counts)))
        _outputs(self.fields, self.counts, inputs, out)
        return out

    def learn(self, inputs: Array, output: Array, error: Array) -> None:
        """Learn that these inputs, which gave `output`, needed `error` more; rad/s, (axes,)."""
        rate, settings = self._purkinje_rate, self._settings
        _learn(self.fields, self.counts, inputs, output, error, rate, settings, self._blank)

    def arrays(self, prefix: str) -> dict[str, np.ndarray]:
        """Views of all that has been learned."""
        used = self.fields[:, : self.counts.max()]
        names = [name for name in used.dtype.names or () if name not in rf.SCRATCH]
        arrays = {"counts": self.counts} | {name: used[name] for name in names}
        return {f"{prefix}_{name}": array for name, array in arrays.items()}

    def restore(self, prefix: str, arrays: dict[str, np.ndarray], path: str | Path) -> None:
        model_file.fill({f"{prefix}_counts": self.counts}, arrays, path)
        model_file.require(np.isin(self.counts, range(MAX_FIELDS + 1)).all(), path)
        model_file.fill(self.arrays(prefix), arrays, path)
        model_file.require(np.isin(self.fields["projections"], range(INPUTS + 1)).all(), path)
