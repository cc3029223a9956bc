"""Errors that a user can act on. The command line prints their message, with no traceback."""


class InputError(ValueError):
    """A file, flag or setting that cannot be used. The message names the cause and the remedy."""


class SimulationError(InputError):
    """The simulation or the learning diverged under the given settings."""
