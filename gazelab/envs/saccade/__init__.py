"""The saccade task: 24 pulse parameters in, one open-loop saccade, one reward."""
