"""Figures for slides. Here are only their names and sizes, so that help loads at once.

`data` and `book_data` find the numbers, and `result` holds them. The rest draw, with matplotlib.
"""

from typing import NamedTuple

from mcplay.errors import unknown


class Computed(NamedTuple):
    """A figure that is made from runs of its own."""

    about: str
    episodes: int
    seeds: int | None = None  # None for a figure of a single run


COMPUTED = {
    "5.1": Computed("The values of stick-20, early and late in a run", 500_000),
    "5.2": Computed("The policy and values that exploring starts learn", 50_000_000),
    "5.3": Computed("The error of ordinary and of weighted importance sampling", 10_000, 100),
    "5.4": Computed("Ordinary importance sampling with infinite variance", 10_000_000, 10),
    "6.2": Computed("TD(0) against constant-α Monte Carlo, on the random walk", 100, 100),
    "cliff": Computed(
        "Paths and training rewards of Monte Carlo, Sarsa and Q-learning", 50_000, 20
    ),
    "agents": Computed("The greedy, ε-greedy and off-policy agents", 1_000_000, 30),
}

OF_A_SAVE = {
    "policy": "Its greedy policy, with the choices that are not optimal",
    "values": "Its values, beside the exact ones",
    "trajectories": "The episodes that its greedy policy plays",
    "curve": "Its learning curve",
}


def known_name(given: object) -> str:
    name = str(given).strip().lower()
    if name not in COMPUTED and name not in OF_A_SAVE:
        raise unknown("figure", given, [*COMPUTED, *OF_A_SAVE])
    return name
