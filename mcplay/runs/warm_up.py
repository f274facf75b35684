"""Compiling the core in another process, which unlike a thread can be stopped at any moment."""

import sys
import time
from collections.abc import Callable, Sequence

from mcplay.jobs import start_python
from mcplay.runs.simulation import Simulation


def prepare(simulations: Sequence[Simulation], compiling: Callable[[], bool]) -> bool:
    """Load the core, compiling it first if need be, and say whether that was seen through.

    `compiling()` is called often during a compile, and says whether to go on.
    """
    awaited = {simulation.awaits_compiling() for simulation in simulations}
    if kernels := sorted(filter(None, awaited)):
        with start_python(__name__, *kernels) as compiler:
            while compiler.poll() is None:
                if not compiling():
                    compiler.kill()
                    return False
                time.sleep(0.01)
    for simulation in simulations:
        simulation.prepare()
    return True


def main() -> None:
    """In the other process: compile the kernels that are named into numba's cache."""
    from mcplay.catalog import get_game
    from mcplay.learning.settings import Settings
    from mcplay.mdp import policy
    from mcplay.runs.learn_from import control_from, prediction_from
    from mcplay.runs.prediction import Prediction
    from mcplay.runs.run import Run

    game = get_game("one-state")
    episodes, random = [[(0, 1, 0.0, 0.5)]], policy.uniform(game)
    a_use_of: dict[str, Callable[[], object]] = {
        "train": lambda: Run.new(game).prepare(),
        "train_focused": lambda: Run.new(game, method="focused").prepare(),
        "train_step_by_step": lambda: Run.new(game, method="sarsa").prepare(),
        "predict": lambda: Prediction(game, random).prepare(),
        "learn_given": lambda: control_from(game, episodes, Settings()),
        "evaluate_given": lambda: prediction_from(game, episodes, Settings(), random, "weighted"),
    }
    for kernel in sys.argv[1:]:
        a_use_of[kernel]()
