"""Where play differs from the chances that it should follow, by more than luck explains.

One state is seldom played often enough to show a chance that is a little off. So each outcome is
also counted with its like from other states: all the hits after which the total fell, say.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping
from typing import Any, NamedTuple

SeenState = tuple[Any, ...]
SeenOutcome = tuple[SeenState | None, float]
"""The next state, or None at the end, and the reward."""

FALSE_ALARMS = 1e-6
"""How often right play is found to differ, at most."""

# The plainest first. A reward that is off is often just the result of a move that is off.
_KINDS = ("is", "falls", "rises", "changes", "ends", "reward", "outcome", "likeliest")


class Sample(NamedTuple):
    """What came of one action in one state. For the starts, there is no state and no action."""

    state: SeenState | None
    action: int | None
    counts: Mapping[SeenOutcome, int]
    chances: Mapping[SeenOutcome, float]


class Effect(NamedTuple):
    """Something that a step, or a start, does or does not do."""

    kind: str  # one of _KINDS
    action: int | None
    where: Any = None  # for an outcome the state, and otherwise which part of the state
    what: Hashable = None


class Difference(NamedTuple):
    effect: Effect
    seen: int
    expected: float
    trials: int

    @property
    def surprise(self) -> float:
        return surprise(self.seen, self.expected, self.trials)


def surprise(seen: float, expected: float, trials: float) -> float:
    """Chernoff's bound: a count as far out as `seen` has a chance below exp(-this)."""
    hits, misses = (seen, expected), (trials - seen, trials - expected)
    return sum(
        count * math.log(count / max(mean, 1e-300)) for count, mean in (hits, misses) if count > 0
    )


def plainest(samples: list[Sample]) -> Difference | None:
    """Of the differences that luck does not explain, the one that tells a person most."""
    impossible = [
        Difference(Effect("outcome", one.action, one.state, outcome), count, 0, _total(one))
        for one in samples
        for outcome, count in one.counts.items()
        if not one.chances.get(outcome)
    ]
    counted = _counted([one for one in samples if len(one.chances) > 1])
    bar = math.log(2 * max(len(counted), 1) / FALSE_ALARMS)
    beyond = [one for one in counted if one.expected and one.surprise > bar]
    never_dealt = [one for one in beyond if one.effect.kind == "is" and not one.seen]
    if impossible and not never_dealt:
        return max(impossible, key=lambda one: one.seen)
    return min(
        never_dealt or beyond,
        key=lambda one: (_KINDS.index(one.effect.kind), -one.surprise),
        default=None,
    )


def _total(sample: Sample) -> int:
    return sum(sample.counts.values())


def _counted(samples: list[Sample]) -> list[Difference]:
    seen: Counter[Effect] = Counter()
    expected: dict[Effect, float] = defaultdict(float)
    by_action: Counter[int | None] = Counter()
    alone = []
    for sample in samples:
        total, likeliest = _total(sample), max(sample.chances, key=sample.chances.__getitem__)
        by_action[sample.action] += total
        for outcome in {**sample.chances, **sample.counts}:
            count, chance = sample.counts.get(outcome, 0), sample.chances.get(outcome, 0)
            effect = Effect("outcome", sample.action, sample.state, outcome)
            alone.append(Difference(effect, count, chance * total, total))
            for effect in _effects(sample, outcome, outcome == likeliest):
                seen[effect] += count
                expected[effect] += chance * total
    pooled = [Difference(e, seen[e], expected[e], by_action[e.action]) for e in expected]
    return pooled + alone


def _effects(sample: Sample, outcome: SeenOutcome, is_likeliest: bool) -> Iterator[Effect]:
    action, (following, reward) = sample.action, outcome
    if sample.state is None:
        yield from (Effect("is", None, part, value) for part, value in enumerate(following or ()))
        return
    if is_likeliest:
        yield Effect("likeliest", action)
    yield Effect("reward", action, what=reward)
    if following is None:
        yield Effect("ends", action)
        return
    for part, (before, after) in enumerate(zip(sample.state, following, strict=True)):
        if isinstance(after, str):  # a word that the game does not have
            continue
        yield Effect("changes", action, part, after - before)
        if after != before:
            yield Effect("rises" if after > before else "falls", action, part)


def in_words(
    difference: Difference,
    parts: tuple[str, ...],
    state_name: Callable[[SeenState], str],
    action_name: Callable[[int], str],
) -> str:
    """`parts` are the names of a state's parts."""
    (kind, action, where, what), seen, expected, trials = difference
    should = f"It should be about {expected:,.0f} ({expected / trials:.1%})."
    times = (
        f"{seen:,} of {trials:,} {'starts' if action is None else 'times'} ({seen / trials:.1%})"
    )
    ending = f"in {times}. {should if expected else 'That cannot happen.'}"
    if kind == "outcome":
        assert isinstance(what, tuple)
        following, reward = what
        if action is None:
            return f"Play begins at {state_name(following)} {ending}"
        result = "ends the episode" if following is None else f"leads to {state_name(following)}"
        step = f"At {state_name(where)}, {action_name(action)}"
        return f"{step} {result} with reward {reward:g} {ending}"
    if action is None:
        return f"Play begins with {parts[where]} = {what} {ending}"
    part = "" if where is None else parts[where]
    happens = {
        "likeliest": "the likeliest outcome comes",
        "reward": f"the reward is {what or 0:g}",
        "ends": "the episode ends",
        "changes": f"{part} changes by {what:+}" if what else f"{part} stays the same",
    }
    return f"After {action_name(action)}, {happens.get(kind, f'{part} {kind}')} {ending}"
