"""Each method, declared once. Other code asks a declaration what a method does, never its name."""

from dataclasses import dataclass
from enum import IntEnum


class Starts(IntEnum):
    """Where episodes begin. `kernels/training.py` acts on it."""

    OWN = 0  # where the game begins them
    EXPLORING = 1  # at any state and action, all equally likely
    FOCUSED = 2  # where one more episode is worth most


class Target(IntEnum):
    """What Q(S, A) is moved towards. `kernels/control.py` computes each."""

    RETURN = 0  # G
    WEIGHTED_RETURN = 1  # G, which counts for its importance-sampling weight
    NEXT_Q = 2  # R + γ·Q(S', A')
    BEST_Q = 3  # R + γ·max Q(S', ·)
    EXPECTED_Q = 4  # R + γ·Σ π(a|S')·Q(S', a)


class Timing(IntEnum):
    """When a step is learned from."""

    AFTER_EPISODE = 0
    AFTER_STEP = 1
    AFTER_NEXT_ACTION = 2


_OF_ALL = ("method", "textbook", "seed", "gamma", "score_gamma", "initial_q", "max_steps")
_OF_STEP_SIZE = ("recency", "alpha")
_OF_EXPLORING = ("epsilon", "epsilon_half_life", "epsilon_floor", "epsilon_decay")
_OF_RETURNS = ("visits", "cuts", "stretch")


@dataclass(frozen=True)
class Method:
    name: str
    summary: str
    section: str  # of Sutton & Barto, or "" if it is not there
    settings: tuple[str, ...]  # besides those that all methods have
    starts: Starts
    target: Target
    timing: Timing
    on_policy: bool  # Q is of the policy that is played, and not of the greedy one
    next_value: str = ""  # in words, what a one-step target takes from the next state
    opponent: str = ""  # what a match calls an opponent that learned this way

    @property
    def about(self) -> str:
        return f"{self.summary} (Sutton & Barto, {self.section})" if self.section else self.summary

    @property
    def one_step(self) -> bool:
        """Whether it learns during an episode, and not from the whole of it."""
        return self.timing != Timing.AFTER_EPISODE

    @property
    def weighs_returns(self) -> bool:
        return self.target == Target.WEIGHTED_RETURN

    @property
    def chooses_starts(self) -> bool:
        return self.starts != Starts.OWN

    @property
    def explores(self) -> bool:
        return self.has("epsilon")

    @property
    def values_its_exploring(self) -> bool:
        """Whether its Q allows for the random moves that are still to come."""
        return self.on_policy and self.explores

    def has(self, setting: str) -> bool:
        return setting in (*_OF_ALL, *_OF_STEP_SIZE, *self.settings)


ON_POLICY = Method(
    "on-policy",
    "ε-greedy Monte Carlo control",
    section="5.4",
    settings=(*_OF_EXPLORING, *_OF_RETURNS),
    starts=Starts.OWN,
    target=Target.RETURN,
    timing=Timing.AFTER_EPISODE,
    on_policy=True,
    opponent="epsilon-greedy",
)
EXPLORING_STARTS = Method(
    "exploring-starts",
    "Monte Carlo with exploring starts",
    section="5.3",
    settings=_OF_RETURNS,
    starts=Starts.EXPLORING,
    target=Target.RETURN,
    timing=Timing.AFTER_EPISODE,
    on_policy=True,
    opponent="greedy",
)
OFF_POLICY = Method(
    "off-policy",
    "weighted importance sampling",
    section="5.7",
    settings=(*_OF_EXPLORING, *_OF_RETURNS),
    starts=Starts.OWN,
    target=Target.WEIGHTED_RETURN,
    timing=Timing.AFTER_EPISODE,
    on_policy=False,
    opponent="off-policy",
)
FOCUSED = Method(
    "focused",
    "exploring starts where one more episode is worth most",
    section="",
    settings=(*_OF_RETURNS, "even_share"),
    starts=Starts.FOCUSED,
    target=Target.RETURN,
    timing=Timing.AFTER_EPISODE,
    on_policy=True,
)
SARSA = Method(
    "sarsa",
    "on-policy one-step TD, a baseline",
    section="6.4",
    settings=_OF_EXPLORING,
    starts=Starts.OWN,
    target=Target.NEXT_Q,
    timing=Timing.AFTER_NEXT_ACTION,
    on_policy=True,
    next_value="Q of the next action",
)
Q_LEARNING = Method(
    "q-learning",
    "off-policy one-step TD, a baseline",
    section="6.5",
    settings=_OF_EXPLORING,
    starts=Starts.OWN,
    target=Target.BEST_Q,
    timing=Timing.AFTER_STEP,
    on_policy=False,
    next_value="best Q",
)
EXPECTED_SARSA = Method(
    "expected-sarsa",
    "Sarsa with the mean over next actions, a baseline",
    section="6.6",
    settings=_OF_EXPLORING,
    starts=Starts.OWN,
    target=Target.EXPECTED_Q,
    timing=Timing.AFTER_STEP,
    on_policy=True,
    next_value="the ε-greedy mean of Q",
)

METHODS = {
    method.name: method
    for method in (
        ON_POLICY,
        EXPLORING_STARTS,
        OFF_POLICY,
        FOCUSED,
        SARSA,
        Q_LEARNING,
        EXPECTED_SARSA,
    )
}

OF_CHAPTER_5 = tuple(method for method in METHODS.values() if method.section.startswith("5."))

# Who races unless a person says otherwise: on a game of short episodes, and on one that can loop.
SHORT_RACE = (*OF_CHAPTER_5, FOCUSED)
LONG_RACE = (ON_POLICY, OFF_POLICY, Q_LEARNING)


def methods_with(setting: str) -> list[str]:
    return [name for name, method in METHODS.items() if method.has(setting)]
