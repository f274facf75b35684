"""Learning Q from an episode. Every update is Q ← Q + step size · [target - Q].

`_step_size` is the same for all methods. A Monte Carlo target is a return, from `_backward_pass`,
and the others are in `_one_step_target`. `learn` and `learn_step` say when a step is learned from.
"""

import math
from typing import Any

import numpy as np

from mcplay.compiling import compiled, inlined
from mcplay.learning.kernel_inputs import (
    EPISODES,
    PER_STATE,
    ActionValues,
    EpisodeBuffer,
    KernelSettings,
)
from mcplay.learning.kernels.chance import signed, uint
from mcplay.learning.kernels.playing import count_episode, epsilon_at, total_reward
from mcplay.learning.methods import Target, Timing
from mcplay.mdp.outcomes import END

_HEAVIEST = 1e280  # an importance weight stops growing here, so that sums of them stay finite


@inlined
def greedy_action(learner: ActionValues, s: Any) -> int:
    greedy = signed(learner.greedy[s])
    return greedy if greedy >= 0 else ~greedy


@compiled
def visits_to(learner: ActionValues, s: int) -> int:
    """N(s): how many updates the state's actions have had."""
    visits = 0
    for a in range(learner.pairs.shape[1]):
        visits += learner.pairs[s, a]["n"]
    return visits


@inlined
def _step_size(rule: KernelSettings, pair: Any, W: float) -> float:
    """Add a target's weight W to the pair's total C, and return its share of it, W / C.

    While every W is 1, C counts the targets, so Q is their average. With recency w, C fades by
    n/(n+w) before each new target, which gives the nth the step size (w+1)/(n+w). With a constant
    α, C begins at 1/α and fades by 1 - α, which gives each the step size α. Off-policy a heavy
    return counts for more, but Q never overshoots it.
    """
    C = pair["C"]
    if rule.recency:
        C *= pair["n"] / (pair["n"] + rule.recency)
    elif rule.alpha:
        if rule.timing != Timing.AFTER_EPISODE:
            return rule.alpha  # W is always 1, and this saves a division at every step
        C = (1 - rule.alpha) * (C if pair["n"] else min(1 / rule.alpha, _HEAVIEST))
    pair["C"] = C + W
    return W / pair["C"]


@inlined
def _move_towards(
    learner: ActionValues, s: np.uint64, a: np.uint64, target: float, step: float
) -> None:
    """Q(S, A) ← Q(S, A) + step · [target - Q(S, A)], then π(S) ← argmax Q(S, ·)."""
    pair = learner.pairs[s, a]
    before, greedy, rival = pair["q"], learner.greedy[s], learner.rival[s]
    error = target - before
    pair["q"] = q = target if step == 1 else before + step * error
    pair["n"] += 1
    pair["variance"] = (1 - step) * (pair["variance"] + step * error * error)
    pair["share"] = (1 - step) * (1 - step) * pair["share"] + step * step

    # Mostly the greedy action is still clear of the rest, which saves looking at them all.
    if greedy == signed(a):
        if q > rival:
            return
    elif greedy >= 0 and learner.pairs[s, uint(greedy)]["q"] > max(rival, q):
        learner.rival[s] = max(rival, q)
        return
    if q != before:
        _find_greedy(learner, s)


@inlined
def _find_greedy(learner: ActionValues, s: np.uint64) -> None:
    best, highest, rival = 0, learner.pairs[s, 0]["q"], -math.inf
    lowest = highest if highest > -math.inf else math.inf  # of the legal actions
    for other in range(1, learner.pairs.shape[1]):
        value = learner.pairs[s, uint(other)]["q"]
        best = other if value > highest else best
        rival = max(rival, min(highest, value))
        highest, lowest = max(highest, value), min(lowest, value if value > -math.inf else lowest)
    learner.rival[s] = rival
    best = best if highest > lowest else ~best
    if best != learner.greedy[s]:  # seldom, so the next episode need not wait for the answer
        learner.greedy[s] = best


@inlined
def _best_value(learner: ActionValues, s: int) -> float:
    return 0.0 if s == END else learner.pairs[s, greedy_action(learner, s)]["q"]


@inlined
def _note(row: Any, pair: Any, G: float, W: float, before: float, greedy: int) -> None:
    row["G"], row["W"], row["C"] = G, W, pair["C"]
    row["before"], row["after"], row["greedy"] = before, pair["q"], greedy


@inlined
def _backward_pass(
    learner: ActionValues,
    rule: KernelSettings,
    episode: EpisodeBuffer,
    begin: int,
    end: int,
    G: float,
    trace: np.ndarray,
) -> None:
    """The boxes of sections 5.3, 5.4 and 5.7, on one or more steps. G follows the last."""
    W, t = 1.0, end
    while True:  # which compiles to less than a range that runs backwards
        t -= 1
        s, a = uint(episode.observation[uint(t)]), uint(episode.action[uint(t)])
        pair = learner.pairs[s, a]
        before = pair["q"]
        G = rule.gamma * G + episode.reward[uint(t)]
        if rule.every_visit or pair["first_visit"] == t:
            _move_towards(learner, s, a, G, _step_size(rule, pair, W))
        if len(trace):
            _note(trace[t], pair, G, W, before, greedy_action(learner, s))
        if rule.target == Target.WEIGHTED_RETURN:
            if signed(a) != greedy_action(learner, s):
                break  # π would not have done this, so every earlier return has weight 0
            W = min(W / episode.chance[uint(t)], _HEAVIEST)
        if t == begin:
            break


@inlined
def learn(
    learner: ActionValues,
    rule: KernelSettings,
    episode: EpisodeBuffer,
    steps: int,
    stretch: int,
    trace: np.ndarray,
) -> None:
    """Monte Carlo control: a backward pass over the episode, or over each stretch of it."""
    if not rule.every_visit:
        for t in range(steps - 1, -1, -1):  # backwards, so that the earliest is written last
            s, a = uint(episode.observation[uint(t)]), uint(episode.action[uint(t)])
            learner.pairs[s, a]["first_visit"] = t

    G = _best_value(learner, episode.observation[uint(steps)]) if rule.close_cuts else 0.0
    end = steps
    while end > 0:
        begin = (end - 1) // stretch * stretch if stretch else 0
        _backward_pass(learner, rule, episode, begin, end, G, trace)
        if begin > 0:
            G = _best_value(learner, episode.observation[uint(begin)])
        end = begin


@inlined
def _expected_value(learner: ActionValues, rule: KernelSettings, number: int, s: int) -> float:
    """Σ π(a|s)·Q(s, a), where π is the ε-greedy policy that episode `number` plays."""
    total, n_legal, visits = 0.0, 0, 0
    for a in range(learner.pairs.shape[1]):
        pair = learner.pairs[s, a]
        if pair["q"] > -math.inf:
            total, n_legal, visits = total + pair["q"], n_legal + 1, visits + pair["n"]
    epsilon = epsilon_at(rule, visits if rule.epsilon_decay == PER_STATE else number)
    return (1 - epsilon) * _best_value(learner, s) + epsilon * total / n_legal


@inlined
def _one_step_target(
    learner: ActionValues,
    rule: KernelSettings,
    episode: EpisodeBuffer,
    number: int,
    t: int,
    last: bool,
) -> float:
    """R + γ · what stands in for the rest of the episode after step `t`."""
    s = episode.observation[uint(t + 1)]
    if s == END:
        rest = 0.0
    elif rule.target == Target.NEXT_Q and not last:
        rest = learner.pairs[uint(s), uint(episode.action[uint(t + 1)])]["q"]
    elif rule.target == Target.EXPECTED_Q:
        rest = _expected_value(learner, rule, number, s)
    else:  # BEST_Q, and Sarsa at a cut, where there is no next action
        rest = _best_value(learner, s)
    return episode.reward[uint(t)] + rule.gamma * rest


@inlined
def _one_step_update(
    learner: ActionValues,
    rule: KernelSettings,
    episode: EpisodeBuffer,
    number: int,
    t: int,
    last: bool,
    trace: np.ndarray,
) -> None:
    s, a = uint(episode.observation[uint(t)]), uint(episode.action[uint(t)])
    pair = learner.pairs[s, a]
    target, before = _one_step_target(learner, rule, episode, number, t, last), pair["q"]
    _move_towards(learner, s, a, target, _step_size(rule, pair, 1.0))
    if len(trace):
        _note(trace[t], pair, target, 1.0, before, greedy_action(learner, s))


@inlined
def learn_step(
    learner: ActionValues,
    rule: KernelSettings,
    episode: EpisodeBuffer,
    number: int,
    t: int,
    last: bool,
    trace: np.ndarray,
) -> None:
    """The one-step updates that are due just after step `t` of episode `number`."""
    waits = rule.timing == Timing.AFTER_NEXT_ACTION
    if waits and t > 0:
        _one_step_update(learner, rule, episode, number, t - 1, False, trace)
    if rule.timing == Timing.AFTER_STEP or (waits and last):
        _one_step_update(learner, rule, episode, number, t, last, trace)


@compiled
def learn_given(
    learner: ActionValues,
    rule: KernelSettings,
    episode: EpisodeBuffer,
    totals: np.ndarray,
    trace: np.ndarray,
    last: bool,
    steps: int,
) -> None:
    """Learn from the first `steps` steps of an episode that was played elsewhere.

    One-step methods call this after every step, the others after the `last` one alone.
    """
    if rule.timing == Timing.AFTER_EPISODE:
        learn(learner, rule, episode, steps, rule.stretch, trace)
    else:
        learn_step(learner, rule, episode, signed(totals[EPISODES]), steps - 1, last, trace)
    if last:
        count_episode(totals, episode, steps, total_reward(episode, steps), rule.gamma)
