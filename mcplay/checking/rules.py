"""The rules that a table may have come from: the correct ones, and the known mistakes."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from mcplay.checking.mistakes import possible_in
from mcplay.checking.student_work import StudentWork
from mcplay.checking.variants import (
    Algorithm,
    Cut,
    End,
    Estimate,
    Exit,
    Flush,
    Ratio,
    StepSize,
    Ties,
    Traces,
    Unsure,
    Visits,
)

_USUAL_N = (*range(1, 11), 12, 15, 16, 20, 25, 30, 32, 50, 64, 100)
_USUAL_LAMBDA = (0, 0.1, 0.2, 0.25, 0.3, 0.4, 0.5, 0.6, 0.7, 0.75, 0.8, 0.85, 0.9, 0.95, 0.99, 1)
_USUAL_EPSILON = (0.01, 0.02, 0.05, 0.1, 0.15, 0.2, 0.25, 0.3, 0.4, 0.5, 1)


@dataclass(frozen=True)
class UpdateRule:
    """Several rules have one name if they are ways of writing one method, or one mistake."""

    name: str
    what: str  # follows "Your Q"
    how: Algorithm
    cause: str = ""  # what in the code does this
    instead_of: "UpdateRule | None" = None  # the correct rule that a mistake spoils
    usual: bool = True  # mistakes are looked for in the usual ways of writing a method
    guess: str = ""  # a setting that was not stated, as in "lam=0.8"
    doubt: str = ""  # why a table that this rule gives is neither passed nor failed

    @property
    def correct(self) -> bool:
        return self.instead_of is None

    @property
    def method(self) -> str:
        return (self.instead_of or self).name

    @property
    def bootstraps(self) -> bool:
        return self.how.estimate != Estimate.NONE

    def written(self, words: str = "", **changes: object) -> "UpdateRule":
        """A less usual way to write it."""
        how = self.how._replace(**changes)  # type: ignore[arg-type]
        return replace(self, what=self.what + words, how=how, usual=False)


def correct_rules(work: StudentWork) -> list[UpdateRule]:
    """Those that go with what was stated."""
    rules: list[UpdateRule] = []
    if work.target is not None:
        rules += _prediction(work)
    elif not work.greedy_target:
        rules += _on_policy(work)
    behaves = work.behavior is not None or work.states_epsilon
    if work.width > 1 and behaves and (work.target is None or work.greedy_target):
        rules += _control(work)
    if work.episodes.endings.any():
        closed = ", with unfinished episodes closed by its own estimate"
        rules += [rule.written(closed, cut=Cut.ESTIMATED) for rule in rules if rule.usual]

    rules += _one_step(work)
    if work.states_epsilon:
        rules += _expected_sarsa(work, -1)
    if work.n is not None:
        rules += _n_step(work, work.n)
    if work.lam is not None:
        rules += _with_traces(work, work.lam)
    return rules


def guessed_rules(work: StudentWork) -> Iterator[list[UpdateRule]]:
    """For each method that has a setting of its own, its rules at every usual value."""
    for name, stated, values, rules_at in (
        ("epsilon", work.states_epsilon, _USUAL_EPSILON, _expected_sarsa),
        ("n", work.n is not None, _USUAL_N, _n_step),
        ("lam", work.lam is not None, _USUAL_LAMBDA, _with_traces),
    ):
        rules = []
        for value in values:
            guess = f"{name}={value:g}"
            doubt = f"You stated another {name}. If your code is meant to use that, pass {guess}."
            doubt = doubt if stated else ""
            rules += [replace(rule, guess=guess, doubt=doubt) for rule in rules_at(work, value)]
        if rules:
            yield rules


def mistakes_in(rule: UpdateRule, work: StudentWork) -> Iterator[UpdateRule]:
    """Each way in which one slip spoils a correct rule."""
    for mistake in possible_in(rule.how, work):
        # Any step size that shrinks is sound, but only 1/N makes a Monte Carlo average.
        meant = mistake.is_step_size and work.alpha is None
        meant &= rule.bootstraps or mistake.name in ("average-of-two", "count-of-episodes")
        doubt = "That step size may be meant. If so, pass it as alpha=." if meant else ""
        for change in mistake.ways:
            how = rule.how._replace(**change)
            yield UpdateRule(mistake.name, mistake.what, how, mistake.cause, rule, doubt=doubt)


def second_mistakes(first: UpdateRule, work: StudentWork) -> Iterator[UpdateRule]:
    """Each way to make another slip as well, in some other part of the code."""
    assert first.instead_of is not None
    right = first.instead_of.how._asdict()
    spoiled = {key: value for key, value in first.how._asdict().items() if value != right[key]}
    for other in mistakes_in(first.instead_of, work):
        if other.name != first.name and all(getattr(other.how, k) == right[k] for k in spoiled):
            yield replace(
                first,
                name=f"{first.name} and {other.name}",
                what=f"{first.what}, and also {other.what}",
                how=other.how._replace(**spoiled),
                cause=f"{first.cause} {other.cause}",
                doubt=first.doubt and other.doubt,
            )


def _step_sizes(work: StudentWork) -> list[tuple[StepSize, str]]:
    """Each way to read the stated α, and how to say it."""
    alpha, average = work.alpha, (StepSize.AVERAGE, "steps of 1/N")
    if alpha is None:
        return [average]
    if work.constant_alpha:
        return [(StepSize.ALPHA, f"α = {work.constant_alpha:g}")]
    averages = np.allclose(alpha * np.arange(1, len(alpha) + 1), 1, 1e-9, 0)
    by_count = average if averages else (StepSize.ALPHA_BY_COUNT, "α by each entry's count")
    return [by_count, (StepSize.ALPHA, "α by the episode's number")]


def _ways_to_average(work: StudentWork) -> Iterator[tuple[str, str, Algorithm]]:
    for step, words in _step_sizes(work):
        kind = "average" if step == StepSize.AVERAGE else f"update with {words}"
        yield "first-visit", kind, Algorithm(step=step)
        yield "every-visit", kind, Algorithm(step=step, visits=Visits.EVERY)
        if step != StepSize.AVERAGE:
            yield "every-visit", kind, Algorithm(step=step, visits=Visits.EVERY, forwards=True)


def _on_policy(work: StudentWork) -> Iterator[UpdateRule]:
    for name, kind, how in _ways_to_average(work):
        yield UpdateRule(name, f"is the {name} {kind}", how)
    for name, _, how in _ways_to_average(work):
        if how.step == StepSize.AVERAGE:  # as Easy21 is usually written
            what = f"is the {name} update with steps of 1/N, where N is counted during play"
            for forwards in (True, False):
                way = how._replace(step=StepSize.COUNTED_IN_PLAY, forwards=forwards)
                yield UpdateRule(name, what, way, usual=False)


def _prediction(work: StudentWork) -> Iterator[UpdateRule]:
    for name, ratio, title in (
        ("weighted", Ratio.WEIGHTED, "weighted"),
        ("ordinary", Ratio.ORDINARY, "ordinary"),
        ("per-decision", Ratio.PER_DECISION, "per-decision"),
        ("discount-aware-weighted", Ratio.AWARE_WEIGHTED, "weighted discount-aware"),
        ("discount-aware", Ratio.AWARE_ORDINARY, "ordinary discount-aware"),
    ):
        usual = name == work.method or not name.startswith("discount-aware")
        if work.gamma == 1 and not usual:  # then they are the first two
            continue
        for visits, _, how in _ways_to_average(work):
            what = f"is {title} importance sampling ({visits})"
            how = how._replace(ratio=ratio, own_action=work.width == 1)
            yield UpdateRule(name, what, how, usual=usual)
            if ratio == Ratio.WEIGHTED and work.width > 1:  # a pair's own factor cancels out
                yield UpdateRule(name, what, how._replace(own_action=True), usual=False)


def _control(work: StudentWork) -> Iterator[UpdateRule]:
    what = "is off-policy control with weighted importance sampling"
    book = [
        Algorithm(ratio=Ratio.CONTROL, visits=Visits.EVERY, step=step)
        for step, _ in _step_sizes(work)
    ]
    ways = [*book] if work.behavior is not None else []
    if work.states_epsilon:
        ways += [how._replace(behavior_follows=True) for how in book]
    for how in ways:
        yield UpdateRule("off-policy", what, how)
        others = [how._replace(visits=Visits.FIRST), how._replace(own_action=True)]
        for ties in (Ties.HIGHEST, Ties.SHARED, Ties.ANY):
            others.append(how._replace(target_ties=ties))
        others.append(how._replace(exit=Exit.AS_PLAYED))
        if how.behavior_follows:
            others.append(how._replace(exit=Exit.AS_PLAYED, unsure=Unsure.NEVER_UPDATED))
            others.append(how._replace(explores_others=True))
            others += [how._replace(unsure=u) for u in (Unsure.ALL_EQUAL, Unsure.NEVER_UPDATED)]
            others.append(how._replace(target_ties=Ties.HIGHEST, behavior_ties=Ties.HIGHEST))
            for ties in (Ties.LOWEST, Ties.SHARED, Ties.ANY):
                others.append(how._replace(target_ties=ties, behavior_ties=Ties.SHARED))
        yield from (UpdateRule("off-policy", what, other, usual=False) for other in others)


def _one_step(work: StudentWork) -> Iterator[UpdateRule]:
    if work.width == 1:
        yield from _bootstrapping(work, "td0", "TD(0)", Algorithm())
    else:
        yield from _bootstrapping(work, "sarsa", "Sarsa", Algorithm())
        yield from _bootstrapping(work, "q-learning", "Q-learning", Algorithm(), Estimate.BEST)


def _expected_sarsa(work: StudentWork, epsilon: float) -> Iterator[UpdateRule]:
    """A negative `epsilon` stands for the one that was stated."""
    title = "Expected Sarsa" + (f" at ε = {epsilon:g}" if epsilon >= 0 else "")
    if epsilon == 1:
        title += ", which takes the plain mean of the next values,"
    how = Algorithm(epsilon=float(epsilon))
    if work.width > 1:
        for rule in _bootstrapping(work, "expected-sarsa", title, how, Estimate.EXPECTED):
            yield from (rule, rule.written(explores_others=True))


def _n_step(work: StudentWork, n: float) -> Iterator[UpdateRule]:
    name, title = ("n-step-sarsa", "Sarsa") if work.width > 1 else ("n-step-td", "TD")
    how = Algorithm(n=min(int(n), work.episodes.longest + 1))
    for rule in _bootstrapping(work, name, f"{n}-step {title}", how):
        yield from (rule, rule.written(forwards=False))
        if rule.usual and work.episodes.endings.any():
            yield rule.written(flush=Flush.UNLESS_CUT)


def _with_traces(work: StudentWork, lam: float) -> Iterator[UpdateRule]:
    name, title = ("sarsa-lambda", "Sarsa") if work.width > 1 else ("td-lambda", "TD")
    for traces, kind in ((Traces.ACCUMULATING, "accumulating"), (Traces.REPLACING, "replacing")):
        how = Algorithm(lam=float(lam), traces=traces)
        for rule in _bootstrapping(
            work, name, f"{title}(λ) at λ = {lam:g}, by {kind} traces,", how
        ):
            ways = [rule]
            if traces == Traces.REPLACING and work.width > 1:
                ways.append(rule.written(traces=Traces.REPLACING_ROW))
            yield from ways
            if rule.how.step != StepSize.ALPHA:
                yield from (replace(way.written(own_counts=True), usual=way.usual) for way in ways)


def _bootstrapping(
    work: StudentWork, name: str, title: str, how: Algorithm, estimate: Estimate = Estimate.TAKEN
) -> Iterator[UpdateRule]:
    """A temporal-difference method, with each step size and each right way to close a cut."""
    on_policy = work.target is None and not work.greedy_target
    if not (on_policy or name == work.method or (work.greedy_target and name == "q-learning")):
        return
    how = how._replace(estimate=estimate, visits=Visits.EVERY, forwards=True, cut=Cut.ESTIMATED)
    for step, words in _step_sizes(work):
        rule = UpdateRule(name, f"is {title} with {words}", how._replace(step=step))
        yield rule
        if work.episodes.endings.any():
            yield rule.written(", less the last step of each unfinished episode", cut=Cut.SKIPPED)
        if work.has_own_time_limit:
            yield replace(rule.written(end=End.LAST_OBSERVATION), usual=True)
