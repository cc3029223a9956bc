"""`gazelab view`."""

import contextlib
import dataclasses
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any, get_args, get_type_hints

import tyro

from gazelab.cli import flags
from gazelab.envs.head.settings import Rig
from gazelab.errors import InputError
from gazelab.experiments.evaluate.settings import EvaluateSettings
from gazelab.experiments.stabilize.settings import StabilizeSettings

if TYPE_CHECKING:
    from gazelab.viewer.scene import Scene

SCENES = ("eye", *get_args(Rig))
DESCRIPTION = """Watch and steer a model in the MuJoCo viewer, with its controller running.

Example: gazelab view platform --controller cerebellar --frequency 1.5
"""
USAGE = f"""usage: gazelab view {"|".join(SCENES)} [--web] [flags]

{DESCRIPTION}
`gazelab view eye --help` and `gazelab view platform --help` list the flags."""


@dataclasses.dataclass(frozen=True)
class ViewFlags(flags.ConfigFlag):
    web: Annotated[bool, tyro.conf.FlagCreatePairsOff] = False
    """Serve the viewer to a browser, on this machine's loopback address only."""
    port: int = 0
    """The port for --web. By default, the first free one from 8080."""


def _without_flags(settings: type, *names: str) -> Any:
    """A headless command's settings, less flags that mean nothing here. Its files still load."""
    hints, default = get_type_hints(settings, include_extras=True), settings()
    hidden = [(n, Annotated[hints[n], tyro.conf.Suppress], getattr(default, n)) for n in names]
    return dataclasses.make_dataclass(settings.__name__, hidden, bases=(settings,), frozen=True)


def main(argv: Sequence[str]) -> None:
    name, *rest = argv or ["--help"]
    if name in ("-h", "--help"):
        print(USAGE)
        return
    if name not in SCENES:
        raise InputError(f"Name what to view first: {', '.join(SCENES)}. Found {name!r}.")
    if name == "eye":
        unused = ("targets", "count", "from_origin", "repeats", "film_count", "weights", "costs")
        kind = _without_flags(EvaluateSettings, *unused, "video", "film")
    else:
        kind = _without_flags(StabilizeSettings, "rig", "duration", "save", "video", "film")
    settings, given = flags.parse(f"view {name}", DESCRIPTION, rest, kind, ViewFlags)
    if name != "eye":
        settings = dataclasses.replace(settings, rig=name, duration=None)
        if given.config is None:  # A file may be that of a run on another rig, or of a film.
            settings.check_effect()
    if given.port and not given.web:
        raise InputError("--port is for the web viewer. Add --web.")
    if not 0 <= given.port < 2**16:
        raise InputError(f"--port must be from 1 to 65535, not {given.port}.")

    from gazelab.viewer import loop

    display: loop.OpenDisplay
    if given.web:
        from gazelab.viewer.web import Page

        display = partial(Page, port=given.port)
    else:
        from gazelab.viewer.window import Window, check_display

        display = partial(Window, shadows=not check_display())
    with (
        contextlib.closing(_scene(name, settings)) as scene,
        contextlib.suppress(KeyboardInterrupt),
    ):
        loop.play(scene, display)


def _scene(name: str, settings: Any) -> "Scene":
    if name == "eye":
        from gazelab.viewer.eye import EyeScene

        return EyeScene(settings)
    from gazelab.viewer.head import HeadScene

    return HeadScene(settings)
