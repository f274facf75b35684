"""The compiled core: rolling out an episode, and learning from one.

It is meant to be read beside Sutton & Barto, chapter 5, whose letters the comments use. It is all
in one file because numba's cache does not notice a change to a function in another.

Indices are made unsigned (`uint`) where it matters for speed: numba has to test a signed one for
being negative.
"""

import math
from typing import Any

import numpy as np

from mcplay.games.table import END
from mcplay.learning import arrays as at
from mcplay.learning.arrays import (
    ANY_ACTION,
    LUCK,
    UNDECIDED,
    Dice,
    Episode,
    Estimator,
    Focus,
    Learner,
    Policy,
    Rule,
    Tallies,
)
from mcplay.learning.jit import compiled, inlined

uint = np.uint64
signed: Any = np.int64  # int() would leave an unsigned number unsigned
_HALF, _LOW_HALF = uint(32), uint(2**32 - 1)
_STRIDE = uint(0x9E3779B97F4A7C15)
_GOLDEN = 0x61C88647
_HEAVIEST = 1e280  # an importance weight stops growing here, so that sums of them stay finite
_RESCALE = 100  # prediction keeps weights within 2 ** ±100, and counts the doublings apart


# Chance


@inlined
def _scramble(z: np.uint64) -> np.uint64:
    """SplitMix64: of a counter that goes up by _STRIDE, this makes 64 random bits each time."""
    z = (z ^ (z >> uint(30))) * uint(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> uint(27))) * uint(0x94D049BB133111EB)
    return z ^ (z >> uint(31))


@inlined
def _random_bits(rng: np.ndarray) -> np.uint64:
    rng[0] += _STRIDE
    return _scramble(rng[0])


@inlined
def _start_bits(rng: np.ndarray, number: int) -> np.uint64:
    """The luck for the start of episode `number`, which can be had before its turn."""
    return _scramble(rng[1] + uint(number) * _STRIDE)


@inlined
def _below(n: int, bits: np.uint64) -> int:
    """A whole number below n, from the low 32 bits."""
    return signed(((bits & _LOW_HALF) * uint(n)) >> _HALF)


@inlined
def _draw(dice: Dice, row: int, bits: np.uint64) -> np.uint64:
    """One of a row's outcomes, from 32 random bits, by the alias method."""
    first = uint(dice.first[uint(row)])
    size = uint(dice.first[uint(row + 1)]) - first
    if size == 1:
        return first
    scaled = bits * size
    column = first + (scaled >> _HALF)
    alias = uint(dice.alias[column])
    return column if (scaled & _LOW_HALF) < dice.keep[column] else alias


# Playing


_epsilon_at = inlined(at.epsilon_at)


@compiled
def epsilon_greedy(epsilon: float, n_actions: int, greedy: int, luck: int) -> tuple[int, float]:
    """An action and the chance that it had, from 32 random bits."""
    # Steps of the golden ratio spread any run of values of `luck` evenly over the actions.
    at_random = ((luck * _GOLDEN) & (LUCK - 1)) * n_actions >> 32
    if greedy == UNDECIDED:
        return at_random, 1 / n_actions
    action = at_random if luck < int(epsilon * LUCK) else greedy
    return action, epsilon / n_actions + (1 - epsilon) * (action == greedy)


@inlined
def by_chances(bounds: np.ndarray, luck: int) -> int:
    """An action, from 32 random bits and a row of `Policy.bounds`."""
    action = 0
    for k in range(len(bounds)):
        action += bounds[uint(k)] <= luck
    return action


@inlined
def roll_out(
    dice: Dice,
    policy: Policy,
    rng: np.ndarray,
    episode: Episode,
    state: int,
    first_action: int,
    t: int,
    until: int,
) -> tuple[int, int, float]:
    """Play on from `state` at time `t` to the end, or to time `until`.

    Return the state and the time then, and the rewards earned on the way.
    """
    n_actions, earned = policy.chances.shape[1], 0.0
    s = dice.observed[uint(state)]
    episode.observation[uint(t)] = s
    while state != END and t < until:
        bits = _random_bits(rng)
        luck = signed(bits & _LOW_HALF)
        if t == 0 and first_action != ANY_ACTION:
            a, chance = first_action, 1 / n_actions
        elif len(policy.chances):
            a = by_chances(policy.bounds[uint(s)], luck)
            chance = policy.chances[uint(s), uint(a)]
        else:
            a, chance = epsilon_greedy(
                policy.epsilon, n_actions, signed(policy.greedy[uint(s)]), luck
            )
        outcome = _draw(dice, state * n_actions + a, bits >> _HALF)
        state, s = dice.next[outcome], dice.seen[outcome]
        episode.action[uint(t)] = a
        episode.chance[uint(t)] = chance
        episode.reward[uint(t)] = dice.reward[outcome]
        earned += dice.reward[outcome]
        t += 1
        episode.observation[uint(t)] = s
    return state, t, earned


@inlined
def _own_start(dice: Dice, bits: np.uint64) -> tuple[int, int]:
    """A first state as the game deals it, and no first action."""
    return signed(dice.next[_draw(dice, len(dice.first) - 2, bits >> _HALF)]), ANY_ACTION


@inlined
def _exploring_start(dice: Dice, n_actions: int, bits: np.uint64) -> tuple[int, int]:
    """Any first state and action, all equally likely."""
    state = dice.entries[uint(_below(len(dice.entries), bits >> _HALF))]
    return signed(state), _below(n_actions, bits)


@inlined
def _count(totals: np.ndarray, episode: Episode, steps: int, earned: float) -> None:
    totals[at.EPISODES] += 1
    totals[at.STEPS] += steps
    totals[at.CUT] += episode.observation[uint(steps)] != END
    totals[at.REWARD] += earned


@inlined
def _earned(episode: Episode, steps: int) -> float:
    earned = 0.0
    for t in range(steps):
        earned += episode.reward[t]
    return earned


# Control


@inlined
def _move_towards(learner: Learner, s: np.uint64, a: np.uint64, target: float, step: float) -> None:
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

    best, highest = 0, learner.pairs[s, 0]["q"]
    lowest = highest
    for other in range(1, learner.pairs.shape[1]):
        value = learner.pairs[s, uint(other)]["q"]
        best = other if value > highest else best
        highest, lowest = max(highest, value), min(lowest, value)
    best = best if highest > lowest else UNDECIDED
    if best != learner.greedy[s]:  # seldom, so the next episode need not wait for the answer
        learner.greedy[s] = best


@inlined
def _best_value(learner: Learner, s: int) -> float:
    return 0.0 if s == END else learner.pairs[s, max(learner.greedy[s], 0)]["q"]


@inlined
def _note(row: Any, pair: Any, G: float, W: float, before: float, greedy: int) -> None:
    row["G"], row["W"], row["C"] = G, W, pair["C"]
    row["before"], row["after"], row["greedy"] = before, pair["q"], max(greedy, 0)


@inlined
def learn(learner: Learner, rule: Rule, episode: Episode, steps: int, trace: np.ndarray) -> None:
    """The backward pass of Monte Carlo control: the boxes of sections 5.3, 5.4 and 5.7.

    On-policy, W stays 1 and C counts the returns, so Q is their average. With recency w, C fades
    by n/(n+w) before each new return, which gives the nth return the step size (w+1)/(n+w).
    """
    if not rule.every_visit:
        for t in range(steps - 1, -1, -1):  # backwards, so that the earliest is written last
            s, a = uint(episode.observation[uint(t)]), uint(episode.action[uint(t)])
            learner.pairs[s, a]["first_visit"] = t

    G = _best_value(learner, episode.observation[uint(steps)]) if rule.close_cuts else 0.0
    W = 1.0
    for t in range(steps - 1, -1, -1):
        s, a = uint(episode.observation[uint(t)]), uint(episode.action[uint(t)])
        pair = learner.pairs[s, a]
        before = pair["q"]
        G = rule.gamma * G + episode.reward[uint(t)]
        if rule.every_visit or pair["first_visit"] == t:
            fade = pair["n"] / (pair["n"] + rule.recency) if rule.recency else 1.0
            pair["C"] = fade * pair["C"] + W
            _move_towards(learner, s, a, G, W / pair["C"])
        if len(trace):
            _note(trace[t], pair, G, W, before, learner.greedy[s])
        if rule.off_policy:
            if signed(a) != max(learner.greedy[s], 0):
                break  # π would not have done this, so every earlier return has weight 0
            W = min(W / episode.chance[uint(t)], _HEAVIEST)


@inlined
def _one_step_update(
    learner: Learner, rule: Rule, episode: Episode, t: int, onward: float, trace: np.ndarray
) -> None:
    s, a = uint(episode.observation[uint(t)]), uint(episode.action[uint(t)])
    pair = learner.pairs[s, a]
    target, before = episode.reward[uint(t)] + rule.gamma * onward, pair["q"]
    _move_towards(learner, s, a, target, rule.alpha)
    if len(trace):
        _note(trace[t], pair, target, 1.0, before, learner.greedy[s])


@inlined
def learn_step(
    learner: Learner, rule: Rule, episode: Episode, t: int, last: bool, trace: np.ndarray
) -> None:
    """Sarsa (section 6.4) or Q-learning (6.5), just after step `t`.

    Sarsa needs the next action, so its update of each step comes one step later.
    """
    if not rule.off_policy and t > 0:
        onward = learner.pairs[episode.observation[t], episode.action[t]]["q"]
        _one_step_update(learner, rule, episode, t - 1, onward, trace)
    if rule.off_policy or last:
        onward = _best_value(learner, episode.observation[t + 1])
        _one_step_update(learner, rule, episode, t, onward, trace)


@compiled
def learn_given(
    learner: Learner,
    rule: Rule,
    episode: Episode,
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
        _count(totals, episode, steps, _earned(episode, steps))


# Focused starts

_OWN_START_EVERY = 32  # episodes; these show how often play meets each state
_PRIOR_SAMPLES = 30.0  # imagined returns with the typical variance, added to every pair's
_WIDTH = 1.2  # 2 would be the normal curve; narrower found better Blackjack policies


@inlined
def _squared_error(pair: Any, typical: float) -> float:
    variance = pair["n"] * pair["variance"] + _PRIOR_SAMPLES * typical
    return variance / (pair["n"] + _PRIOR_SAMPLES) * (pair["share"] if pair["n"] else 1.0)


@inlined
def _weigh_starts(dice: Dice, learner: Learner, focus: Focus) -> float:
    """Put in `focus.worth` how much each pair deserves another start, and return the sum.

    A gap d between two actions, known with standard error σ, leaves an expected loss that falls
    by φ(d/σ) for each unit that σ falls. One more return of an action with standard error e,
    from n returns, lowers σ by e²/2nσ. The loss counts as often as play meets the state.
    """
    n_live, n_actions = focus.worth.shape
    typical, met, total = 1e-12, 1.0, 1e-300
    for state in dice.entries:
        met += focus.met[dice.observed[state]]
        for a in range(n_actions):
            typical += learner.pairs[dice.observed[state], a]["variance"] / focus.worth.size

    for i in range(n_live):
        s = dice.observed[dice.entries[i]]
        often = focus.met[s] / met + 0.1 / n_live
        greedy = max(learner.greedy[s], 0)
        best = learner.pairs[s, greedy]
        best_error = _squared_error(best, typical)
        focus.worth[i, greedy] = 0.0
        for a in range(n_actions):
            if a != greedy:
                rival = learner.pairs[s, a]
                error = _squared_error(rival, typical)
                gap, spread = best["q"] - rival["q"], error + best_error
                slope = often * math.exp(-gap * gap / (_WIDTH * spread)) / math.sqrt(spread)
                focus.worth[i, a] = slope * error / (rival["n"] + 1)
                focus.worth[i, greedy] += slope * best_error / (best["n"] + 1)
        for a in range(n_actions):
            focus.worth[i, a] *= focus.worth[i, a]  # squared, so the best get most of the starts
            total += focus.worth[i, a]
    return total


@inlined
def _plan_starts(dice: Dice, learner: Learner, focus: Focus, rule: Rule, rng: np.ndarray) -> None:
    """Share the next starts by worth: lay the pairs end to end and take one at each whole step."""
    n_live, n_actions = focus.worth.shape
    room = len(focus.plan)
    per_worth = room * (1 - rule.even_share) / _weigh_starts(dice, learner, focus)
    filled, reach = 0, _below(2**20, _random_bits(rng)) / 2**20
    for i in range(n_live):
        for a in range(n_actions):
            reach += per_worth * focus.worth[i, a] + room * rule.even_share / focus.worth.size
            while filled + 1 <= reach and filled < room:
                focus.plan[filled, 0], focus.plan[filled, 1] = dice.entries[i], a
                filled += 1
    for slot in range(filled, room):  # when no pair is known to be worth more than another
        state, a = _exploring_start(dice, n_actions, _random_bits(rng))
        focus.plan[slot, 0], focus.plan[slot, 1] = state, a


# Training


@compiled
def train(
    dice: Dice,
    learner: Learner,
    focus: Focus,
    rule: Rule,
    rng: np.ndarray,
    episode: Episode,
    totals: np.ndarray,
    until_episode: int,
    until_step: int,
    trace: np.ndarray,
) -> int:
    """Play and learn whole episodes until either total is reached; return the last's length."""
    n_actions, cap = learner.pairs.shape[1], len(episode.action)
    number, steps = int(totals[at.EPISODES]), 0
    upcoming = _own_start(dice, _start_bits(rng, number))
    while number < until_episode and totals[at.STEPS] < until_step:
        scouting = rule.focused and number % _OWN_START_EVERY == 0
        if not rule.chooses_starts:
            # Dealing one episode ahead gives the processor work to do while it waits for this one.
            state, first_action = upcoming
            upcoming = _own_start(dice, _start_bits(rng, number + 1))
        elif not rule.focused:
            state, first_action = _exploring_start(dice, n_actions, _start_bits(rng, number))
        elif scouting:
            if number % len(focus.plan) == 0:
                _plan_starts(dice, learner, focus, rule, rng)
            state, first_action = _own_start(dice, _start_bits(rng, number))
        else:  # an odd stride takes each slot once, and keeps a pair's turns apart
            slot = uint(number * 389 & (len(focus.plan) - 1))
            state, first_action = focus.plan[slot, 0], focus.plan[slot, 1]

        policy = Policy(focus.worth[:0], focus.plan[:0], learner.greedy, _epsilon_at(rule, number))
        if rule.one_step:
            steps, earned = 0, 0.0
            while state != END and steps < cap:
                state, steps, reward = roll_out(
                    dice, policy, rng, episode, state, first_action, steps, steps + 1
                )
                learn_step(learner, rule, episode, steps - 1, state == END or steps == cap, trace)
                earned += reward
        else:
            _, steps, earned = roll_out(dice, policy, rng, episode, state, first_action, 0, cap)
            learn(learner, rule, episode, steps, trace)

        if scouting:
            for t in range(steps):
                focus.met[episode.observation[t]] += 1
        _count(totals, episode, steps, earned)
        number += 1
    return steps


# Prediction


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
    tallies: Tallies, estimator: Estimator, episode: Episode, steps: int, from_start: bool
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
    tallies: Tallies, estimator: Estimator, episode: Episode, steps: int, totals: np.ndarray
) -> None:
    """Evaluate an episode that was played elsewhere."""
    evaluate(tallies, estimator, episode, steps, True)
    _count(totals, episode, steps, _earned(episode, steps))


@compiled
def predict(
    dice: Dice,
    behavior: Policy,
    tallies: Tallies,
    estimator: Estimator,
    start: int,
    exploring: bool,
    rng: np.ndarray,
    episode: Episode,
    totals: np.ndarray,
    until_episode: int,
    until_step: int,
) -> None:
    """Play and evaluate episodes from the state `start`, or with END from the game's own.

    If `exploring`, every second episode begins at a random pair instead.
    """
    assert len(behavior.chances)  # which lets the compiler drop ε-greedy play from the rollout
    while totals[at.EPISODES] < until_episode and totals[at.STEPS] < until_step:
        number = int(totals[at.EPISODES])
        from_start = not (exploring and number % 2)
        if not from_start:
            n_actions = behavior.chances.shape[1]
            state, first_action = _exploring_start(dice, n_actions, _start_bits(rng, number))
        elif start == END:
            state, first_action = _own_start(dice, _start_bits(rng, number))
        else:
            state, first_action = start, ANY_ACTION
        _, steps, earned = roll_out(
            dice, behavior, rng, episode, state, first_action, 0, len(episode.action)
        )
        evaluate(tallies, estimator, episode, steps, from_start)
        _count(totals, episode, steps, earned)
