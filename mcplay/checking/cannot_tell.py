"""Why a table that no correct rule gives may come from right code all the same.

Some of what decides a table is not in the episodes. Where that could explain the difference, the
report says that it cannot tell, and what would settle it.
"""

import itertools
from typing import Any

import numpy as np

from mcplay.checking.fitting import Attempt, Fit
from mcplay.checking.rules import correct_rules
from mcplay.checking.search import Search
from mcplay.checking.student_work import OFF_POLICY, StudentWork
from mcplay.checking.variants import Ratio, StepSize
from mcplay.words import plural

_GAMMAS = (1, 0.999, 0.995, 0.99, 0.98, 0.97, 0.95, 0.9, 0.85, 0.8, 0.75, 0.7, 0.6, 0.5)
_ALPHAS = (
    *(0.001, 0.002, 0.005, 0.01, 0.015, 0.02, 0.025, 0.03, 0.05, 0.1, 0.15, 0.2, 0.25, 0.3),
    *(0.4, 0.5, 0.6, 0.7, 0.75, 0.8, 0.85, 0.9, 1.0),
)
_FEW = 5  # entries; ties do not fall as a mistake would have it in more
_INITIAL = (
    "If your table did not begin at 0, it may still depend on the values that it began with, which "
    "cannot be worked out from it. Pass them as initial=: a number, even 0, or a copy of the table "
    "from before learning."
)
_STEP_SIZE = (
    "You stated no step size, and your code may have one. Pass it as alpha=: a number, or a "
    "function of the count or of the episode's number. For a plain average, that is "
    "alpha=lambda n: 1 / n."
)
_TIES = (
    "Off-policy control met ties between actions, and nothing records how they were broken. If "
    "your code breaks them at random, use np.argmax while you check."
)
_JOINED = (
    "The Recorder may have taken two episodes for one, if your loop cut the first short in the "
    "state where the second began. Call the Recorder's reset() before each episode."
)


def about_the_method(work: StudentWork) -> str:
    """Empty if the code was said to follow a rule that mcplay knows."""
    if work.method is None:
        return (
            "Either your code has a mistake that mcplay does not know, or it follows a method that "
            "mcplay does not know, such as double Q-learning or Watkins's Q(λ). To hold it to one "
            "rule, pass method=."
        )
    for setting, given, sign in (("n", work.n, "n-step"), ("lam", work.lam, "lambda")):
        if given is not None and sign not in work.method:
            return (
                f"You stated {setting}=, and mcplay knows no {work.method} with that setting. "
                f"To hold your code to plain {work.method}, leave it out."
            )
    return ""


def about_no_match(search: Search) -> str:
    """Empty if nothing that was unseen or unstated could make a known rule give the table."""
    work = search.work
    if work.unseen_starts:
        return (
            f"The Recorder could not see where {plural(work.unseen_starts, 'episode')} began, as "
            "the environment was changed after reset. Pass the start through reset(options=...), "
            "or give the environment a method _get_obs() that returns its observation."
        )
    if found := _other_setting(search) or _rounded(search):
        return found
    rule = search.nearest.attempt.rule
    if work.method in OFF_POLICY and rule.name != work.method:
        return f"To check {work.method}, pass target= and behavior= (or epsilon=)."
    stated_control = work.greedy_target or work.behavior is not None or work.method == "off-policy"
    if search.needs_initial and (search.looks_random or stated_control):
        return _INITIAL
    if stated_control and _ties_could_explain(search):
        return _TIES
    if work.may_be_joined:
        return _JOINED
    if work.alpha is None:
        return _STEP_SIZE
    if guess := search.nearest_guess:
        rule = guess.attempt.rule
        setting = rule.guess.partition("=")[0]
        return (
            f"You stated no {setting}, and no usual one gives your {work.letter}. The nearest is "
            f"{rule.name} with {rule.guess}. Pass {setting}= as your code has it."
        )
    if rule.name == "expected-sarsa" and work.n0 is not None:
        return "Expected Sarsa with n0= depends on when a visit is counted, which is not recorded."
    return _INITIAL if search.needs_initial else ""


def about_a_mistake(search: Search, mistaken: Fit) -> str:
    """Empty unless right code could have given the table that a mistake gives."""
    if mistaken.attempt.slack is not None:  # it gives the table only roughly
        return about_no_match(search)
    if mistaken.moved:
        by_chance = search.nearest.wrong <= _FEW and _ties_could_explain(search)
        return _TIES if by_chance else ""
    likely = (selection for selection in search.selections if selection.likely)
    for selection, rule in itertools.product(likely, search.correct):
        if not search.fitter.fit(Attempt(rule, selection, mistaken.attempt.start)).wrong:
            return (
                f"Your {search.work.letter} is still as it began. That is right if it learned only "
                f"from {plural(len(selection.chosen), 'episode')} in which nothing was "
                "won or lost. If so, train for longer or explore more."
            )
    return ""


def _other_setting(search: Search) -> str:
    work, nearest = search.work, search.nearest.attempt
    others: list[tuple[str, dict[str, Any]]] = [(f"gamma={g:g}", {"gamma": g}) for g in _GAMMAS]
    others += [(f"alpha={a:g}", {"alpha": np.array([a])}) for a in _ALPHAS]
    for argument, setting in others:
        fitter = search.fitter.with_settings(**setting)
        meant = (rule for rule in correct_rules(fitter.work) if work.method in (None, rule.name))
        for rule in (rule for rule in meant if rule.usual):
            fit = fitter.fit(nearest._replace(rule=rule))
            if fit.moved and not fit.wrong:
                return (
                    f"With {argument}, which you did not state, your {work.letter} {rule.what}. "
                    f"If your code is meant to use that, pass {argument}."
                )
    return ""


def _rounded(search: Search) -> str:
    fitter = search.fitter
    given = np.isfinite(fitter.theirs) & search.work.visited & ~fitter.ignored
    theirs = fitter.theirs[given]
    gaps = np.abs(fitter.run(search.nearest.attempt, fitter.log).q[given] - theirs)
    if np.abs(theirs).max(initial=0) > 1e15:  # it has no decimals, and rounding it may overflow
        return ""
    for places in range(1, 6):
        if np.allclose(theirs.round(places), theirs, 1e-7, 0):
            close = theirs.any() and (gaps <= 0.501 * 10.0**-places).all()
            text = f"Your table is rounded to {plural(places, 'decimal')}. Pass it unrounded."
            return text if close else ""
    return ""


def _ties_could_explain(search: Search) -> bool:
    """However ties fall, an entry is as it began or lies among the returns that followed it."""
    work, fitter, attempt = search.work, search.fitter, search.nearest.attempt
    if attempt.rule.how.ratio != Ratio.CONTROL:
        return False
    fitter.log.close[:] = 0
    for rule in search.correct:
        if rule.usual and rule.how.ratio == Ratio.CONTROL:
            fitter.run(attempt._replace(rule=rule), fitter.log)
    if not fitter.log.close.any():
        return False
    if attempt.rule.how.step != StepSize.AVERAGE:  # a step of α × W can overshoot
        return True
    fitter.run(attempt._replace(selection=search.selections[0]), fitter.log)
    lowest, highest = np.full(work.table.size, np.inf), np.full(work.table.size, -np.inf)
    np.minimum.at(lowest, work.entries, fitter.log.g)
    np.maximum.at(highest, work.entries, fitter.log.g)
    theirs, slack = fitter.theirs, 1e-4 * np.abs(fitter.log.g).max()
    outside = (theirs < lowest - slack) | (theirs > highest + slack)
    changed = np.isfinite(theirs) & (theirs != attempt.start.values) & (theirs != 0)
    return not (outside & changed & work.visited).any()
