"""Games of the kinds that courses set, each drawn from a seed, for testing the defaults on."""

import itertools
import math
from functools import partial

import numpy as np
from gymnasium.spaces import Discrete

from mcplay.games.grid import GridMap, Rewards
from mcplay.mdp.outcomes import END, OutcomeTable, ways_to
from tests.environments import Tabular

FIRST_UNTUNED_SEED = 2000  # the defaults were tuned on maps and seeds below 200

STEP_COST = Rewards()
GOAL_REWARD = Rewards(step=0, goal=1, hole=0)
COST_AND_PRIZE = Rewards(step=-0.04, goal=10)


class TableEnvironment(Tabular):
    """An outcome table as a student would hand it in: `P`, `reset` and `step`."""

    def __init__(self, table):
        self.observation_space = Discrete(table.n_states + 1)  # the last is the end
        self.action_space = Discrete(table.n_actions)
        self.initial_state_distrib = np.append(table.start, 0)
        self.P = {s: {a: [] for a in range(table.n_actions)} for s in range(table.n_states)}
        columns = table.pair, table.chance, table.next, table.reward
        for pair, chance, there, reward in zip(*(c.tolist() for c in columns), strict=True):
            s, a = divmod(pair, table.n_actions)
            self.P[s][a].append((chance, there % (table.n_states + 1), reward, there == END))
        self._starts = np.flatnonzero(table.start).tolist()

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.state = self._starts[self.np_random.integers(len(self._starts))]
        return self.state, {}


def _rows(tiles):
    return tuple("".join(row) for row in tiles)


def _can_end(table):
    """Whether an episode can be ended from every state."""
    return (ways_to(table, np.ones(len(table.pair), bool), [END]) >= 0).all()


def windy(rng, rewards=STEP_COST):
    """Like Example 6.5, with the wind, the start and the goal moved."""
    while True:
        tiles = np.full((7, 10), ".")
        tiles[rng.integers(2, 6), 0], tiles[rng.integers(2, 5), rng.integers(6, 8)] = "S", "G"
        wind = (0, 0, *rng.integers(0, 2, 2), 1, *rng.integers(1, 3, 3), 1, 0)
        table = GridMap(_rows(tiles), 0, tuple(map(int, wind)), rewards).table()
        if _can_end(table):
            return table


def four_rooms(rng, rewards=STEP_COST):
    tiles = np.full((11, 11), ".")
    tiles[5, :] = tiles[:, 5] = "#"
    for beyond in (0, 6):
        tiles[5, beyond + rng.integers(5)] = tiles[beyond + rng.integers(5), 5] = "."
    tiles[0, 0], tiles[-1, -1] = "S", "G"
    return GridMap(_rows(tiles), 0.2, (), rewards).table()


def maze(rng, rewards=STEP_COST, size=15):
    """Dug depth first, which gives one long, winding way from corner to corner."""
    tiles = np.full((size, size), "#")
    tiles[0, 0], trail = "S", [(0, 0)]
    while trail:
        row, column = trail[-1]
        ahead = [(row - 2, column), (row + 2, column), (row, column - 2), (row, column + 2)]
        ahead = [at for at in ahead if min(at) >= 0 and max(at) < size and tiles[at] == "#"]
        if ahead:
            there = ahead[rng.integers(len(ahead))]
            tiles[there] = tiles[(row + there[0]) // 2, (column + there[1]) // 2] = "."
            trail.append(there)
        else:
            trail.pop()
    tiles[-1, -1] = "G"
    return GridMap(_rows(tiles), 0, (), rewards).table()


def open_grid(rng, rewards=STEP_COST):
    tiles = np.full((20, 20), ".")
    tiles[tuple(rng.integers(0, 3, 2))], tiles[tuple(rng.integers(17, 20, 2))] = "S", "G"
    return GridMap(_rows(tiles), 0, (), rewards).table()


def field(rng, danger="C", share=0.2, slip=0.1, rewards=STEP_COST, height=8):
    """20 wide, to be crossed from end to end between cliffs or holes."""
    while True:
        tiles = np.where(rng.random((height, 20)) < share, danger, ".")
        tiles[rng.integers(height), 0], tiles[rng.integers(height), -1] = "S", "G"
        walled = _rows(np.where(tiles == danger, "#", tiles))
        if _can_end(GridMap(walled).table()):
            return GridMap(_rows(tiles), slip, (), rewards).table()


def racetrack(rng, height=32, width=17):
    """Exercise 5.12: up from the start line, and round a bend to the finish line on the right."""
    tiles = np.full((height, width), "#")
    lane, finish = width // 2 + rng.integers(0, 3), rng.integers(6, 10)
    for row in range(height):
        left = max(3 - row, 0) + row * rng.integers(3, 5) // height
        right = width if row < finish else lane + max(finish + 2 - row, 0)
        tiles[row, left:right] = "."
    tiles[-1, tiles[-1] == "."], tiles[:finish, -1] = "S", "G"
    starts = [(height - 1, int(column), 0, 0) for column in np.flatnonzero(tiles[-1] == "S")]
    rows = _rows(tiles)

    def drive(chance, row, column, up, right):
        n = max(up, right)
        for k in range(1, n + 1):
            r, c = row - int(up * k / n + 0.5), column + int(right * k / n + 0.5)
            if r < 0 or c >= width or rows[r][c] == "#":
                return [(chance / len(starts), start, -1) for start in starts]
            if rows[r][c] == "G":
                return [(chance, None, -1)]
        return [(chance, (row - up, column + right, up, right), -1)]

    def outcomes(car, action):
        changed = min(max(car[2] + action // 3 - 1, 0), 4), min(max(car[3] + action % 3 - 1, 0), 4)
        return drive(0.9, *car[:2], *(changed if any(changed) else car[2:])) + drive(0.1, *car)

    numbers = itertools.count()
    chances = dict.fromkeys(starts, 1 / len(starts))
    return OutcomeTable.explore(chances, 9, outcomes, lambda car: next(numbers))


def gambler(rng, heads=0.55, capital=10, least=1):
    """Example 4.3, with stakes from `least`. A stake that is too high is the highest allowed.

    The stakes are shuffled: staking 1 is best, and a table that has learned nothing plays action 0.
    """
    stakes = rng.permutation(np.arange(least, 51)).tolist()

    def outcomes(capital, action):
        stake = min(stakes[action], capital, 100 - capital)
        won, lost = capital + stake, capital - stake
        return [(heads, None if won == 100 else won, won == 100), (1 - heads, lost or None, 0)]

    return OutcomeTable.explore({capital: 1}, len(stakes), outcomes, lambda capital: capital - 1)


ORDINARY = {
    "windy grid": windy,
    "four rooms": four_rooms,
    "maze": maze,
    "open grid": open_grid,
    "cliff field": field,
    "right turn": racetrack,
    "wide right turn": partial(racetrack, height=30, width=32),
    "windy grid, goal reward": partial(windy, rewards=GOAL_REWARD),
    "four rooms, goal reward": partial(four_rooms, rewards=GOAL_REWARD),
    "maze, goal reward": partial(maze, rewards=GOAL_REWARD),
    "open grid, goal reward": partial(open_grid, rewards=GOAL_REWARD),
    "four rooms, cost and prize": partial(four_rooms, rewards=COST_AND_PRIZE),
    "maze, cost and prize": partial(maze, rewards=COST_AND_PRIZE),
}
HARD = {
    "large maze": partial(maze, size=21),
    "large maze, goal reward": partial(maze, size=21, rewards=GOAL_REWARD),
    "large cliff field": partial(field, height=15),
    "hole field": partial(field, danger="H", share=0.1),
    "hole field, goal reward": partial(field, danger="H", share=0.1, rewards=GOAL_REWARD),
    "still holes, goal reward": partial(
        field, danger="H", slip=0, rewards=Rewards(step=0, goal=1, hole=-1)
    ),
    "gambler": gambler,
    "gambler, long odds": partial(gambler, heads=0.4, capital=37, least=0),
}


def course_table(kind, seed):
    return (ORDINARY | HARD)[kind](np.random.default_rng(seed))


def course_game(kind, seed):
    return TableEnvironment(course_table(kind, seed))


def shortfall(score):
    """The regret as a share of the optimum; infinite for a policy that may never finish."""
    return score.regret / abs(score.optimal_value) if score.finishes else math.inf


def mostly(trial, seeds):
    """Whether `trial(seed)` holds for over half of the seeds, and so for the median run.

    It tries no more of them than it must.
    """
    passes = (seed for seed in seeds if trial(seed))
    needed = len(seeds) // 2 + 1
    return len(list(itertools.islice(passes, needed))) == needed


def target(kind, method):
    """The most that a default run's median may fall short by, or None if nothing is promised."""
    if kind in HARD or kind in ("blackjack", "blackjack-casino", "easy21"):
        return None  # on cards, tests/learning/test_targets.py holds the regret itself
    lake = kind.startswith("FrozenLake")
    if method in ("exploring-starts", "focused"):
        # Under the time limit of the large lake, the best policy at γ = 0.99 is itself 5.5% short.
        return {"FrozenLake-v1": 0.006, "FrozenLake8x8-v1": None}.get(kind, 0.05)
    if method == "q-learning":
        return None if lake else 0.005
    if method in ("sarsa", "expected-sarsa"):
        return 0.2
    if kind == "cliff field":
        return None
    if method == "on-policy":
        return 4 / 13 if kind == "cliff" else 0.2  # the path along the top takes 17 steps
    if lake or kind == "cliff-slippery":
        return None
    return 0.05 if "racetrack" in kind or "turn" in kind else 0.1
