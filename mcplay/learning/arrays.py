"""The bundles of arrays that the compiled core works on. Making them does not load numba."""

from typing import NamedTuple

import numpy as np

from mcplay.learning.settings import CHOOSES_STARTS, EXPLORES, ONE_STEP, Settings

UNDECIDED = -1
"""In `Learner.greedy`: all of the observation's actions have the same value."""

ANY_ACTION = -1
"""As an episode's first action: leave it to the policy."""

# What `totals` counts. Floats count exactly up to 2**53, far past the limit on episodes.
EPISODES, STEPS, CUT, REWARD = range(4)

# The columns of a trace, which has a row for each step of an episode.
TARGET, WEIGHT, WEIGHT_SUM, BEFORE, AFTER, GREEDY = range(6)
NO_TRACE = np.zeros((0, 6))

# The columns of a tally: sums over episodes of x (weighted returns) and w (their weights).
X, W, XX, XW, WW, OPEN_X, OPEN_W, SCALE, SAMPLES = range(9)

PLAN_LENGTH = 1024


class Dice(NamedTuple):
    """The outcome table as alias tables. Row `state * actions + action`; the last is the start."""

    first: np.ndarray  # (rows + 1,) where a row's outcomes begin
    keep: np.ndarray  # (outcomes,) out of 2**32: the chance to keep the outcome that was drawn
    alias: np.ndarray  # (outcomes,) the outcome to take otherwise
    next: np.ndarray  # (outcomes,) state, or END
    seen: np.ndarray  # (outcomes,) observation, or END
    reward: np.ndarray  # (outcomes,)
    observed: np.ndarray  # (states,)
    entries: np.ndarray  # (live observations,) the states that an exploring start chooses from


class Episode(NamedTuple):
    """Room for S₀, A₀, R₁, S₁, … with `reward[t]` for R_{t+1}."""

    observation: np.ndarray  # one longer than the episode: END, or where it was cut
    action: np.ndarray
    reward: np.ndarray
    chance: np.ndarray  # b(A_t | S_t), as it was when the action was taken

    @classmethod
    def empty(cls, steps: int) -> "Episode":
        return cls(
            np.zeros(steps + 1, np.int32), np.zeros(steps, np.uint32), *np.zeros((2, steps))
        )


class Policy(NamedTuple):
    """The given `chances` (observations, actions) if there are any, else ε-greedy."""

    chances: np.ndarray
    greedy: np.ndarray
    epsilon: float


class Learner(NamedTuple):
    """What an agent knows. All but `greedy` are (observations, actions)."""

    q: np.ndarray
    counts: np.ndarray  # n: the returns averaged so far
    weights: np.ndarray  # C: their total weight
    variance: np.ndarray  # of those returns
    share: np.ndarray  # the sum of their squared shares in q, which is 1/n for a plain average
    greedy: np.ndarray  # (observations,) follows from q
    first_visit: np.ndarray  # scratch

    @classmethod
    def knowing(cls, q: np.ndarray) -> "Learner":
        undecided = q.min(axis=1) == q.max(axis=1)
        return cls(
            np.array(q, np.float64, order="C"),
            np.zeros(q.shape, np.int64),
            *np.zeros((3, *q.shape)),
            np.where(undecided, UNDECIDED, q.argmax(axis=1)).astype(np.int32),
            np.zeros(q.shape, np.int32),
        )


class Focus(NamedTuple):
    """What the focused method knows besides Q."""

    met: np.ndarray  # (observations,) visits in episodes that began at the game's own start
    plan: np.ndarray  # (PLAN_LENGTH,) the pairs to start from next
    worth: np.ndarray  # (live observations, actions) scratch

    @classmethod
    def empty(cls, n_observations: int, n_live: int, n_actions: int) -> "Focus":
        met, plan = np.zeros(n_observations, np.int64), np.zeros(PLAN_LENGTH, np.int64)
        return cls(met, plan, np.zeros((n_live, n_actions)))


class Rule(NamedTuple):
    """`Settings` as the compiled code takes them."""

    chooses_starts: bool
    focused: bool
    off_policy: bool
    one_step: bool
    every_visit: bool
    close_cuts: bool
    gamma: float
    epsilon: float
    epsilon_half_life: float
    epsilon_floor: float
    recency: float
    alpha: float

    @classmethod
    def of(cls, settings: Settings) -> "Rule":
        method = settings.method
        explores = method in EXPLORES
        return cls(
            chooses_starts=method in CHOOSES_STARTS,
            focused=method == "focused",
            off_policy=method in ("off-policy", "q-learning"),
            one_step=method in ONE_STEP,
            every_visit=settings.visits == "every",
            close_cuts=settings.cuts == "estimate",
            gamma=settings.gamma,
            epsilon=settings.epsilon * explores,
            epsilon_half_life=float(settings.epsilon_half_life * explores),
            epsilon_floor=settings.epsilon_floor,
            recency=settings.recency,
            alpha=settings.alpha,
        )


class Estimator(NamedTuple):
    """One of the five estimators of a target policy's values; see `kernels.evaluate`."""

    target: np.ndarray  # (observations, actions) π
    gamma: float
    stop: float
    weighted: bool
    every_visit: bool

    @classmethod
    def named(cls, name: str, target: np.ndarray, gamma: float, visits: str) -> "Estimator":
        stop = 1 - gamma if name.startswith("discount-aware") else float(name == "per-decision")
        return cls(target, gamma, stop, name.endswith("weighted"), visits == "every")


class Tallies(NamedTuple):
    """What prediction has seen: a row of sums (X, W, …) for each thing that it estimates."""

    v: np.ndarray  # (observations + 1, 9); the last row is for the start of an episode
    q: np.ndarray  # (observations * actions, 9)
    first_v: np.ndarray  # scratch
    first_q: np.ndarray  # scratch

    @classmethod
    def empty(cls, n_observations: int, n_actions: int) -> "Tallies":
        sizes = (n_observations + 1, n_observations * n_actions)
        return cls(*(np.zeros((n, 9)) for n in sizes), *(np.zeros(n, np.int32) for n in sizes))


def generator(seed: int) -> np.ndarray:
    """The whole state of the core's random generator."""
    return np.random.SeedSequence(seed).generate_state(1, np.uint64)
