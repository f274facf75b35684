"""Who has won a race: whose greedy policy is worth most, or among equals who got there first."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mcplay.reports.report import at_gamma
from mcplay.runs.history import Curve
from mcplay.solver.scoring import Score
from mcplay.words import listed, number


class Finisher(NamedTuple):
    name: str
    score: Score
    curve: Curve


class RaceResult(NamedTuple):
    winners: list[int]  # places in the list of finishers; several after a tie
    sentence: str


def race_result(finishers: Sequence[Finisher]) -> RaceResult:
    """Of two or more racers, after the same number of episodes."""
    values = [-math.inf if one.score.value is None else one.score.value for one in finishers]
    best = max(values)
    if best == -math.inf:
        return RaceResult([], "Nobody wins: no racer's policy is sure to finish.")
    leader = finishers[values.index(best)]
    at = at_gamma(leader.score.gamma)
    if leader.score.interval:
        low = leader.score.interval[0]
        level = [n for n, one in enumerate(finishers) if _may_reach(one.score, low)]
    else:
        level = [n for n, value in enumerate(values) if value >= best - leader.score.tie]
    if len(level) == 1:
        second = sorted(values)[-2]
        lead = "the only policy that is sure to finish"
        if second > -math.inf:
            lead = f"{_gap(best - second)} ahead of {finishers[values.index(second)].name}"
        return RaceResult(level, f"{leader.name} wins with {leader.score.brief}{at}, {lead}.")
    names = listed([finishers[n].name for n in level])
    if not leader.score.exact:
        return RaceResult(level, f"Too close to call: the sampled values of {names} overlap.")
    since = {n: _held_since(finishers[n].curve, best, leader.score.tie) for n in level}
    first = [n for n in level if since[n] == min(since.values())]
    if len(first) > 1:
        names = listed([finishers[n].name for n in first])
        return RaceResult(first, f"A tie: {names} reach {number(best)}{at} together.")
    held = f"which it has held longest: since episode {since[first[0]]:,}"
    return RaceResult(first, f"{finishers[first[0]].name} wins with {number(best)}{at}, {held}.")


def _may_reach(score: Score, value: float) -> bool:
    return score.value is not None and (score.interval or (0, score.value))[1] >= value


def _held_since(curve: Curve, value: float, tie: float) -> int:
    """The first checkpoint from which its value has stayed there."""
    known = ~np.isnan(curve.value)
    lapses = np.flatnonzero(~np.isclose(curve.value[known], value, rtol=0, atol=tie))
    return int(curve.episodes[known][lapses[-1] + 1 if len(lapses) else 0])


def _gap(gap: float) -> str:
    return number(gap) if gap >= 1e-4 else f"{gap:.1g}"
