"""Estimating a given policy's values, by all five estimators."""

import math
from typing import Any

import numpy as np

from mcplay.compiling import compiled, inlined
from mcplay.learning import kernel_inputs as inputs
from mcplay.learning.kernel_inputs import ANY_ACTION, AliasTable, EpisodeBuffer, Policy
from mcplay.learning.kernels.chance import coming_bits, signed, start_bits, uint
from mcplay.learning.kernels.playing import (
    choose_by_chances,
    count_episode,
    exploring_start,
    own_start,
    roll_out,
    total_reward,
)
from mcplay.learning.tallies import Estimator, Tallies
from mcplay.mdp.outcomes import END

_RANGE = 2.0**100  # a weight is kept within this factor of 1, and its doublings are counted apart
_HUGE = 1e90  # sums of its square are still floats


@inlined
def _change_units(tally: Any, doublings: int) -> None:
    factor = 2.0 ** float(min(tally["doublings"] - doublings, 0))
    square = factor * factor
    tally["open_x"], tally["open_w"] = tally["open_x"] * factor, tally["open_w"] * factor
    tally["d"], tally["w"] = tally["d"] * factor, tally["w"] * factor
    tally["dd"], tally["dw"] = tally["dd"] * square, tally["dw"] * square
    tally["ww"] *= square
    tally["doublings"] = doublings


@inlined
def _add_episode(tally: Any, x: float, w: float) -> None:
    tally["samples"] += 1
    if tally["w"] == 0 and w > 0:
        tally["pivot"] = x / w
    d = x - tally["pivot"] * w
    tally["d"] += d
    tally["w"] += w
    tally["dd"] += d * d
    tally["dw"] += d * w
    tally["ww"] += w * w


@inlined
def _add_visit(tally: Any, x: float, w: float, doublings: int, how: Estimator, first: bool) -> None:
    """Add x · 2**doublings, of weight w · 2**doublings, to the average Σx / Σw.

    Visits come last to first. They are gathered until the `first`, as only whole episodes are
    independent and so fit for a standard error.
    """
    if not (first or how.every_visit):
        return
    if not how.weighted:
        w = 1.0
        if doublings:
            x = max(-_HUGE, min(_HUGE, x * 2.0 ** float(min(doublings, 700))))
    elif doublings != tally["doublings"] and w > 0:
        if doublings < tally["doublings"] and tally["w"] + tally["open_w"] > 0:
            factor = 2.0 ** float(doublings - tally["doublings"])
            x, w = x * factor, w * factor
        else:
            _change_units(tally, doublings)

    if how.every_visit:
        x, w = x + tally["open_x"], w + tally["open_w"]
        tally["open_x"], tally["open_w"] = (0.0, 0.0) if first else (x, w)
        tally["revisits"] += not first
    if first:
        _add_episode(tally, x, w)


@inlined
def _mean_so_far(tally: Any) -> float:
    """The average, with the visits gathered from the episode in hand. NaN with no weight."""
    d = tally["d"] + tally["open_x"] - tally["pivot"] * tally["open_w"]
    w = tally["w"] + tally["open_w"]
    return tally["pivot"] if d == 0 and w > 0 else (tally["pivot"] * w + d) / w


@inlined
def _mark_first_visits(tallies: Tallies, episode: EpisodeBuffer, steps: int) -> None:
    for t in range(steps - 1, -1, -1):
        s, a = uint(episode.observation[uint(t)]), uint(episode.action[uint(t)])
        tallies.v[s]["first_visit"] = t
        tallies.q[s, a]["first_visit"] = t


@inlined
def _in_range(
    WG: float, W: float, doublings: int, one: float, stop: float
) -> tuple[float, float, int, float]:
    """The same, in units that a long product of ratios cannot overflow. `one` is 1 in them."""
    size = W + abs(WG) + stop * one
    if 1 / _RANGE <= (size or one) <= _RANGE:
        return WG, W, doublings, one
    shift = math.frexp(size)[1] if size else -doublings
    doublings += shift
    one = 2.0 ** float(min(-doublings, 1000))
    return math.ldexp(WG, -shift), math.ldexp(W, -shift), doublings, one


@inlined
def evaluate(
    tallies: Tallies,
    how: Estimator,
    episode: EpisodeBuffer,
    steps: int,
    from_start: bool,
    updates: np.ndarray | None,
) -> None:
    """The backward pass of Monte Carlo prediction, for all five estimators.

    With ρ = π(A|S) / b(A|S), a step's weight W and weighted return WG follow from the next step's:

        for Q(S, A):   W ← stop + (1 - stop) · W        WG ← W · R + γ · WG
        for V(S):      W ← ρ · W                        WG ← ρ · WG

    `stop` = 0 weighs the whole return by the whole product of ratios, so that WG is W · G
    (equations 5.5 and 5.6). `stop` = 1 - γ gives the flat partial returns, each with its own ratio
    (5.9 and 5.10). `stop` = 1 weighs each reward by the ratios up to it (5.15).

    `updates` gets what was done to V at each step.
    """
    _mark_first_visits(tallies, episode, steps)
    G, W, WG = 0.0, 1.0, 0.0
    doublings, one = 0, 1.0
    for t in range(steps - 1, -1, -1):
        s, a = uint(episode.observation[uint(t)]), uint(episode.action[uint(t)])
        R, Q, V = episode.reward[uint(t)], tallies.q[s, a], tallies.v[s]
        rho = how.target[s, a] / episode.chance[uint(t)]

        G = R + how.gamma * G
        W = how.stop * one + (1 - how.stop) * W
        WG = W * R + how.gamma * WG
        _add_visit(Q, WG, W, doublings, how, Q["first_visit"] == t)

        W, WG = rho * W, rho * WG
        if updates is not None:
            updates[t]["G"], updates[t]["before"] = G, _mean_so_far(V)
            updates[t]["W"] = math.ldexp(W, doublings)
            updates[t]["weighted_G"] = math.ldexp(WG, doublings)
        _add_visit(V, WG, W, doublings, how, V["first_visit"] == t)
        if updates is not None:
            updates[t]["after"] = _mean_so_far(V)

        WG, W, doublings, one = _in_range(WG, W, doublings, one, how.stop)

    if from_start:
        _add_visit(tallies.v[-1], WG, W, doublings, how, True)


@compiled
def evaluate_given(
    tallies: Tallies, estimator: Estimator, episode: EpisodeBuffer, steps: int, totals: np.ndarray
) -> None:
    """Evaluate an episode that was played elsewhere."""
    evaluate(tallies, estimator, episode, steps, True, None)
    count_episode(totals, episode, steps, total_reward(episode, steps), 1.0)
    G = 0.0
    for t in range(steps - 1, -1, -1):
        G = episode.reward[uint(t)] + estimator.gamma * G
        tallies.returns[0] = min(tallies.returns[0], G)
        tallies.returns[1] = max(tallies.returns[1], G)


@compiled
def evaluate_noting(
    tallies: Tallies, estimator: Estimator, episode: EpisodeBuffer, updates: np.ndarray
) -> None:
    """Evaluate an episode, and fill in `updates`, which has an `UPDATE` for each of its steps."""
    evaluate(tallies, estimator, episode, len(updates), False, updates)


@compiled
def predict(
    table: AliasTable,
    behavior: Policy,
    tallies: Tallies,
    estimator: Estimator,
    start: int,
    exploring: bool,
    rng: np.ndarray,
    episode: EpisodeBuffer,
    totals: np.ndarray,
    until_episode: int,
    until_step: int,
) -> None:
    """Play and evaluate episodes from the state `start`, or with END from the game's own.

    If `exploring`, every second episode begins at a random pair instead.
    """
    cap, bits = len(episode.action), coming_bits(rng)
    while totals[inputs.EPISODES] < until_episode and totals[inputs.STEPS] < until_step:
        number = signed(totals[inputs.EPISODES])
        from_start = not (exploring and number % 2)
        if not from_start:
            state, first_action = exploring_start(table, start_bits(rng, number))
        elif start == END:
            state, first_action = own_start(table, start_bits(rng, number))
        else:
            state, first_action = start, ANY_ACTION
        _, steps, earned, bits = roll_out(
            table, choose_by_chances, behavior, rng, bits, episode, state, first_action, 0, cap
        )
        evaluate(tallies, estimator, episode, steps, from_start, None)
        count_episode(totals, episode, steps, earned, 1.0)
