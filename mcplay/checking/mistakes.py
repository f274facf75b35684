"""The known mistakes: what each does to a table, its usual cause, and how to replay it."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from mcplay.checking.switches import (
    Credit,
    Exit,
    Factor,
    Ratio,
    Return,
    Step,
    Switches,
    Visits,
)
from mcplay.checking.work import Work


class Mistake(NamedTuple):
    name: str
    what: str
    cause: str
    ways: tuple[dict[str, Any], ...]  # each is a change to a correct rule's switches


def _mistake(name: str, what: str, cause: str, **switches: Any) -> Mistake:
    ((switch, values),) = switches.items()
    ways = values if isinstance(values, tuple) else (values,)
    return Mistake(name, what, cause, tuple({switch: value} for value in ways))


# fmt: off
OF_VISITS = (
    _mistake("last-visit", "is the last-visit average",
             "A 'seen' set in a backward loop does this.", visits=Visits.LAST),
    _mistake("first-visit-of-state", "counts the first visit to each state, not to each pair",
             "Test whether (state, action) came earlier, not the state alone.",
             visits=Visits.FIRST_OF_STATE),
    _mistake("first-return-repeated", "counts the first visit's return again at every visit",
             "Looking a step up with list.index, in a loop over all steps, does this.",
             visits=Visits.FIRST_REPEATED),
    _mistake("seen-not-reset", "learns only from the first episode that visits each entry",
             "Empty the 'seen' set for each episode.", visits=Visits.FIRST_EVER),
    _mistake("start-only", "learns only from the first step of each episode",
             "An update that is indented outside the backward loop does this.",
             visits=Visits.START),
    _mistake("last-step-dropped", "leaves out the last step of each episode",
             "Leaving the loop before the step is stored does this, as does a range that is one "
             "short.", drops_last_step=True),
    _mistake("next-state", "credits each return to the state after the action",
             "Store the step before you replace the state with the next one.",
             credit=Credit.NEXT_STATE),
    _mistake("shared-rows", "has one row, which every state shares",
             "[[0] * actions] * states and dict.fromkeys(states, row) do this.",
             credit=Credit.SHARED_ROW),
)
OF_RETURNS = (
    _mistake("forward-returns", "uses the rewards up to each step, not those after it",
             "Summing G in a forward loop does this. Go from the last step to the first.",
             returns=(Return.FORWARDS, Return.FORWARDS_POWERS)),
    _mistake("reward-shifted", "pairs each step with the reward of its neighbour",
             "The book's R(t+1) is the reward that step t itself returns. Check the indices, and "
             "that G is updated before it is used.",
             returns=(Return.ONE_LATE, Return.ONE_LATE_DISCOUNTED, Return.ONE_EARLY,
                      Return.REWARDS_EARLY)),
    _mistake("return-not-reset", "carries each episode's return into the next",
             "Set G = 0 for each episode.", returns=Return.NOT_RESET),
    _mistake("whole-return", "gives every step the return of the whole episode",
             "A step's return has only the rewards from that step on.",
             returns=(Return.WHOLE, Return.TOTAL)),
    _mistake("reward-only", "uses each step's reward in place of its return",
             "Update towards G, not R.", returns=Return.REWARD),
    _mistake("last-reward-only", "gives every step the episode's last reward",
             "That is the return only with γ = 1 and no earlier rewards.",
             returns=Return.LAST_REWARD),
    _mistake("return-added-twice", "adds the return to itself at each step",
             "G += γ * G + R does this. Write G = γ * G + R.", returns=Return.ADDED_TWICE),
)
OF_DISCOUNTS = (
    _mistake("no-discount", "does not discount its returns",
             "Write G = γ * G + R, and see that γ reaches that line.",
             returns=Return.UNDISCOUNTED),
    _mistake("discount-from-start", "discounts from the start of the episode, not from the visit",
             "The reward of step k counts γ ** (k - t) in step t's return, not γ ** k.",
             returns=Return.FROM_START),
    _mistake("discount-from-end", "discounts from the end of the episode",
             "G += γ ** i * R in a backward loop does this. Write G = γ * G + R.",
             returns=Return.FROM_END),
    _mistake("discount-misplaced", "discounts the step's own reward",
             "G = γ * (G + R) and G += γ * R do this. Write G = γ * G + R.",
             returns=(Return.DISCOUNTED_EARLY, Return.DISCOUNTED_ONCE)),
)
OF_AVERAGES = (
    _mistake("count-off-by-one", "divides by a count that is one out",
             "Start counts at 0, and add to the count before you divide by it.",
             step=(Step.COUNT_FROM_ONE, Step.COUNT_LATE)),
    _mistake("count-of-state", "divides by the visits to the state, not to the pair",
             "Keep a count N(s, a) for each pair.", step=Step.COUNT_OF_STATE),
    _mistake("count-of-episodes", "divides by the number of episodes",
             "Keep a count for each entry.", step=Step.COUNT_OF_EPISODES),
    _mistake("sum-not-average", "is the sum of the returns",
             "Divide by the count.", step=Step.SUM),
    _mistake("average-of-two", "goes half way to each new return",
             "(Q + G) / 2 is not the average of all returns. If you meant it, pass alpha=0.5.",
             step=Step.HALF),
)
OF_ALPHA = (
    _mistake("alpha-ignored", "is a plain average, in which α has no part",
             "If you meant an average, leave out alpha=.", step=Step.AVERAGE),
    _mistake("alpha-swapped", "keeps α of the old value, not 1 - α",
             "Write Q += α * (G - Q).", step=Step.ALPHA_SWAPPED),
    _mistake("error-not-taken", "adds α times each return",
             "Write Q += α * (G - Q).", step=Step.ALPHA_ADDED),
)
_NOT_MONTE_CARLO = "It is a right one, if you meant it. Monte Carlo learns from whole returns."
_IN_ORDER = {"visits": Visits.EVERY, "forwards": True}
TEMPORAL_DIFFERENCE = Mistake(
    "temporal-difference", "is a temporal-difference table, from TD(0) or Sarsa", _NOT_MONTE_CARLO,
    ({"returns": Return.TAKEN_NEXT, **_IN_ORDER},))
Q_LEARNING = Mistake("q-learning", "is a Q-learning table", _NOT_MONTE_CARLO,
                     ({"returns": Return.BEST_NEXT, **_IN_ORDER},))
OF_UPDATES = (
    _mistake("last-return-only", "keeps only the latest return",
             "Q = G does this, as does a count or a list of returns that is made anew each time.",
             step=Step.REPLACE),
    _mistake("whole-numbers", "is cut to whole numbers",
             "An array of integers does this, such as np.full(shape, 0).", whole_numbers=True),
    _mistake("never-updated", "is still as it began",
             "See that you pass the table that your code updates.", step=Step.NONE),
)
OF_RATIOS = (
    _mistake("inverted-ratio", "weighs returns by b / π",
             "The ratio is the target's chance over the behaviour's.", factor=Factor.INVERTED),
    _mistake("behavior-ignored", "leaves the behaviour's chances out of the ratio",
             "Divide W by b(A | S) at each step.", factor=Factor.TARGET_ONLY),
)
OF_PRODUCTS = (
    _mistake("ratio-not-multiplied", "weighs each return by one step's ratio",
             "Write W *= π / b, not W = π / b.", factor=Factor.NOT_MULTIPLIED),
    _mistake("ratio-not-reset", "carries each episode's ratio into the next",
             "Set W = 1 for each episode.", factor=Factor.NOT_RESET),
)
NO_RATIO = Mistake(
    "no-ratio", "has the values of the behaviour, not of the target",
    "Weigh each return by its importance ratio.",
    ({"ratio": Ratio.NONE, "behavior_follows": False},))
WHOLE_RATIO = _mistake("whole-episode-ratio", "weighs every step by the whole episode's ratio",
                       "A step's ratio has only the actions from there on.",
                       factor=Factor.WHOLE_EPISODE)
BY_COUNT = _mistake("weight-over-count", "takes steps of W / N",
                    "Weighted sampling divides by C, the sum of the weights.",
                    step=Step.WEIGHT_OVER_COUNT)
WITHOUT_OWN = _mistake("first-action-left-out", "leaves each step's own action out of its ratio",
                       "That is right for Q. For V, update W before you use it.", own_action=False)
WITH_OWN = _mistake("first-action-included", "has each step's own action in its ratio",
                    "That is right for V. For Q, use W before you update it.", own_action=True)
ZEROS_SKIPPED = _mistake("zero-ratios-skipped", "does not count the returns whose ratio is 0",
                         "Ordinary sampling divides by all visits, so it cannot leave the loop "
                         "early.", exit=Exit.EARLY)
OF_CONTROL = (
    _mistake("exit-before-update", "never learns from an action that is not greedy",
             "Update Q first, and then leave the loop if the action is not the greedy one.",
             exit=Exit.EARLY),
    _mistake("no-exit", "goes on learning from the steps before an action that is not greedy",
             "Leave the loop there: the target would not have taken that action.",
             exit=Exit.NEVER),
)
STALE_CHANCE = _mistake("chance-after-update", "takes b from the table as it is after the update",
                        "Store each action's chance when you take it.", factor=Factor.AFTER_UPDATE)
# fmt: on


def possible_in(how: Switches, work: Work) -> list[Mistake]:
    """The likelier first, as a report leads with the first of those that match."""
    mistakes = [*OF_VISITS, *(() if how.ratio == Ratio.NONE else _of_ratios(how, work))]
    if how.ratio not in (Ratio.PER_DECISION, Ratio.AWARE_ORDINARY, Ratio.AWARE_WEIGHTED):
        mistakes += OF_RETURNS + (OF_DISCOUNTS if work.gamma < 1 else ())
    mistakes += (OF_AVERAGES if work.alpha is None else OF_ALPHA) + OF_UPDATES
    if how.ratio == Ratio.NONE:
        mistakes += (TEMPORAL_DIFFERENCE, Q_LEARNING)

    same_as_right = {
        "first-visit-of-state": work.width == 1,
        "count-of-state": work.width == 1,
        "q-learning": work.width == 1,
        "first-return-repeated": how.ratio == Ratio.CONTROL,
        "alpha-swapped": work.constant_alpha == 0.5,
        "last-return-only": work.constant_alpha == 1,
    }
    return [mistake for mistake in mistakes if not same_as_right.get(mistake.name)]


def _of_ratios(how: Switches, work: Work) -> Iterator[Mistake]:
    if work.target is not None or work.greedy_target:
        yield NO_RATIO
    yield from OF_RATIOS
    if how.ratio != Ratio.PER_DECISION:
        yield from OF_PRODUCTS
    if how.ratio in (Ratio.WEIGHTED, Ratio.CONTROL) and work.alpha is None:
        yield BY_COUNT
    if how.ratio in (Ratio.WEIGHTED, Ratio.ORDINARY):
        yield WHOLE_RATIO
    if how.ratio == Ratio.ORDINARY:
        yield ZEROS_SKIPPED
    if how.ratio == Ratio.CONTROL:
        yield from (*OF_CONTROL, STALE_CHANCE) if how.behavior_follows else OF_CONTROL
    elif work.width == 1:
        yield WITHOUT_OWN
    elif how.ratio in (Ratio.ORDINARY, Ratio.PER_DECISION):
        yield WITH_OWN
