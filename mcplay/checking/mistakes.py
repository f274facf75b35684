"""The known mistakes: what each does to a table, its usual cause, and how to replay it."""

import itertools
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from mcplay.checking.student_work import StudentWork
from mcplay.checking.variants import (
    Algorithm,
    Credit,
    Cut,
    End,
    Estimate,
    Exit,
    Factor,
    Flush,
    Ratio,
    Return,
    StepSize,
    TargetForm,
    Traces,
    Visits,
)

_MOST_UPDATES = 30_000_000  # in a replay that learns many times at every step

HARMLESS_IF_HIDDEN = ("terminal-value-used", "step-found-by-value")
"""Where these change nothing, as when an end's value is kept at 0, the code is right."""


class KnownMistake(NamedTuple):
    name: str
    what: str
    cause: str
    ways: tuple[dict[str, Any], ...]  # each is a change to a correct rule's variant

    @property
    def is_step_size(self) -> bool:
        """Whether it is only another step size than 1/N."""
        return self in OF_COUNTS


def _mistake(name: str, what: str, cause: str, **choices: Any) -> KnownMistake:
    """A tuple gives several choices, and every combination of them is a way to make the mistake."""
    each = (values if isinstance(values, tuple) else (values,) for values in choices.values())
    ways = (dict(zip(choices, way, strict=True)) for way in itertools.product(*each))
    return KnownMistake(name, what, cause, tuple(ways))


# fmt: off
OF_VISITS = (
    _mistake("last-visit", "is the last-visit average",
             "A 'seen' set in a backward loop does this.",
             visits=Visits.FIRST, seen_backwards=True),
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
    _mistake("episode-number-as-step",
             "looks for earlier visits as far as the episode's number, not the step's",
             "'if s not in states[:i]' does this where i counts episodes. Use the step's index.",
             visits=(Visits.NOT_BEFORE_EPISODE, Visits.NOT_UP_TO_EPISODE)),
    _mistake("seen-apart", "asks apart whether the state and the action were seen before",
             "Keep one 'seen' set of (state, action) pairs, not a list for each.",
             visits=(Visits.NEW_STATE_OR_ACTION, Visits.NEW_STATE_AND_ACTION),
             seen_backwards=(False, True)),
    _mistake("step-found-by-value", "counts each visit that looks like the first one",
             "episode[:episode.index(step)] stops at the earliest equal step. Use its own index.",
             visits=(Visits.LIKE_FIRST, Visits.REWARD_LIKE_FIRST)),
    _mistake("unrewarded-skipped", "leaves out the episodes whose rewards add up to 0",
             "A return of 0 belongs in the average too. Learn from every episode.",
             skips_unrewarded=True),
    _mistake("update-inside-episode", "learns from the episode so far, after every step",
             "An update that is indented inside the loop of steps does this.",
             learns_at_each_step=True),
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
OF_COUNTS = (
    _mistake("count-off-by-one", "divides by a count that is one out",
             "Start counts at 0, and add to the count before you divide by it.",
             step=(StepSize.COUNT_FROM_ONE, StepSize.COUNT_LATE, StepSize.COUNT_LATE_FROM_ZERO)),
    _mistake("count-of-state", "divides by the visits to the state, not to the pair",
             "Keep a count N(s, a) for each pair.", step=StepSize.COUNT_OF_STATE),
    _mistake("count-of-episodes", "divides by the number of episodes",
             "Keep a count for each entry.", step=StepSize.COUNT_OF_EPISODES),
    _mistake("average-of-two", "goes half way at each update, as with α = 0.5",
             "(Q + G) / 2 is not the average of all returns.", step=StepSize.HALF),
)
SUM = _mistake("sum-not-average", "is the sum of the returns", "Divide by the count.",
               step=StepSize.SUM)
OF_ALPHA = (
    _mistake("alpha-ignored", "takes steps of 1/N, in which α has no part",
             "If you meant an average, leave out alpha=.", step=StepSize.AVERAGE),
    _mistake("alpha-swapped", "keeps α of the old value, not 1 - α",
             "Write Q += α * (G - Q).", step=StepSize.ALPHA_SWAPPED),
    _mistake("error-not-taken", "adds α times each target, not each error",
             "Write Q += α * (G - Q).", step=StepSize.ALPHA_ADDED),
    _mistake("error-assigned", "is set to α times each error",
             "Write Q += α * (G - Q), with += and not =.", step=StepSize.ALPHA_ASSIGNED),
)
LAST_RETURN = _mistake("last-return-only", "keeps only the latest return",
                       "Q = G does this, as does a count or a list of returns that is made anew "
                       "each time.", step=StepSize.REPLACE)
OF_ANY_METHOD = (
    _mistake("last-step-dropped", "leaves out the last step of each episode",
             "Leaving the loop before the step is stored or learned from does this, as does a "
             "range that is one short.", drops_last_step=True),
    _mistake("whole-numbers", "is cut to whole numbers",
             "An array of integers does this, such as np.full(shape, 0).", whole_numbers=True),
    _mistake("never-updated", "is still as it began",
             "See that you pass the table that your code updates.", step=StepSize.NONE),
)
_WITH_OR_WITHOUT_END = (End.NOTHING, End.LAST_OBSERVATION)
OF_TARGETS = (
    _mistake("terminal-value-used", "adds the value of the last observation when a game is over",
             "Nothing follows the end, so the target there is the reward alone.",
             end=End.LAST_OBSERVATION),
    _mistake("next-episode-used", "adds the value of the next episode's start when a game is over",
             "Calling reset before the update does this. At the end the target is the reward.",
             end=End.NEXT_START),
    _mistake("cut-as-end", "takes an episode that was cut short for one that ended",
             "Leave out the next state's value only if terminated, and not if truncated.",
             cut=Cut.AS_END),
    _mistake("argmax-for-max", "adds the number of the best next action, not its value",
             "Write max, not argmax.", estimate=Estimate.ARGMAX),
    _mistake("same-action", "adds the next state's value for the action that was just taken",
             "Write Q(S', A'), not Q(S', A).", estimate=Estimate.SAME_ACTION),
    _mistake("first-step-dropped", "leaves out the first step of each episode",
             "A previous state that begins as None does this. Begin it as the start.",
             visits=Visits.NOT_START),
    _mistake("no-discount", "does not discount the next value",
             "Write R + γ * Q(S', A'), and see that γ reaches that line.",
             target=TargetForm.UNDISCOUNTED),
    _mistake("discount-misplaced", "discounts the step's own reward",
             "γ * (R + Q(S', A')) does this, as does a sum of n rewards whose powers of γ begin "
             "at 1. The first reward counts in full.",
             target=TargetForm.DISCOUNTED_EARLY, end=_WITH_OR_WITHOUT_END),
    _mistake("discount-misplaced", "has a bracket misplaced, so that γ multiplies too much",
             "Write α * (R + γ * Q(S', A') - Q(S, A)).",
             target=TargetForm.DISCOUNTED_ERROR, end=_WITH_OR_WITHOUT_END),
    _mistake("discount-not-multiplied", "adds γ where it should multiply by it",
             "Write R + γ * Q(S', A'), with * and not - or +.",
             target=(TargetForm.GAMMA_MINUS, TargetForm.GAMMA_PLUS), end=_WITH_OR_WITHOUT_END),
    _mistake("last-reward-dropped", "leaves the last reward out of each n-step return",
             "The book's sum includes its upper limit: write range(τ + 1, min(τ + n, T) + 1).",
             target=TargetForm.ONE_REWARD_SHORT),
    _mistake("last-steps-dropped", "never learns from the last n - 1 steps of an episode",
             "Go on updating after the end, until no step is left waiting.", flush=Flush.NEVER),
    _mistake("short-episodes-dropped", "learns nothing from an episode of fewer than n steps",
             "At the end, update every step that is waiting, however few they are.",
             visits=Visits.NONE_IF_SHORT, forwards=(True, False)),
    _mistake("short-episodes-dropped", "leaves out the first step of an episode shorter than n",
             "At the end, the oldest step in the queue is still waiting unless the queue is full.",
             visits=Visits.NOT_START_IF_SHORT),
    _mistake("every-nth-step", "learns only from every n-th step",
             "Each step has an n-step return of its own. Move on by one step, not by n.",
             visits=Visits.EVERY_NTH),
    _mistake("traces-not-reset", "carries each episode's traces into the next",
             "Set every trace to 0 for each episode.", keeps_traces=True),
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
    _mistake("ratio-added", "adds each step's ratio to the weight",
             "Write W *= π / b, not W += π / b.", factor=Factor.ADDED),
    _mistake("ratio-not-reset", "carries each episode's ratio into the next",
             "Set W = 1 for each episode.", factor=Factor.NOT_RESET),
)
NO_RATIO = KnownMistake(
    "no-ratio", "has the values of the behaviour, not of the target",
    "Weigh each return by its importance ratio.",
    ({"ratio": Ratio.NONE, "behavior_follows": False},))
WHOLE_RATIO = _mistake("whole-episode-ratio", "weighs every step by the whole episode's ratio",
                       "A step's ratio has only the actions from there on.",
                       factor=Factor.WHOLE_EPISODE)
BY_COUNT = _mistake("weight-over-count", "takes steps of W / N",
                    "Weighted sampling divides by C, the sum of the weights.",
                    step=StepSize.WEIGHT_OVER_COUNT)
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
                        "Store each action's chance when you take it.",
                        chance_after_update=True)
# fmt: on


def possible_in(how: Algorithm, work: StudentWork) -> list[KnownMistake]:
    """The likelier first, as a report leads with the first of those that match."""
    played, bootstraps = work.episodes, how.estimate != Estimate.NONE
    mistakes = [*OF_TARGETS] if bootstraps else [*_of_monte_carlo(how, work)]
    if how.step == StepSize.AVERAGE:
        mistakes += OF_COUNTS if bootstraps else (*OF_COUNTS, SUM)
    elif how.step == StepSize.ALPHA:
        mistakes += OF_ALPHA if how.traces == Traces.NONE else OF_ALPHA[:2]
    mistakes += OF_ANY_METHOD

    # Traces that are never cleared reach every entry at every step, which is slow for a guess.
    meant_traces = work.lam is not None or work.method in ("sarsa-lambda", "td-lambda")
    traced = len(played.states) * int(work.visited.sum())
    possible = {
        **{mistake.name: work.gamma < 1 for mistake in OF_DISCOUNTS},
        **dict.fromkeys(("first-visit-of-state", "seen-apart"), work.width > 1),
        "count-of-state": work.width > 1 and not how.own_counts,
        "first-return-repeated": how.ratio != Ratio.CONTROL,
        "unrewarded-skipped": (played.totals == 0).any(),
        "update-inside-episode": np.square(played.lengths, dtype=float).sum() <= 2 * _MOST_UPDATES,
        "alpha-swapped": work.constant_alpha != 0.5,
        "last-return-only": work.constant_alpha != 1,
        "terminal-value-used": not work.has_own_time_limit,
        "next-episode-used": how.n == 1 and how.traces == Traces.NONE,
        "cut-as-end": played.endings.any(),
        "argmax-for-max": how.estimate == Estimate.BEST,
        "same-action": how.estimate == Estimate.TAKEN and work.width > 1,
        **dict.fromkeys(("last-reward-dropped", "last-steps-dropped", "every-nth-step"), how.n > 1),
        "short-episodes-dropped": how.n > played.lengths.min(),
        "never-updated": how.traces == Traces.NONE,
        "traces-not-reset": how.lam > 0 and (meant_traces or traced <= _MOST_UPDATES),
    }
    return [mistake for mistake in mistakes if possible.get(mistake.name, True)]


def _of_monte_carlo(how: Algorithm, work: StudentWork) -> Iterator[KnownMistake]:
    yield from OF_VISITS
    if how.ratio != Ratio.NONE:
        yield from _of_ratios(how, work)
    if how.ratio not in (Ratio.PER_DECISION, Ratio.AWARE_ORDINARY, Ratio.AWARE_WEIGHTED):
        yield from (*OF_DISCOUNTS, *OF_RETURNS)
    yield LAST_RETURN


def _of_ratios(how: Algorithm, work: StudentWork) -> Iterator[KnownMistake]:
    if work.target is not None or work.greedy_target:
        yield NO_RATIO
    yield from OF_RATIOS
    if how.ratio != Ratio.PER_DECISION:
        yield from OF_PRODUCTS
    if how.ratio in (Ratio.WEIGHTED, Ratio.CONTROL) and how.step == StepSize.AVERAGE:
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
