"""The ways in which Monte Carlo code differs. Rules choose among them, and replay.py follows."""

from enum import IntEnum, auto
from typing import NamedTuple


class Return(IntEnum):
    """What is taken as the return from step t."""

    RIGHT = auto()  # backwards, G = R + γG
    UNDISCOUNTED = auto()  # G = R + G
    DISCOUNTED_EARLY = auto()  # G = γ(R + G)
    DISCOUNTED_ONCE = auto()  # G += γR
    ADDED_TWICE = auto()  # G += R + γG
    FROM_START = auto()  # G += γ^t R
    FROM_END = auto()  # G += γ^(T - 1 - t) R
    NOT_RESET = auto()
    ONE_LATE = auto()  # the return from step t + 1
    ONE_LATE_DISCOUNTED = auto()
    ONE_EARLY = auto()  # the return from step t - 1
    REWARDS_EARLY = auto()  # each step has the reward of the one before, so the last is lost
    FORWARDS = auto()  # forwards, G = R + γG
    FORWARDS_POWERS = auto()  # forwards, G += γ^t R
    WHOLE = auto()  # the return from step 0
    TOTAL = auto()  # the sum of all the episode's rewards
    REWARD = auto()
    LAST_REWARD = auto()
    BEST_NEXT = auto()  # R + γ max Q(S', a), as Q-learning has
    TAKEN_NEXT = auto()  # R + γ Q(S', A'), as Sarsa has


class Visits(IntEnum):
    """Which steps update the table."""

    FIRST = auto()
    EVERY = auto()
    LAST = auto()
    FIRST_OF_STATE = auto()  # whatever the action
    FIRST_REPEATED = auto()  # every visit, with the return of the first
    FIRST_EVER = auto()
    START = auto()


class Credit(IntEnum):
    """Which entry a step updates."""

    RIGHT = auto()
    NEXT_STATE = auto()
    SHARED_ROW = auto()


class Step(IntEnum):
    """How an entry moves towards a return."""

    AVERAGE = auto()
    COUNTED_IN_PLAY = auto()  # 1/N, where N has all of this episode's visits already
    COUNT_FROM_ONE = auto()
    COUNT_LATE = auto()
    COUNT_OF_STATE = auto()
    COUNT_OF_EPISODES = auto()
    WEIGHT_OVER_COUNT = auto()
    ALPHA = auto()
    ALPHA_SWAPPED = auto()
    ALPHA_ADDED = auto()
    HALF = auto()
    REPLACE = auto()
    SUM = auto()
    NONE = auto()


class Ratio(IntEnum):
    """What is done with the importance ratios."""

    NONE = auto()
    ORDINARY = auto()
    WEIGHTED = auto()
    PER_DECISION = auto()
    AWARE_ORDINARY = auto()  # discounting-aware, section 5.8
    AWARE_WEIGHTED = auto()
    CONTROL = auto()  # weighted, for a target that is greedy in the table so far


class Factor(IntEnum):
    """One step's part of a ratio."""

    RIGHT = auto()  # π / b
    INVERTED = auto()
    TARGET_ONLY = auto()
    NOT_MULTIPLIED = auto()  # W = π / b, in place of W *= π / b
    NOT_RESET = auto()
    WHOLE_EPISODE = auto()
    AFTER_UPDATE = auto()  # b is worked out again, from the table as it is by then


class Exit(IntEnum):
    """When the backward loop leaves an episode whose ratio has become 0."""

    RIGHT = auto()
    EARLY = auto()
    NEVER = auto()


class Ties(IntEnum):
    """Which of several best actions is the greedy one."""

    LOWEST = auto()
    HIGHEST = auto()
    SHARED = auto()  # each of k has chance 1/k
    ANY = auto()  # whichever was taken


class Unsure(IntEnum):
    """Where an ε-greedy behaviour gives every action the same chance."""

    NOWHERE = auto()
    ALL_EQUAL = auto()
    NEVER_UPDATED = auto()


class Switches(NamedTuple):
    """At their defaults, these are first-visit Monte Carlo."""

    returns: Return = Return.RIGHT
    visits: Visits = Visits.FIRST
    credit: Credit = Credit.RIGHT
    step: Step = Step.AVERAGE
    forwards: bool = False  # the order of an episode's updates
    closes_cuts: bool = False  # an unfinished episode's return goes on with the table's estimate
    drops_last_step: bool = False
    whole_numbers: bool = False
    ratio: Ratio = Ratio.NONE
    factor: Factor = Factor.RIGHT
    own_action: bool = False  # whether step t's ratio has the factor of step t itself
    exit: Exit = Exit.RIGHT
    target_ties: Ties = Ties.LOWEST
    behavior_ties: Ties = Ties.LOWEST
    unsure: Unsure = Unsure.NOWHERE
    explores_others: bool = False  # ε is spread over the other actions, not over all
    behavior_follows: bool = False  # the behaviour is ε-greedy in the table so far
