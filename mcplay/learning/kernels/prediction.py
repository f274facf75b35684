"""Estimating a given policy's values, by all five estimators."""

import math

import numpy as np

from mcplay.compiling import compiled, inlined
from mcplay.games.table import END
from mcplay.learning import kernel_inputs as inputs
from mcplay.learning.kernel_inputs import ANY_ACTION, AliasTable, EpisodeBuffer, Policy
from mcplay.learning.kernels.averaging import HUGE, add_visit, mean_so_far
from mcplay.learning.kernels.chance import start_bits, uint
from mcplay.learning.kernels.playing import (
    count_episode,
    exploring_start,
    own_start,
    roll_out,
    total_reward,
)
from mcplay.learning.tallies import Estimator, Tallies

_RANGE = 2.0**100  # a weight is kept within this factor of 1, and its doublings are counted apart


@inlined
def _mark_first_visits(tallies: Tallies, episode: EpisodeBuffer, steps: int) -> None:
    for t in range(steps - 1, -1, -1):
        s, a = uint(episode.observation[uint(t)]), uint(episode.action[uint(t)])
        tallies.v[s]["first_visit"] = t
        tallies.q[s, a]["first_visit"] = t


@inlined
def _note_rewards(tallies: Tallies, episode: EpisodeBuffer, steps: int) -> None:
    for t in range(steps):
        reward = episode.reward[uint(t)]
        if not tallies.rewards[0] <= reward <= tallies.rewards[1]:
            tallies.rewards[0] = min(tallies.rewards[0], reward)
            tallies.rewards[1] = max(tallies.rewards[1], reward)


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

    `reach` is the product of ratios as far as this estimator depends on it, `peak` the highest that
    it gets on the way, and `drift` how much such an episode spreads it. They change no estimate,
    and tell whether a sample supports an error bar. `updates` gets what was done to V at each step.
    """
    _mark_first_visits(tallies, episode, steps)
    _note_rewards(tallies, episode, steps)
    G, W, WG = 0.0, 1.0, 0.0
    reach, peak, drift = 1.0, 1.0, 0.0
    doublings, one, fading, possible = 0, 1.0, min(how.stop, 1 - how.gamma), True
    for t in range(steps - 1, -1, -1):
        s, a = uint(episode.observation[uint(t)]), uint(episode.action[uint(t)])
        R, Q, V = episode.reward[uint(t)], tallies.q[s, a], tallies.v[s]
        rho = how.target[s, a] / episode.chance[uint(t)]

        G = R + how.gamma * G
        W = how.stop * one + (1 - how.stop) * W
        WG = W * R + how.gamma * WG
        reach, peak = fading + (1 - fading) * reach, max(fading + (1 - fading) * peak, 1.0)
        add_visit(Q, WG, W, doublings, (reach, peak, drift), how, Q["first_visit"] == t)

        W, WG = rho * W, rho * WG
        reach, peak = min(rho * reach, HUGE), min(rho * peak, HUGE)
        drift = how.drift[s] + (1 - fading) * drift
        if updates is not None:
            updates[t]["G"], updates[t]["before"] = G, mean_so_far(V)
            updates[t]["W"] = math.ldexp(W, doublings)
            updates[t]["weighted_G"] = math.ldexp(WG, doublings)
        add_visit(V, WG, W, doublings, (reach, peak, drift), how, V["first_visit"] == t)
        if updates is not None:
            updates[t]["after"] = mean_so_far(V)

        possible &= rho > 0
        WG, W, doublings, one = _in_range(WG, W, doublings, one, how.stop)

    if from_start:
        add_visit(tallies.v[-1], WG, W, doublings, (reach, peak, drift), how, True)
        if possible and steps == len(episode.action) and episode.observation[uint(steps)] != END:
            tallies.capped[0] += 1


@compiled
def evaluate_given(
    tallies: Tallies, estimator: Estimator, episode: EpisodeBuffer, steps: int, totals: np.ndarray
) -> None:
    """Evaluate an episode that was played elsewhere."""
    evaluate(tallies, estimator, episode, steps, True, None)
    count_episode(totals, episode, steps, total_reward(episode, steps), 1.0)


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
        evaluate(tallies, estimator, episode, steps, from_start, None)
        count_episode(totals, episode, steps, earned, 1.0)
