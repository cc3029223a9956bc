"""Finds the settings that would do nothing, so that none is accepted in silence."""

import dataclasses
import functools
from collections.abc import Collection, Iterator
from typing import Any, Self

from gazelab.errors import InputError


class EffectChecked:
    """Settings of which some act only together with others.

    The check is made when a run starts, and not when settings are read: a stored run must open
    whatever it holds. A setting at its default is never refused.
    """

    def idle(self, duration: float | None) -> Iterator[tuple[str, str]]:
        """The dotted name of each setting that has no effect here, and why not.

        Args:
            duration: How long the run really lasts, in s, where that is known and matters.
        """
        yield from ()

    def check_effect(
        self, duration: float | None = None, only: Collection[str] | None = None
    ) -> None:
        """Refuse a setting that differs from its default and does nothing."""
        for name, reason in self._changed_in_vain(duration):
            if only is None or name.partition(".")[0] in only:
                flag = name.replace("_", "-")
                raise InputError(f"--{flag} would do nothing, since {reason}. Leave it out.")

    def without_idle(self) -> Self:
        """These settings, with each one that does nothing back at its default."""
        settings = self
        while vain := next(settings._changed_in_vain(None), None):
            path = vain[0].split(".")
            settings = _with(settings, path, _at(type(self)(), path))
        return settings

    def _changed_in_vain(self, duration: float | None) -> Iterator[tuple[str, str]]:
        default = type(self)()
        for name, reason in self.idle(duration):
            path = name.split(".")
            for changed in _differences(_at(self, path), _at(default, path), name):
                yield changed, reason


def _differences(value: Any, default: Any, name: str) -> Iterator[str]:
    if dataclasses.is_dataclass(value) and dataclasses.is_dataclass(default):
        for field in dataclasses.fields(value):
            inner = getattr(value, field.name), getattr(default, field.name)
            yield from _differences(*inner, f"{name}.{field.name}")
    elif value != default:
        yield name


def _at(settings: Any, path: list[str]) -> Any:
    return functools.reduce(getattr, path, settings)


def _with(settings: Any, path: list[str], value: Any) -> Any:
    name, *rest = path
    inner = _with(getattr(settings, name), rest, value) if rest else value
    return dataclasses.replace(settings, **{name: inner})
