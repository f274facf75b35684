"""Estimating a given policy's values, by all five estimators."""

import math
from typing import Any

import numpy as np

from mcplay.compiling import compiled, inlined
from mcplay.games.table import END
from mcplay.learning import kernel_inputs as inputs
from mcplay.learning.kernel_inputs import (
    ANY_ACTION,
    AliasTable,
    EpisodeBuffer,
    Estimator,
    Policy,
    Tallies,
)
from mcplay.learning.kernels.chance import (
    start_bits,
    uint,
)
from mcplay.learning.kernels.playing import (
    count_episode,
    exploring_start,
    own_start,
    roll_out,
    total_reward,
)

_RESCALE = 100  # weights are kept within 2 ** ±100, and the doublings are counted apart


@inlined
def _rescale(tally: Any, scale: int) -> None:
    factor = 2.0 ** float(min(tally["scale"] - scale, 0))
    tally["x"], tally["w"] = tally["x"] * factor, tally["w"] * factor
    tally["open_x"], tally["open_w"] = tally["open_x"] * factor, tally["open_w"] * factor
    factor *= factor
    tally["xx"], tally["xw"] = tally["xx"] * factor, tally["xw"] * factor
    tally["ww"], tally["scale"] = tally["ww"] * factor, scale


@inlined
def _tally(tally: Any, x: float, w: float, scale: int, how: Estimator, first: bool) -> None:
    """Add x · 2**scale, of weight w · 2**scale, to the average Σx / Σw.

    An episode's visits are gathered until its `first` one, as only whole episodes are independent
    and so fit for a standard error. A visit that does not count adds 0, which is quicker than
    asking whether to add it.
    """
    if not how.weighted:
        w = 1.0
        if scale:
            x = max(-1e140, min(1e140, x * 2.0 ** float(min(scale, 700))))
    elif scale != tally["scale"] and w > 0 and (first or how.every_visit):
        if scale < tally["scale"] and tally["w"] + tally["open_w"] > 0:
            factor = 2.0 ** float(scale - tally["scale"])
            x, w = x * factor, w * factor
        else:
            _rescale(tally, scale)

    if how.every_visit:
        x, w = x + tally["open_x"], w + tally["open_w"]
        tally["open_x"], tally["open_w"] = (0.0, 0.0) if first else (x, w)
    x, w = (x, w) if first else (0.0, 0.0)
    tally["x"] += x
    tally["w"] += w
    tally["xx"] += x * x
    tally["xw"] += x * w
    tally["ww"] += w * w
    tally["samples"] += first


@inlined
def evaluate(
    tallies: Tallies, estimator: Estimator, episode: EpisodeBuffer, steps: int, from_start: bool
) -> None:
    """The backward pass of Monte Carlo prediction, for all five estimators.

    With ρ = π(A|S) / b(A|S), a step's weight w and weighted return x follow from the next step's:

        for Q(S, A):   w ← stop + (1 - stop) · w        x ← R · w + γ · x
        for V(S):      w ← ρ · w                        x ← ρ · x

    `stop` = 0 weighs the whole return by the whole product of ratios (equations 5.5 and 5.6).
    `stop` = 1 - γ gives the flat partial returns, each with its own ratio (5.9 and 5.10).
    `stop` = 1 weighs each reward by the ratios up to it (5.15). With b = π, x is just G.
    """
    for t in range(steps - 1, -1, -1):
        s, a = uint(episode.observation[uint(t)]), uint(episode.action[uint(t)])
        tallies.v[s]["first_visit"] = t
        tallies.q[s, a]["first_visit"] = t

    x, w, scale, unit = 0.0, 1.0, 0, 1.0  # x and w are in units of 2**scale, and 1 is `unit`
    for t in range(steps - 1, -1, -1):
        s, a = uint(episode.observation[uint(t)]), uint(episode.action[uint(t)])
        w = estimator.stop * unit + (1 - estimator.stop) * w
        x = episode.reward[uint(t)] * w + estimator.gamma * x
        first = tallies.q[s, a]["first_visit"] == t
        _tally(tallies.q[s, a], x, w, scale, estimator, first)

        ratio = estimator.target[s, a] / episode.chance[uint(t)]
        x, w = ratio * x, ratio * w
        first = tallies.v[s]["first_visit"] == t
        _tally(tallies.v[s], x, w, scale, estimator, first)

        size = w + abs(x) + estimator.stop * unit
        if not 2.0**-_RESCALE <= (size or unit) <= 2.0**_RESCALE:
            shift = math.frexp(size)[1] if size else -scale
            x, w, scale = math.ldexp(x, -shift), math.ldexp(w, -shift), scale + shift
            unit = 2.0 ** float(min(-scale, 1000))
    if from_start:
        _tally(tallies.v[-1], x, w, scale, estimator, True)


@compiled
def evaluate_given(
    tallies: Tallies, estimator: Estimator, episode: EpisodeBuffer, steps: int, totals: np.ndarray
) -> None:
    """Evaluate an episode that was played elsewhere."""
    evaluate(tallies, estimator, episode, steps, True)
    count_episode(totals, episode, steps, total_reward(episode, steps))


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
    assert len(behavior.chances)  # which lets the compiler drop ε-greedy play from the rollout
    while totals[inputs.EPISODES] < until_episode and totals[inputs.STEPS] < until_step:
        number = int(totals[inputs.EPISODES])
        from_start = not (exploring and number % 2)
        if not from_start:
            n_actions = behavior.chances.shape[1]
            state, first_action = exploring_start(table, n_actions, start_bits(rng, number))
        elif start == END:
            state, first_action = own_start(table, start_bits(rng, number))
        else:
            state, first_action = start, ANY_ACTION
        _, steps, earned = roll_out(
            table, behavior, rng, episode, state, first_action, 0, len(episode.action)
        )
        evaluate(tallies, estimator, episode, steps, from_start)
        count_episode(totals, episode, steps, earned)
