"""Learning Q from an episode: Monte Carlo control, Sarsa and Q-learning."""

import math
from typing import Any

import numpy as np

from mcplay.compiling import compiled, inlined
from mcplay.games.table import END
from mcplay.learning.kernel_inputs import ActionValues, EpisodeBuffer, KernelSettings
from mcplay.learning.kernels.chance import signed, uint
from mcplay.learning.kernels.playing import count_episode, total_reward
from mcplay.learning.methods import Update

_HEAVIEST = 1e280  # an importance weight stops growing here, so that sums of them stay finite


@inlined
def greedy_action(learner: ActionValues, s: Any) -> int:
    greedy = signed(learner.greedy[s])
    return max(greedy, ~greedy)


@compiled
def visits_to(learner: ActionValues, s: int) -> int:
    """N(s): how many updates the state's actions have had."""
    visits = 0
    for a in range(learner.pairs.shape[1]):
        visits += learner.pairs[s, a]["n"]
    return visits


@inlined
def _move_towards(
    learner: ActionValues, s: np.uint64, a: np.uint64, target: float, step: float
) -> None:
    """Q(S, A) ← Q(S, A) + step · [target - Q(S, A)], then π(S) ← argmax Q(S, ·)."""
    pair = learner.pairs[s, a]
    before = pair["q"]
    error = target - before
    pair["q"] = target if step == 1 else before + step * error
    pair["n"] += 1
    pair["variance"] = (1 - step) * (pair["variance"] + step * error * error)
    pair["share"] = (1 - step) * (1 - step) * pair["share"] + step * step
    if pair["q"] == before:
        return

    # Mostly the greedy action is still clear of the rest, which saves looking at them all.
    greedy, rival = learner.greedy[s], learner.rival[s]
    rival = rival if greedy == signed(a) else max(rival, pair["q"])
    if greedy >= 0 and learner.pairs[s, uint(greedy)]["q"] > rival:
        learner.rival[s] = rival
        return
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
    """The boxes of sections 5.3, 5.4 and 5.7, on the steps before `end`, whose return is G.

    On-policy, W stays 1 and C counts the returns, so Q is their average. With recency w, C fades
    by n/(n+w) before each new return, which gives the nth return the step size (w+1)/(n+w).
    With a constant α, C begins at 1/α and fades by 1 - α. So on-policy it stays at 1/α, and every
    step size is α. Off-policy a heavy return counts for more, but Q never overshoots it.
    """
    W = 1.0
    for t in range(end - 1, begin - 1, -1):
        s, a = uint(episode.observation[uint(t)]), uint(episode.action[uint(t)])
        pair = learner.pairs[s, a]
        before = pair["q"]
        G = rule.gamma * G + episode.reward[uint(t)]
        if rule.every_visit or pair["first_visit"] == t:
            C = pair["C"]
            if rule.recency:
                C *= pair["n"] / (pair["n"] + rule.recency)
            elif rule.alpha:
                C = (1 - rule.alpha) * (C if pair["n"] else min(1 / rule.alpha, _HEAVIEST))
            pair["C"] = C + W
            _move_towards(learner, s, a, G, W / pair["C"])
        if len(trace):
            _note(trace[t], pair, G, W, before, greedy_action(learner, s))
        if rule.update == Update.WEIGHTED:
            if signed(a) != greedy_action(learner, s):
                break  # π would not have done this, so every earlier return has weight 0
            W = min(W / episode.chance[uint(t)], _HEAVIEST)


@inlined
def learn(
    learner: ActionValues,
    rule: KernelSettings,
    episode: EpisodeBuffer,
    steps: int,
    trace: np.ndarray,
) -> None:
    """Monte Carlo control: a backward pass over the episode, or over each stretch of it."""
    if not rule.every_visit:
        for t in range(steps - 1, -1, -1):  # backwards, so that the earliest is written last
            s, a = uint(episode.observation[uint(t)]), uint(episode.action[uint(t)])
            learner.pairs[s, a]["first_visit"] = t

    G = _best_value(learner, episode.observation[uint(steps)]) if rule.close_cuts else 0.0
    if not rule.stretch:
        _backward_pass(learner, rule, episode, 0, steps, G, trace)
        return
    for begin in range((steps - 1) // rule.stretch * rule.stretch, -1, -rule.stretch):
        _backward_pass(learner, rule, episode, begin, min(begin + rule.stretch, steps), G, trace)
        G = _best_value(learner, episode.observation[uint(begin)])


@inlined
def _one_step_update(
    learner: ActionValues,
    rule: KernelSettings,
    episode: EpisodeBuffer,
    t: int,
    onward: float,
    trace: np.ndarray,
) -> None:
    s, a = uint(episode.observation[uint(t)]), uint(episode.action[uint(t)])
    pair = learner.pairs[s, a]
    target, before = episode.reward[uint(t)] + rule.gamma * onward, pair["q"]
    _move_towards(learner, s, a, target, rule.alpha)
    if len(trace):
        _note(trace[t], pair, target, 1.0, before, greedy_action(learner, s))


@inlined
def learn_step(
    learner: ActionValues,
    rule: KernelSettings,
    episode: EpisodeBuffer,
    t: int,
    last: bool,
    trace: np.ndarray,
) -> None:
    """Sarsa (section 6.4) or Q-learning (6.5), just after step `t`.

    Sarsa needs the next action, so its update of each step comes one step later.
    """
    if rule.update == Update.SARSA:
        if t > 0:
            onward = learner.pairs[episode.observation[t], episode.action[t]]["q"]
            _one_step_update(learner, rule, episode, t - 1, onward, trace)
        if last:  # there is no next action, so a cut is closed with the best one's value
            onward = _best_value(learner, episode.observation[t + 1])
            _one_step_update(learner, rule, episode, t, onward, trace)
    elif rule.update == Update.Q_LEARNING:
        onward = _best_value(learner, episode.observation[t + 1])
        _one_step_update(learner, rule, episode, t, onward, trace)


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
    if rule.one_step:
        learn_step(learner, rule, episode, steps - 1, last, trace)
    else:
        learn(learner, rule, episode, steps, trace)
    if last:
        count_episode(totals, episode, steps, total_reward(episode, steps), rule.gamma)
