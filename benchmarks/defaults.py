"""How close the default settings come to the optimum, on course games that they were not tuned on.

python -m benchmarks.defaults [--seeds N] [GAME ...]
"""

import argparse
import math
import time
from statistics import median

import mcplay
from mcplay.catalog import get_game
from mcplay.learning.methods import METHODS
from tests.course_games import FIRST_UNTUNED_SEED, HARD, ORDINARY, course_game, shortfall, target

BUILT_IN = (
    *("blackjack", "blackjack-casino", "easy21", "cliff", "cliff-slippery", "windy", "four-rooms"),
    *("racetrack", "racetrack-wide", "FrozenLake-v1", "FrozenLake8x8-v1", "Taxi"),
)
KINDS = (*BUILT_IN, *ORDINARY, *HARD)


def check(kind: str, seeds: int) -> None:
    """Unless the game is built in, each seed draws a map of its own, for all methods."""
    runs: dict[str, list[tuple[float, float]]] = {method: [] for method in METHODS}
    for seed in range(FIRST_UNTUNED_SEED, FIRST_UNTUNED_SEED + seeds):
        game = get_game(kind if kind in BUILT_IN else course_game(kind, seed))
        for method in METHODS:
            began = time.process_time()
            agent = mcplay.train(game, method, seed=seed)
            seconds = time.process_time() - began
            runs[method].append((shortfall(mcplay.score(agent)), seconds))
    for method, results in runs.items():
        short, times = zip(*results, strict=True)
        finished = sum(map(math.isfinite, short))
        most = target(kind, method)
        missed = most is not None and median(short) > most + 1e-9
        print(
            f"  {kind:<28}{method:<18}{median(short):>8.1%}{100 * max(short):>9.3g}%"
            f"{finished:>7}/{seeds:<3}{max(times):>7.1f} s",
            " MISSED" if missed else "",
            flush=True,
        )


def run(seeds: int = 20, kinds: tuple[str, ...] = KINDS) -> None:
    mcplay.train("cliff", episodes=1)  # compiling is not part of a run
    print(f"  {'short of the optimum by':<46}{'median':>8}{'worst':>10}{'finish':>10}  longest")
    for kind in kinds:
        check(kind, seeds)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("games", nargs="*", metavar="GAME", help="; ".join(KINDS))
    arguments = parser.parse_args()
    if arguments.seeds < 1 or not set(arguments.games) <= set(KINDS):
        parser.error(f"give at least one seed, and games among: {'; '.join(KINDS)}")
    run(arguments.seeds, tuple(arguments.games) or KINDS)
