"""The figures' names and sizes, apart from their code so that help loads at once."""

from typing import NamedTuple


class Named(NamedTuple):
    about: str
    episodes: int
    seeds: int | None = None  # None for a figure of a single run


COMPUTED = {
    "5.1": Named("the values of stick-20 after 10,000 and 500,000 episodes", 500_000),
    "5.2": Named("the policy and values that exploring starts learn", 50_000_000),
    "5.3": Named("the error of ordinary and of weighted importance sampling", 10_000, 100),
    "5.4": Named("ordinary importance sampling with infinite variance", 10_000_000, 10),
    "6.2": Named("TD(0) against constant-α Monte Carlo, on the random walk", 100, 100),
    "cliff": Named("paths and training rewards of Monte Carlo, Sarsa and Q-learning", 50_000, 20),
    "agents": Named("the greedy, ε-greedy and off-policy agents, also as a table", 1_000_000, 30),
}
OF_A_SAVE = {
    "policy": "its greedy policy, with the choices that are not optimal",
    "values": "its values, beside the exact ones",
    "trajectories": "the episodes that its greedy policy plays",
    "curve": "its learning curve",
}
