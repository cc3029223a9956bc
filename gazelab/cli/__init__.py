"""The command line: one module a command."""

from contextlib import ExitStack
from contextvars import ContextVar

until_exit: ContextVar[ExitStack] = ContextVar("until_exit")
"""Holds what stays open until the running command ends, such as its new folder."""
