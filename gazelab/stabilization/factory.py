"""Controllers by name."""

import importlib
import inspect
import sys

from gazelab.errors import InputError
from gazelab.stabilization.controller import Controller
from gazelab.stabilization.head import Head
from gazelab.stabilization.settings import ControllerSettings

CONTROLLERS = {
    "none": "gazelab.stabilization.controller:HoldStill",
    "pd": "gazelab.stabilization.cerebellar.reflexes:Pd",
    "jacobian": "gazelab.stabilization.baselines.jacobian:Jacobian",
    "jacobian_lead": "gazelab.stabilization.baselines.jacobian:JacobianLead",
    "rls": "gazelab.stabilization.baselines.rls:Rls",
    "cerebellar": "gazelab.stabilization.cerebellar.controller:Cerebellar",
    "predictive": "gazelab.stabilization.predictive.controller:Predictive",
    "calibration": "gazelab.stabilization.calibration.controller:Calibration",
}


def make_controller(
    name: str, head: Head, settings: ControllerSettings | None = None
) -> Controller:
    """Build a controller for a head.

    Args:
        name: A built-in controller, such as "predictive" or "cerebellar", or your own subclass of
            `Controller` as "module:Class".
        head: The description of the head that it drives.
        settings: Its reflexes, lesion and gains. By default, every reflex with the tuned gains.
    """
    return controller_class(name)(head, settings)


def controller_class(name: str) -> type[Controller]:
    """The class that a name of `make_controller` stands for."""
    module_name, _, class_name = CONTROLLERS.get(name, name).partition(":")
    if not module_name or module_name.startswith(".") or not class_name:
        raise InputError(
            f"Unknown controller {name!r}. Use one of {', '.join(CONTROLLERS)}, or module:Class."
        )
    if name not in CONTROLLERS and "" not in sys.path:
        sys.path.append("")  # An installed command does not search the working directory.
    try:
        module = importlib.import_module(module_name)
    except (ImportError, SyntaxError) as error:
        raise InputError(
            f"Cannot import the controller's module {module_name!r}: {error}. "
            "It must be valid Python, in the working directory or on PYTHONPATH."
        ) from error
    kind = getattr(module, class_name, None)
    if not (inspect.isclass(kind) and issubclass(kind, Controller)):
        raise InputError(
            f"{module_name} has no controller named {class_name}. Define it as a subclass of "
            "gazelab.Controller."
        )
    return kind
