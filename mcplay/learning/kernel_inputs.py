"""The bundles of arrays that the compiled core works on. Making them does not load numba."""

from functools import lru_cache, reduce
from typing import NamedTuple

import numpy as np

from mcplay.learning.settings import DECAYS, Settings

ANY_ACTION = -1
"""As an episode's first action: leave it to the policy."""

LUCK = 2**32
"""An action is chosen by a whole number below this."""

# What `totals` counts. Floats count exactly up to 2**53, far past the limit on episodes.
# DISCOUNTED sums the episodes' returns at the learner's own γ.
EPISODES, STEPS, CUT, REWARD, DISCOUNTED = range(5)
TOTALS = 5

HARMONIC, LINEAR, EXPONENTIAL, PER_STATE = range(len(DECAYS))

PAIR = np.dtype(
    [
        ("q", "f8"),
        ("n", "i8"),  # how many returns it averages
        ("C", "f8"),  # their total weight
        ("variance", "f8"),  # their variance
        ("share", "f8"),  # the sum of their squared shares in q: 1/n for a plain average
        ("first_visit", "i8"),  # scratch, for the episode in hand
    ]
)
"""What an agent knows about one observation and action."""

OUTCOME = np.dtype(
    [
        ("keep", "u4"),  # out of 2**32: the chance to keep this outcome when it is drawn
        ("alias", "u4"),  # the outcome to take otherwise
        ("next", "i4"),  # state, or END
        ("seen", "i4"),  # observation, or END
        ("reward", "f8"),
    ]
)
"""All that a step reads of an outcome, side by side, so that one fetch from memory brings it."""

TRACE = np.dtype([(name, "f8") for name in ("G", "W", "C", "before", "after", "greedy")])
"""What the learner did with one step. For one-step methods G is the TD target."""

LOGGED = np.dtype([("return", "f8"), ("length", "i8"), ("discounted", "f8")])
"""What a run's log keeps of one episode."""

NO_TRACE, NO_LOG = np.zeros(0, TRACE), np.zeros(0, LOGGED)


class AliasTable(NamedTuple):
    """The outcome table as alias tables. Row `state * actions + action`; the last is the start."""

    first: np.ndarray  # (rows + 1,) where a row's outcomes begin
    outcomes: np.ndarray  # (outcomes,) of OUTCOME
    n_actions: int
    certain: bool  # whether no action has more than one outcome
    observed: np.ndarray  # (states,)
    entries: np.ndarray  # (live observations,) the states that an exploring start chooses from
    # The legal actions, by observation. Both are empty if every action always is legal.
    n_choices: np.ndarray  # (observations,)
    choices: np.ndarray  # (observations, actions) the legal ones first


class EpisodeBuffer(NamedTuple):
    """Room for S₀, A₀, R₁, S₁, … with `reward[t]` for R_{t+1}."""

    observation: np.ndarray  # one longer than the episode: END, or where it was cut
    action: np.ndarray
    reward: np.ndarray
    chance: np.ndarray  # b(A_t | S_t), as it was when the action was taken

    @classmethod
    def empty(cls, steps: int) -> "EpisodeBuffer":
        return cls(np.zeros(steps + 1, np.int32), np.zeros(steps, np.uint32), *np.zeros((2, steps)))


class Policy(NamedTuple):
    """A given policy, as prediction plays it."""

    chances: np.ndarray  # (observations, actions)
    bounds: np.ndarray  # (observations, actions - 1) the luck at which each next action begins

    @classmethod
    def given(cls, chances: np.ndarray) -> "Policy":
        running = chances.cumsum(axis=1)
        bounds = np.round(LUCK * running[:, :-1] / running[:, -1:]).astype(np.int64)
        return cls(chances, bounds)


class ActionValues(NamedTuple):
    """What an agent knows. An illegal action's q is -inf, so it is never the greedy one."""

    pairs: np.ndarray  # (observations, actions) of PAIR
    greedy: np.ndarray  # (observations,) the best action by q; below 0 if undecided
    rival: np.ndarray  # (observations,) at least the highest q of the actions but the greedy one

    @classmethod
    def knowing(cls, q: np.ndarray, legal: np.ndarray) -> "ActionValues":
        pairs = np.zeros(q.shape, PAIR)
        pairs["q"] = np.where(legal, q, -np.inf)
        return cls(pairs, greedy_in(q, legal), np.full(len(q), np.inf))


def greedy_in(q: np.ndarray, legal: np.ndarray) -> np.ndarray:
    """`ActionValues.greedy` for these values."""
    masked = np.where(legal, q, -np.inf)
    # Column by column, as NumPy is slow along short rows.
    lowest, highest = reduce(np.minimum, np.where(legal, q, np.inf).T), reduce(np.maximum, masked.T)
    best = masked.argmax(axis=1).astype(np.int32)
    return np.where(lowest == highest, ~best, best)


def greedy_actions(greedy: np.ndarray) -> np.ndarray:
    """The actions that `ActionValues.greedy` stands for.

    Where all legal actions have the same value it holds ~a, which is -a - 1, for the lowest.
    """
    return np.maximum(greedy, ~greedy)


class Focus(NamedTuple):
    """What the focused method knows besides Q."""

    met: np.ndarray  # (observations,) visits in episodes that began at the game's own start
    plan: np.ndarray  # (a power of two, 2) the states and actions to start from next
    worth: np.ndarray  # (live observations, actions) scratch

    @classmethod
    def empty(cls, n_observations: int, n_live: int, n_actions: int) -> "Focus":
        # Planning takes time in proportion to the pairs, so a plan has at least as many starts.
        plan = np.zeros((max(1 << (n_live * n_actions).bit_length(), 256), 2), np.int64)
        return cls(np.zeros(n_observations, np.int64), plan, np.zeros((n_live, n_actions)))


class KernelSettings(NamedTuple):
    """`Settings` as the compiled code takes them."""

    starts: int  # a `Starts`
    target: int  # a `Target`
    timing: int  # a `Timing`
    every_visit: bool
    close_cuts: bool
    stretch: int
    gamma: float
    epsilon: float
    epsilon_half_life: float
    epsilon_floor: float
    epsilon_decay: int
    recency: float
    alpha: float
    even_share: float

    @classmethod
    @lru_cache(maxsize=64)  # a run asks at every checkpoint
    def of(cls, settings: Settings) -> "KernelSettings":
        method = settings.how
        falls = method.explores and settings.epsilon_half_life > 0
        return cls(
            starts=int(method.starts),
            target=int(method.target),
            timing=int(method.timing),
            every_visit=settings.visits == "every",
            close_cuts=settings.cuts == "estimate",
            stretch=settings.stretch,
            gamma=settings.gamma,
            epsilon=settings.epsilon if method.explores else 0.0,
            epsilon_half_life=float(settings.epsilon_half_life if falls else 0),
            epsilon_floor=settings.epsilon_floor,
            epsilon_decay=DECAYS.index(settings.epsilon_decay) if falls else HARMONIC,
            recency=settings.recency,
            alpha=settings.alpha,
            even_share=settings.even_share,
        )


def epsilon_at(rule: KernelSettings, n: float) -> float:
    """ε after n episodes, or with a decay for each state, after n visits to it.

    It depends on no planned total, so a run can go on for ever.
    """
    if rule.epsilon_half_life == 0:
        return rule.epsilon
    if rule.epsilon_decay == LINEAR:
        left = max(1 - n / (2 * rule.epsilon_half_life), 0.0)
    elif rule.epsilon_decay == EXPONENTIAL:
        left = 0.5 ** (n / rule.epsilon_half_life)
    else:
        left = rule.epsilon_half_life / (rule.epsilon_half_life + n)
    return rule.epsilon_floor + (rule.epsilon - rule.epsilon_floor) * left


def generator(seed: int) -> np.ndarray:
    """The whole state of the core's random generator: its place, and a key for the starts."""
    return np.random.SeedSequence(seed).generate_state(2, np.uint64)
