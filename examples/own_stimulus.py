"""Your own stimulus on a stock rig: a chirp, then a circling target, then darkness."""

import numpy as np

import gazelab
from gazelab import Phase, Stimulus


def circle(time: float) -> list[float]:
    """The target's offset in m: x forward, y left and z up."""
    return [0.0, 0.1 * np.sin(2 * time), 0.1 * (1 - np.cos(2 * time))]


stimulus = Stimulus(
    phases=[
        Phase("chirp", 6, Stimulus(frequency=lambda time: 0.4 + 0.1 * time)),
        Phase("circling target", 2 * np.pi, Stimulus(target=circle)),
        Phase("darkness", 3, Stimulus(light=False)),
    ]
)
settings = gazelab.TrialSettings(rig="torso", sensors="modern", retina="geometric")
for name in ("none", "predictive"):
    controller = gazelab.make_controller(name, gazelab.icub_head(settings.sensors))
    trace = gazelab.run_trial(settings, controller, stimulus)
    for number, phase in enumerate(stimulus.phases):
        end = trace["time_s"][trace["phase"] == number][-1]
        slip = gazelab.score(trace, start=end - 2, end=end)["slip_deg_s"]
        print(f"{name:>10}, {phase.name}: {slip:.2f} °/s of slip over its last 2 s")
