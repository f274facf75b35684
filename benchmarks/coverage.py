"""How often a prediction's 95% intervals hold the exact value, and how far off the worst one is.

Run it with `python -m benchmarks.coverage [SEEDS]`.
"""

import itertools
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from mcplay.api.predicting import new_prediction
from mcplay.catalog import get_game
from mcplay.games.maps import map_files
from mcplay.learning.settings import ESTIMATORS
from mcplay.runs.prediction import Prediction

Case = tuple[str, dict[str, Any], str, dict[str, Any]]
"""A game, its options, a policy, and the options of `predict`."""

_MAPS = ("windy", "four-rooms")
_LAKE = ["SFFFFF", "FFHFFF", "FFFFHF", "HFFFFF", "FFFHFF", "FHFFFG"]

CASES: list[Case] = [
    ("blackjack", {}, "stick-20", {}),
    ("blackjack", {}, "stick-20", {"behavior": "random", "start": (13, 2, 1)}),
    ("FrozenLake8x8-v1", {}, "optimal", {"behavior_epsilon": 0.1}),
    ("FrozenLake-v1", {}, "optimal", {"behavior_epsilon": 0.1}),
    ("cliff-slippery", {}, "optimal", {"behavior_epsilon": 0.1}),
    ("cliff-slippery", {}, "optimal", {"behavior_epsilon": 0.2, "gamma": 0.9}),
    ("cliff", {}, "optimal", {"behavior_epsilon": 0.2, "gamma": 0.9, "exploring_starts": True}),
    ("one-state", {}, "always-left", {"behavior": "random"}),
    ("cliff-slippery", {}, "optimal", {"behavior_epsilon": 0.05}),
    ("cliff-slippery", {}, "optimal", {}),
    ("FrozenLake-v1", {}, "optimal", {}),
    (
        "FrozenLake-v1",
        {},
        "optimal",
        {"behavior_epsilon": 0.2, "gamma": 0.9, "exploring_starts": True},
    ),
    ("blackjack", {}, "stick-20", {"behavior": "random"}),
    ("FrozenLake8x8-v1", {}, "optimal", {}),
    ("cliff-slippery", {}, "optimal", {"behavior_epsilon": 0.03}),
    ("cliff", {}, "optimal", {"epsilon": 0.1, "behavior_epsilon": 0.2}),
    ("cliff", {}, "optimal", {"epsilon": 0.05}),
    ("cliff", {}, "optimal", {"epsilon": 0.02}),
    ("cliff", {}, "optimal", {"epsilon": 0.002}),
    ("blackjack-natural", {}, "dealer", {"behavior": "random", "exploring_starts": True}),
    ("FrozenLake8x8-v1", {}, "optimal", {"epsilon": 0.05}),
    ("FrozenLake-v1", {}, "random", {"gamma": 0.95}),
    ("FrozenLake-v1", {"desc": _LAKE}, "optimal", {"behavior_epsilon": 0.05, "gamma": 0.98}),
    ("FrozenLake-v1", {"is_slippery": False}, "optimal", {"epsilon": 0.3, "behavior": "random"}),
    ("cliff-slippery", {}, "optimal", {"behavior_epsilon": 0.02, "gamma": 0.99}),
    ("cliff-slippery", {}, "optimal", {"epsilon": 0.1, "max_steps": 60}),
    ("Taxi-v4", {}, "optimal", {"behavior_epsilon": 0.15}),
    ("Taxi-v4", {"is_rainy": True}, "optimal", {"epsilon": 0.2, "max_steps": 40}),
    ("one-state", {}, "always-left", {"behavior_epsilon": 0.1, "gamma": 0.95}),
    ("windy", {}, "optimal", {"epsilon": 0.1, "behavior_epsilon": 0.05}),
    ("four-rooms", {}, "optimal", {"behavior_epsilon": 0.1, "gamma": 0.97}),
]


@dataclass(frozen=True)
class Count:
    held: int = 0  # intervals that hold the truth
    given: int = 0
    estimates: int = 0
    worst: float = 0.0  # the most standard errors by which an estimate is off

    @classmethod
    def of(cls, estimate: Any, error: Any, exact: Any) -> "Count":
        estimate, error, exact = (np.array(each, float) for each in (estimate, error, exact))
        known = np.isfinite(estimate) & np.isfinite(exact)
        off = np.abs(estimate - exact) / (error + 1e-9 * (1 + np.abs(exact)))
        off = off[np.isfinite(off)]
        return cls((off <= 1.96).sum(), off.size, known.sum(), off.max(initial=0))

    def __add__(self, other: "Count") -> "Count":
        return Count(
            self.held + other.held,
            self.given + other.given,
            self.estimates + other.estimates,
            max(self.worst, other.worst),
        )

    def __str__(self) -> str:
        share = f"{self.held / self.given:.1%}" if self.given else "-"
        given = f"{self.given:>9,} ({self.given / max(self.estimates, 1):4.0%})"
        return f"{share:>7} of {given} {self.worst:3.1f}"


def predictions(case: Case, seeds: Iterable[int]) -> Iterator[Prediction]:
    """Each estimator that differs, by first and by every visit, with no episodes yet."""
    name, game_options, policy, options = case
    game = map_files.built_in(name, name) if name in _MAPS else get_game(name, **game_options)
    first = new_prediction(game, policy, **options)
    on_policy = (first.target == first.behavior).all()
    shared = {"gamma": first.gamma, "start": first.start, "max_steps": first.cap}
    shared["exploring_starts"] = first.exploring_starts
    for visits in ("first", "every"):
        like = Prediction(game, first.target, first.behavior, visits=visits, **shared)
        for estimator, seed in itertools.product(["weighted"] if on_policy else ESTIMATORS, seeds):
            chosen = {"estimator": estimator, "visits": visits, "seed": seed}
            prediction = Prediction(game, first.target, first.behavior, **chosen, **shared)
            prediction.share_exact_values(like)
            yield prediction


def measure(
    case: Case, seeds: Iterable[int], stages: Iterable[int]
) -> dict[tuple[str, str, int], Count]:
    """By what is estimated, estimator and number of episodes."""
    found: dict[tuple[str, str, int], Count] = defaultdict(Count)
    for p in predictions(case, seeds):
        for episodes in stages:
            p.play(episodes - p.episodes)
            found["start", p.estimator, episodes] += Count.of(p.estimate, p.standard_error, p.exact)
            for what, each in (("V", p.flat_v), ("Q", p.flat_q)):
                tally = Count.of(each.estimate, each.standard_error, each.exact)
                found[what, p.estimator, episodes] += tally
    return found


def _print_row(title: str, rows: list[tuple[str, Count]]) -> None:
    cells = [
        sum((count for name, count in rows if name == what), Count())
        for what in ("start", "V", "Q")
    ]
    print(f"{title[:48]:<48}", *cells, flush=True)


def main(cases: list[Case], seeds: range, stages: tuple[int, ...] = (30, 300, 3000, 30000)) -> None:
    print("For the start, V and Q: the intervals that hold the truth, of those given (and the")
    print("share given), and the most standard errors by which an estimate is off")
    groups = defaultdict(list)
    for case in cases:
        found = measure(case, seeds, stages)
        title = " ".join(map(str, [case[0], *case[3].values()]))
        _print_row(title, [(key[0], row) for key, row in found.items()])
        for (what, estimator, episodes), row in found.items():
            for group in (estimator, f"{episodes:>6} episodes", "~ all"):
                groups[group].append((what, row))
    for group, rows in sorted(groups.items()):
        _print_row(group.lstrip("~ "), rows)


def run(seeds: int = 10) -> None:
    main(CASES, range(3000, 3000 + seeds))


if __name__ == "__main__":
    run(*map(int, sys.argv[1:2]))
