"""The rules that a table may have come from: the correct ones, and the known mistakes."""

from collections.abc import Iterator
from dataclasses import dataclass

from mcplay.checking.mistakes import possible_in
from mcplay.checking.switches import (
    Ratio,
    Step,
    Switches,
    Ties,
    Unsure,
    Visits,
)
from mcplay.checking.work import Work

MONTE_CARLO = ("first-visit", "every-visit")
IMPORTANCE_SAMPLING = ("ordinary", "weighted", "per-decision", "discounting-aware")
TEMPORAL_DIFFERENCE = (
    "td0", "sarsa", "q-learning", "expected-sarsa", "n-step-sarsa", "sarsa-lambda",
)  # fmt: skip
RULE_NAMES = (*MONTE_CARLO, *IMPORTANCE_SAMPLING, "off-policy", *TEMPORAL_DIFFERENCE)
"""The correct rules, which `method` may name."""


@dataclass(frozen=True)
class UpdateRule:
    """Several rules have one name if they are ways of writing one method, or one mistake."""

    name: str
    what: str  # follows "Your Q"
    how: Switches
    cause: str = ""  # what in the code does this
    instead_of: "UpdateRule | None" = None  # the correct rule that a mistake spoils
    usual: bool = True  # mistakes are looked for in the usual ways of writing a method

    @property
    def correct(self) -> bool:
        return self.instead_of is None


def correct_rules(work: Work) -> list[UpdateRule]:
    rules: list[UpdateRule] = []
    if work.target is not None:
        rules += _prediction(work)
    elif not work.greedy_target:
        rules += _on_policy(work)
    behaves = work.behavior is not None or work.states_epsilon
    if work.width > 1 and behaves and (work.target is None or work.greedy_target):
        rules += _control(work)
    if work.episodes.endings.any():
        rules += [
            UpdateRule(r.name, f"{r.what}, with unfinished episodes closed by its own estimate",
                 r.how._replace(closes_cuts=True), usual=False)
            for r in rules
            if r.usual
        ]  # fmt: skip
    return rules


def _ways_to_average(work: Work) -> Iterator[tuple[str, str, Switches]]:
    step = Step.AVERAGE if work.alpha is None else Step.ALPHA
    alpha = f"α = {work.constant_alpha:g}" if work.constant_alpha else "each episode's α"
    kind = "average" if work.alpha is None else f"update with {alpha}"
    yield "first-visit", kind, Switches(step=step)
    yield "every-visit", kind, Switches(step=step, visits=Visits.EVERY)
    if work.alpha is not None:
        yield "every-visit", kind, Switches(step=step, visits=Visits.EVERY, forwards=True)


def _on_policy(work: Work) -> Iterator[UpdateRule]:
    for name, kind, how in _ways_to_average(work):
        yield UpdateRule(name, f"is the {name} {kind}", how)
    if work.alpha is None:  # as Easy21 is usually written
        for name, _, how in _ways_to_average(work):
            what = f"is the {name} update with steps of 1/N, where N is counted during play"
            for forwards in (True, False):
                way = how._replace(step=Step.COUNTED_IN_PLAY, forwards=forwards)
                yield UpdateRule(name, what, way, usual=False)


def _prediction(work: Work) -> Iterator[UpdateRule]:
    for name, ratio, title in (
        ("weighted", Ratio.WEIGHTED, "weighted"),
        ("ordinary", Ratio.ORDINARY, "ordinary"),
        ("per-decision", Ratio.PER_DECISION, "per-decision"),
        ("discounting-aware", Ratio.AWARE_WEIGHTED, "weighted discounting-aware"),
        ("discounting-aware", Ratio.AWARE_ORDINARY, "ordinary discounting-aware"),
    ):
        if name == "discounting-aware" and work.gamma == 1:
            continue
        for visits, _, how in _ways_to_average(work):
            what = f"is {title} importance sampling ({visits})"
            how = how._replace(ratio=ratio, own_action=work.width == 1)
            yield UpdateRule(name, what, how, usual=name != "discounting-aware")
            if ratio == Ratio.WEIGHTED and work.width > 1:  # a pair's own factor cancels out
                yield UpdateRule(name, what, how._replace(own_action=True), usual=False)


def _control(work: Work) -> Iterator[UpdateRule]:
    what = "is off-policy control with weighted importance sampling"
    step = Step.AVERAGE if work.alpha is None else Step.ALPHA
    book = Switches(ratio=Ratio.CONTROL, visits=Visits.EVERY, step=step)
    ways = [book] if work.behavior is not None else []
    if work.states_epsilon:
        ways.append(book._replace(behavior_follows=True))
    for how in ways:
        yield UpdateRule("off-policy", what, how)
        others = [how._replace(visits=Visits.FIRST), how._replace(own_action=True)]
        for ties in (Ties.HIGHEST, Ties.SHARED, Ties.ANY):
            others.append(how._replace(target_ties=ties))
        if how.behavior_follows:
            others.append(how._replace(explores_others=True))
            others += [how._replace(unsure=u) for u in (Unsure.ALL_EQUAL, Unsure.NEVER_UPDATED)]
            others.append(how._replace(target_ties=Ties.HIGHEST, behavior_ties=Ties.HIGHEST))
            for ties in (Ties.LOWEST, Ties.SHARED, Ties.ANY):
                others.append(how._replace(target_ties=ties, behavior_ties=Ties.SHARED))
        yield from (UpdateRule("off-policy", what, other, usual=False) for other in others)


def mistakes_in(rule: UpdateRule, work: Work) -> Iterator[UpdateRule]:
    """Each way in which one slip spoils a correct rule."""
    for mistake in possible_in(rule.how, work):
        for change in mistake.ways:
            yield UpdateRule(
                mistake.name, mistake.what, rule.how._replace(**change), mistake.cause, rule
            )
