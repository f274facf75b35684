"""One episode's returns and importance weights, right or wrong. Compiled, for replay.py."""

import numpy as np

from mcplay.checking.replay_inputs import Steps
from mcplay.checking.switches import Exit, Factor, Ratio, Return, Switches
from mcplay.compiling import inlined


@inlined
def fill_returns(
    rewards: np.ndarray,
    first: int,
    end: int,
    how: Switches,
    gamma: float,
    tail: float,
    carried: float,
    g: np.ndarray,
) -> None:
    """`tail` is what follows the last step, and `carried` the last episode's return."""
    kind = how.returns
    if kind == Return.FORWARDS or kind == Return.FORWARDS_POWERS:
        total, power = 0.0, 1.0
        for t in range(first, end):
            if kind == Return.FORWARDS:
                total = gamma * total + rewards[t]
            else:
                total += power * rewards[t]
                power *= gamma
            g[t] = total
        return

    # The rest are all G = keep × G + take × R, backwards.
    keep, take = gamma, 1.0
    if kind == Return.UNDISCOUNTED or kind == Return.TOTAL or kind == Return.FROM_END:
        keep = 1.0
    elif kind == Return.DISCOUNTED_EARLY:
        take = gamma
    elif kind == Return.DISCOUNTED_ONCE:
        keep, take = 1.0, gamma
    elif kind == Return.ADDED_TWICE:
        keep = 1 + gamma
    elif kind == Return.REWARD:
        keep = 0.0
    total = carried if kind == Return.NOT_RESET else tail
    for t in range(end - 1, first - 1, -1):
        reward, later = rewards[t], total
        if kind == Return.REWARDS_EARLY:
            reward = rewards[t - 1] if t > first else 0.0
        total = keep * total + take * reward
        if kind == Return.FROM_END:
            take *= gamma
        if kind == Return.ONE_LATE:
            g[t] = later
        elif kind == Return.ONE_LATE_DISCOUNTED:
            g[t] = gamma * later
        elif kind == Return.ONE_EARLY:
            g[t] = gamma * total + (rewards[t - 1] if t > first else 0.0)
        elif kind == Return.LAST_REWARD:
            g[t] = rewards[end - 1]
        else:
            g[t] = total

    if kind == Return.WHOLE or kind == Return.TOTAL:
        for t in range(first, end):
            g[t] = total
    elif kind == Return.FROM_START:
        power = 1.0
        for t in range(first, end):
            g[t] *= power
            power *= gamma


@inlined
def fill_weights(
    steps: Steps,
    first: int,
    end: int,
    how: Switches,
    gamma: float,
    carried: float,
    g: np.ndarray,
    w: np.ndarray,
) -> float:
    """Make every estimator a weighted average of `g`, with weights `w`. Gives the last ratio."""
    if how.ratio == Ratio.NONE or how.ratio == Ratio.CONTROL:
        for t in range(first, end):
            w[t] = 1.0
        return carried

    whole = 1.0
    if how.factor == Factor.WHOLE_EPISODE:
        for t in range(first, end):
            whole *= _factor(steps, t, how)
    aware = how.ratio == Ratio.AWARE_ORDINARY or how.ratio == Ratio.AWARE_WEIGHTED
    later_ratio = carried if how.factor == Factor.NOT_RESET else 1.0
    later_sum = 0.0  # of the rewards after step t, each times its own ratio
    for t in range(end - 1, first - 1, -1):
        factor = _factor(steps, t, how)
        if aware:  # as if the episode ended here with chance 1 - γ
            later_ratio = 1 - gamma + gamma * later_ratio
        scaled = steps.rewards[t] * (later_ratio if aware else 1.0) + gamma * later_sum
        later_sum = factor * scaled
        ratio = later_ratio
        later_ratio = factor if how.factor == Factor.NOT_MULTIPLIED else factor * later_ratio
        if how.own_action:
            ratio, scaled = later_ratio, later_sum
        if how.factor == Factor.WHOLE_EPISODE:
            ratio = whole

        if how.ratio == Ratio.WEIGHTED:
            w[t] = ratio
        elif how.ratio == Ratio.AWARE_WEIGHTED:
            g[t], w[t] = scaled / ratio if ratio > 0 else 0.0, ratio
        else:
            g[t] = ratio * g[t] if how.ratio == Ratio.ORDINARY else scaled
            w[t] = 0.0 if ratio == 0 and how.exit == Exit.EARLY else 1.0
    return later_ratio


@inlined
def _factor(steps: Steps, t: int, how: Switches) -> float:
    pi, b = steps.target[t], steps.behavior[t]
    if pi == 0 or how.factor == Factor.TARGET_ONLY:
        return pi
    return b / pi if how.factor == Factor.INVERTED else pi / b
