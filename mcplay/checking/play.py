"""Whether the play explored, and as it was said to. A table can be right for poor episodes."""

import math

import numpy as np

from mcplay.checking.fitting import Attempt, Fitter
from mcplay.checking.student_work import StudentWork
from mcplay.checking.variants import Ratio
from mcplay.gym.differences import surprise
from mcplay.words import plural

_ENOUGH = 100  # choices, before anything is said about what never happens
_SURPRISE = 14.0  # honest play is this unlikely about once in a million checks


def remarks(fitter: Fitter, attempt: Attempt, reproduced: bool) -> list[str]:
    """Which action was greedy is known only if `attempt` has `reproduced` the table."""
    work = fitter.work
    steps = work.episodes.steps_of(attempt.selection.chosen)
    counts = np.zeros(work.game.shape, np.int64)
    np.add.at(counts, (work.episodes.states[steps], work.episodes.actions[steps]), 1)
    found = []
    if work.illegal_moves:
        found.append(
            f"The play made {plural(work.illegal_moves, 'illegal move')} in "
            f"{len(work.episodes.states):,}. The game played another move in the place of each, so "
            'your table values moves that do not exist. Choose among info["action_mask"].'
        )
    if work.same_seeds > max(len(work.episodes) / 2, 5):
        found.append(
            f"{plural(work.same_seeds, 'reset')} had the seed of the one before, so chance did the "
            "same each time. Give reset a seed only once."
        )
    how = attempt.rule.how
    if work.behavior is not None and not how.behavior_follows:
        misfit = _against_behavior(work, work.behavior, counts)
        may_follow = work.states_epsilon and how.ratio == Ratio.NONE
        if not (misfit and may_follow):
            return found + misfit
    if work.width == 1:
        return found
    # A random start that lingers goes on choosing actions, as do draws that were not recorded.
    lingers = attempt.start.spread and (work.alpha is not None or attempt.rule.bootstraps)
    known = reproduced and not lingers and attempt.slack is None
    misfit = _against_table(fitter, attempt, steps) if known else []
    return found + (misfit or _untried(work, counts))


def _untried(work: StudentWork, counts: np.ndarray) -> list[str]:
    chances = (counts.sum(axis=1, keepdims=True) * work.legal).sum(axis=0)
    never = np.flatnonzero((counts.sum(axis=0) == 0) & (chances >= _ENOUGH * len(chances)))
    if len(never):
        names = ", ".join(work.game.action_name(action) for action in never[:6])
        return [f"The play never takes {names}, so it can learn nothing about that."]
    # Only a state that has a choice, and that comes again, can show a second action.
    choosing = counts[work.legal.sum(axis=1) > 1]
    again = choosing.sum() - choosing.any(axis=1).sum()
    if again >= _ENOUGH and (counts > 0).sum(axis=1).max() == 1:
        return [
            "The play never explores: it takes only one action in each state. That can value a "
            "policy, but it cannot improve one."
        ]
    return []


def _against_table(fitter: Fitter, attempt: Attempt, steps: np.ndarray) -> list[str]:
    work, played, log = fitter.work, fitter.work.episodes, fitter.new_log()
    fitter.run(attempt, log, watch=True)
    steps = steps[log.best[steps] != 0]
    choices = work.legal.sum(axis=1)[played.states[steps]]
    others, explored = choices - np.abs(log.best[steps]), log.best[steps] < 0
    always_greedy = np.count_nonzero(others) >= _ENOUGH and not explored.any()
    # Greedy play may yet try every action, by optimistic first values or by breaking ties.
    greedy = (
        f"The play is always greedy. Each of its {len(steps):,} actions was among the best in your "
        "table as it then was. Unless you meant that, look at how ε is used, and at how fast it "
        "falls."
    )
    if not work.states_epsilon:
        return [greedy] if always_greedy else []
    epsilon = fitter.played(attempt.selection).epsilon[steps]
    if always_greedy and surprise(0, (epsilon * others / choices).sum(), len(steps)) >= _SURPRISE:
        return [greedy]

    # Until all of a state's actions are tried, its greedy one depends on the initial values.
    clear = log.tried[steps] & (others > 0)
    later = clear & (steps != played.bounds[played.episode_of[steps]])  # for exploring starts
    for counted in (clear, later) if later.sum() >= _ENOUGH else (clear,):
        # Some code spreads ε over all the actions, and some over those that are not greedy.
        for among in (choices[counted], choices[counted] - 1):
            expected = (epsilon[counted] * others[counted] / among).sum()
            if surprise(explored[counted].sum(), expected, counted.sum()) < _SURPRISE:
                return []
    share = others[clear] / choices[clear]
    seen, expected = explored[clear].sum(), (epsilon[clear] * share).sum()
    return [
        f"The play does not fit the stated ε. Of {plural(int(clear.sum()), 'choice')}, {seen:,} "
        f"were not greedy, where about {expected:,.0f} should be. That is like ε = "
        f"{seen / share.sum():.2g}. See that the policy uses the table as it is now, and that the "
        "test against ε is the right way round."
    ]


def _against_behavior(work: StudentWork, behavior: np.ndarray, counts: np.ndarray) -> list[str]:
    visits = np.broadcast_to(counts.sum(axis=1, keepdims=True), counts.shape)
    pairs = np.argwhere(visits > 0)
    surprises = [
        surprise(counts[s, a], behavior[s, a] * visits[s, a], visits[s, a]) for s, a in pairs
    ]
    if max(surprises) < _SURPRISE + math.log(len(pairs)):
        return []
    state, action = pairs[np.argmax(surprises)]
    value = work.state_name(state)
    return [
        f"The play does not fit the stated behaviour. In state {value}"
        f" it takes {work.game.action_name(action)} {counts[state, action]:,} of "
        f"{plural(visits[state, action], 'time')}, and the behaviour gives that a chance of "
        f"{behavior[state, action]:.3g}. Ratios from the wrong chances give the wrong values."
    ]
