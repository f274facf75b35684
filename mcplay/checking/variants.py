"""The ways in which people's code differs. A rule chooses among them, and a replay follows."""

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


class Estimate(IntEnum):
    """What stands in for the rest of the episode."""

    NONE = auto()  # Monte Carlo waits for the return
    TAKEN = auto()  # Q(S', A'), or V(S')
    BEST = auto()  # max Q(S', a)
    EXPECTED = auto()  # the mean of Q(S', a) under the ε-greedy policy
    SAME_ACTION = auto()  # Q(S', A)
    ARGMAX = auto()


class TargetForm(IntEnum):
    """How a reward and the estimate E of what follows are put together."""

    RIGHT = auto()  # R + γE
    UNDISCOUNTED = auto()
    DISCOUNTED_EARLY = auto()  # γ(R + E)
    DISCOUNTED_ERROR = auto()  # Q += α(R + γ(E - Q))
    GAMMA_MINUS = auto()  # R + γ - E
    GAMMA_PLUS = auto()
    ONE_REWARD_SHORT = auto()  # the last of the n rewards is left out


class End(IntEnum):
    """Whose estimate follows the step that ends a game."""

    NOTHING = auto()
    LAST_OBSERVATION = auto()
    NEXT_START = auto()


class Cut(IntEnum):
    """What is done where an episode stops before its end."""

    AS_END = auto()
    ESTIMATED = auto()  # the table's estimate stands in for the rest
    SKIPPED = auto()  # the last step is not learned from


class Flush(IntEnum):
    """When an n-step method learns from the last steps, which have fewer than n rewards."""

    ALWAYS = auto()
    UNLESS_CUT = auto()
    NEVER = auto()


class Traces(IntEnum):
    NONE = auto()
    ACCUMULATING = auto()
    REPLACING = auto()
    REPLACING_ROW = auto()  # which also clears the traces of the state's other actions


class Visits(IntEnum):
    """Which steps update the table."""

    FIRST = auto()
    EVERY = auto()
    FIRST_OF_STATE = auto()  # whatever the action
    FIRST_REPEATED = auto()  # every visit, with the return of the first
    FIRST_EVER = auto()
    START = auto()
    NOT_START = auto()
    NOT_START_IF_SHORT = auto()  # in an episode of fewer than n steps
    NONE_IF_SHORT = auto()
    EVERY_NTH = auto()
    NEW_STATE_OR_ACTION = auto()  # each has its own list of those that were seen
    NEW_STATE_AND_ACTION = auto()
    LIKE_FIRST = auto()  # those with the action and the reward of the first visit
    REWARD_LIKE_FIRST = auto()
    NOT_BEFORE_EPISODE = auto()  # in episode i, from 0, those of entries not in the first i steps
    NOT_UP_TO_EPISODE = auto()  # the same, from 1


class Credit(IntEnum):
    """Which entry a step updates."""

    RIGHT = auto()
    NEXT_STATE = auto()
    SHARED_ROW = auto()


class StepSize(IntEnum):
    """How an entry moves towards its target."""

    AVERAGE = auto()
    COUNTED_IN_PLAY = auto()  # 1/N, where N has all of this episode's visits already
    COUNT_FROM_ONE = auto()
    COUNT_LATE = auto()  # 1, 1, 1/2, 1/3...
    COUNT_LATE_FROM_ZERO = auto()  # 0, 1, 1/2, 1/3...
    COUNT_OF_STATE = auto()
    COUNT_OF_EPISODES = auto()
    WEIGHT_OVER_COUNT = auto()
    ALPHA = auto()  # by the episode's number
    ALPHA_BY_COUNT = auto()
    ALPHA_ASSIGNED = auto()  # Q = α(G - Q)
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
    ADDED = auto()  # W += π / b
    NOT_RESET = auto()
    WHOLE_EPISODE = auto()


class Exit(IntEnum):
    """When the backward loop leaves an episode whose ratio has become 0."""

    RIGHT = auto()
    AS_PLAYED = auto()  # right too: the target is improved only after the episode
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


class Algorithm(NamedTuple):
    """At their defaults, these are first-visit Monte Carlo."""

    returns: Return = Return.RIGHT
    visits: Visits = Visits.FIRST
    credit: Credit = Credit.RIGHT
    step: StepSize = StepSize.AVERAGE
    forwards: bool = False  # the order of an episode's updates
    cut: Cut = Cut.AS_END
    seen_backwards: bool = False  # the search for first visits begins at the last step
    drops_last_step: bool = False
    skips_unrewarded: bool = False
    learns_at_each_step: bool = False  # from the episode so far
    whole_numbers: bool = False

    # Off-policy Monte Carlo
    ratio: Ratio = Ratio.NONE
    factor: Factor = Factor.RIGHT
    own_action: bool = False  # whether step t's ratio has the factor of step t itself
    exit: Exit = Exit.RIGHT
    target_ties: Ties = Ties.LOWEST
    behavior_ties: Ties = Ties.LOWEST
    unsure: Unsure = Unsure.NOWHERE
    explores_others: bool = False  # ε is spread over the other actions, not over all
    behavior_follows: bool = False  # the behaviour is ε-greedy in the table so far
    chance_after_update: bool = False  # b is worked out again, from the table as it is by then

    # Temporal-difference methods
    estimate: Estimate = Estimate.NONE
    target: TargetForm = TargetForm.RIGHT
    end: End = End.NOTHING
    epsilon: float = -1.0  # of Expected Sarsa's policy; negative for the one that was stated
    n: int = 1
    flush: Flush = Flush.ALWAYS
    lam: float = 0.0
    traces: Traces = Traces.NONE
    keeps_traces: bool = False  # from one episode to the next
    own_counts: bool = False  # each traced entry has its own step size, not the visited one's
