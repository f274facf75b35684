"""Monte Carlo reinforcement learning, measured against the exact solution. See docs/api.md."""

import importlib
import sys
from typing import TYPE_CHECKING, Any

from mcplay.errors import McplayError

if TYPE_CHECKING:
    from mcplay.api.agent import Agent, load, train
    from mcplay.api.checking import Recorder, check
    from mcplay.api.experiments import compare
    from mcplay.api.figures import figure
    from mcplay.api.games import game
    from mcplay.api.measuring import learn_from, score, solve
    from mcplay.api.playing import make, play
    from mcplay.api.predicting import predict
    from mcplay.api.tables import export, grade, import_table
    from mcplay.errors import LearnerError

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
_HOMES = {
    "Agent": "agent",
    "LearnerError": "agent",
    "load": "agent",
    "train": "agent",
    "game": "games",
    "learn_from": "measuring",
    "predict": "predicting",
    "score": "measuring",
    "solve": "measuring",
    "make": "playing",
    "play": "playing",
    "Recorder": "checking",
    "check": "checking",
    "compare": "experiments",
    "figure": "figures",
    "export": "tables",
    "grade": "tables",
    "import_table": "tables",
}

if "gymnasium" in sys.modules:  # loading it just to register the games would take too long
    importlib.import_module("mcplay.envs")


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'mcplay' has no attribute {name!r}")
    if "IPython" in sys.modules:
        importlib.import_module("mcplay.api.display").register()
    return getattr(importlib.import_module(f"mcplay.api.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
