"""Monte Carlo reinforcement learning, measured against the exact solution.

See docs/reference/python.md.
"""

import importlib
import sys
from typing import TYPE_CHECKING, Any

from mcplay.errors import LearnerError, McplayError

if TYPE_CHECKING:
    from mcplay.api.agent import Agent, export, import_table, load, train
    from mcplay.api.checking import check
    from mcplay.api.experiments import compare
    from mcplay.api.figures import figure
    from mcplay.api.playing import game, learn_from, make, play
    from mcplay.api.predicting import predict
    from mcplay.api.scoring import grade, score, solve
    from mcplay.checking.recorder import Recorder

__all__ = [
    "Agent",
    "LearnerError",
    "McplayError",
    "Recorder",
    "check",
    "compare",
    "export",
    "figure",
    "game",
    "grade",
    "import_table",
    "learn_from",
    "load",
    "make",
    "play",
    "predict",
    "score",
    "solve",
    "train",
]

# Imported on first use, so that `mcplay --help` and the home screen do not wait for NumPy.
_MODULES = {
    "api.agent": ("Agent", "export", "import_table", "load", "train"),
    "api.checking": ("check",),
    "api.experiments": ("compare",),
    "api.figures": ("figure",),
    "api.playing": ("game", "learn_from", "make", "play"),
    "api.predicting": ("predict",),
    "api.scoring": ("grade", "score", "solve"),
    "checking.recorder": ("Recorder",),
}
_HOMES = {name: module for module, names in _MODULES.items() for name in names}

if "gymnasium" in sys.modules:  # loading it just to register the games would take too long
    importlib.import_module("mcplay.envs")


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'mcplay' has no attribute {name!r}")
    if "IPython" in sys.modules:
        importlib.import_module("mcplay.api.display").register()
    return getattr(importlib.import_module(f"mcplay.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
