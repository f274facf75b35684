"""Compiling the core in another process, which unlike a thread can be stopped at any moment."""

import subprocess
import sys


def start(kernel: str) -> subprocess.Popen[bytes]:
    """Begin compiling `kernel` into numba's cache."""
    quiet = subprocess.DEVNULL
    command = [sys.executable, "-P", "-m", __name__, kernel]
    return subprocess.Popen(command, stdin=quiet, stdout=quiet, stderr=quiet)


def _compile(kernel: str) -> None:
    from mcplay.games import policy
    from mcplay.games.catalog import get_game
    from mcplay.learning.settings import Settings
    from mcplay.training import given_episodes
    from mcplay.training.prediction import Prediction
    from mcplay.training.run import Run

    game = get_game("one-state")
    episodes, random = [[(0, 1, 0.0, 0.5)]], policy.uniform(game)
    if kernel == "train":
        Run.new(game).prepare()
    elif kernel == "predict":
        Prediction(game, random).prepare()
    elif kernel == "learn_given":
        given_episodes.learn_from(game, episodes, Settings())
    else:
        given_episodes.evaluate_from(game, episodes, Settings(), random, "weighted")


if __name__ == "__main__":
    _compile(sys.argv[1])
