"""The compiled core: rolling out an episode, and learning from one.

It is meant to be read beside Sutton & Barto, chapter 5, whose letters the comments use. It is all
in one file because numba's cache does not notice a change to a function in another.

Indices are made unsigned (`uint`) where it matters for speed: numba has to test a signed one for
being negative.
"""

import math

import numpy as np

from mcplay.games.table import END
from mcplay.learning import arrays as at
from mcplay.learning.arrays import (
    ANY_ACTION,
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
_HALF, _LOW_HALF = uint(32), uint(2**32 - 1)
_HEAVIEST = 1e280  # an importance weight stops growing here, so that sums of them stay finite
_RESCALE = 100  # prediction keeps weights within 2 ** ±100, and counts the doublings apart


# Chance


@inlined
def _random_bits(rng: np.ndarray) -> np.uint64:
    """64 random bits, by the SplitMix64 generator."""
    rng[0] += uint(0x9E3779B97F4A7C15)
    z = rng[0]
    z = (z ^ (z >> uint(30))) * uint(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> uint(27))) * uint(0x94D049BB133111EB)
    return z ^ (z >> uint(31))


@inlined
def _random_below(n: int, rng: np.ndarray) -> int:
    return int(((_random_bits(rng) >> _HALF) * uint(n)) >> _HALF)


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


@inlined
def epsilon_at(rule: Rule, episodes: float) -> float:
    """ε after that many episodes. It depends on no planned total, so a run can go on for ever."""
    if rule.epsilon_half_life == 0:
        return rule.epsilon
    left = rule.epsilon_half_life / (rule.epsilon_half_life + episodes)
    return rule.epsilon_floor + (rule.epsilon - rule.epsilon_floor) * left


@inlined
def epsilon_greedy(greedy: int, epsilon: float, n_actions: int, luck: float) -> tuple[int, float]:
    """An action and the chance that it had, for `luck` uniform in [0, 1)."""
    if greedy == UNDECIDED:
        return int(luck * n_actions), 1 / n_actions
    each = epsilon / n_actions
    slot = int(min(luck / (each + 1e-300), n_actions))  # the slots past the actions' are greedy
    action = slot if slot < n_actions else greedy
    return action, each + (1 - epsilon) * (action == greedy)


@inlined
def by_chances(chances: np.ndarray, luck: float) -> tuple[int, float]:
    """An action and the chance that it had, from a row of chances."""
    action, below = 0, 0.0
    for candidate in range(len(chances)):
        action = candidate if (below <= luck) & (chances[candidate] > 0) else action
        below += chances[candidate]
    return action, chances[action]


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
) -> tuple[int, int]:
    """Play on from `state` at time `t`, to the end or to time `until`; return both anew."""
    n_actions = policy.chances.shape[1]
    s = dice.observed[uint(state)]
    episode.observation[uint(t)] = s
    while state != END and t < until:
        bits = _random_bits(rng)
        luck = int(bits & _LOW_HALF) / 2.0**32
        if t == 0 and first_action != ANY_ACTION:
            a, chance = first_action, 1 / n_actions
        elif len(policy.chances):
            a, chance = by_chances(policy.chances[uint(s)], luck)
        else:
            a, chance = epsilon_greedy(policy.greedy[uint(s)], policy.epsilon, n_actions, luck)
        outcome = _draw(dice, state * n_actions + a, bits >> _HALF)
        state, s = dice.next[outcome], dice.seen[outcome]
        episode.action[uint(t)] = a
        episode.chance[uint(t)] = chance
        episode.reward[uint(t)] = dice.reward[outcome]
        t += 1
        episode.observation[uint(t)] = s
    return state, t


@inlined
def _own_start(dice: Dice, rng: np.ndarray) -> int:
    return dice.next[_draw(dice, len(dice.first) - 2, _random_bits(rng) >> _HALF)]


@inlined
def _exploring_start(dice: Dice, pair: int, n_actions: int) -> tuple[int, int]:
    entry = np.uint32(pair) // np.uint32(n_actions)
    return dice.entries[entry], pair - int(entry) * n_actions


@inlined
def _count(totals: np.ndarray, episode: Episode, steps: int) -> None:
    earned = 0.0
    for t in range(steps):
        earned += episode.reward[uint(t)]
    totals[at.EPISODES] += 1
    totals[at.STEPS] += steps
    totals[at.CUT] += episode.observation[uint(steps)] != END
    totals[at.REWARD] += earned


# Control


@inlined
def _move_towards(learner: Learner, s: np.uint64, a: np.uint64, target: float, step: float) -> None:
    """Q(S, A) ← Q(S, A) + step · [target - Q(S, A)], then π(S) ← argmax Q(S, ·)."""
    error = target - learner.q[s, a]
    learner.q[s, a] = target if step == 1 else learner.q[s, a] + step * error
    learner.counts[s, a] += 1
    learner.variance[s, a] = (1 - step) * (learner.variance[s, a] + step * error * error)
    learner.share[s, a] = (1 - step) ** 2 * learner.share[s, a] + step**2

    best, highest, lowest = 0, learner.q[s, 0], learner.q[s, 0]
    for other in range(1, learner.q.shape[1]):
        value = learner.q[s, uint(other)]
        best = other if value > highest else best
        highest, lowest = max(highest, value), min(lowest, value)
    best = best if highest > lowest else UNDECIDED
    if best != learner.greedy[s]:  # seldom, so the next episode need not wait for the answer
        learner.greedy[s] = best


@inlined
def _best_value(learner: Learner, s: int) -> float:
    return 0.0 if s == END else learner.q[s, max(learner.greedy[s], 0)]


@inlined
def _note(
    trace: np.ndarray, t: int, learner: Learner, episode: Episode, G: float, W: float, before: float
) -> None:
    if len(trace):
        s, a = episode.observation[t], episode.action[t]
        trace[t, at.TARGET], trace[t, at.WEIGHT], trace[t, at.BEFORE] = G, W, before
        trace[t, at.WEIGHT_SUM], trace[t, at.AFTER] = learner.weights[s, a], learner.q[s, a]
        trace[t, at.GREEDY] = max(learner.greedy[s], 0)


@inlined
def learn(learner: Learner, rule: Rule, episode: Episode, steps: int, trace: np.ndarray) -> None:
    """The backward pass of Monte Carlo control: the boxes of sections 5.3, 5.4 and 5.7.

    On-policy, W stays 1 and C counts the returns, so Q is their average. With recency w, C fades
    by n/(n+w) before each new return, which makes that step size (w+1)/(n+1+w).
    """
    for t in range(steps - 1, -1, -1):  # backwards, so that the earliest time is written last
        learner.first_visit[uint(episode.observation[uint(t)]), episode.action[uint(t)]] = t

    G = _best_value(learner, episode.observation[uint(steps)]) if rule.close_cuts else 0.0
    W = 1.0
    for t in range(steps - 1, -1, -1):
        s, a = uint(episode.observation[uint(t)]), uint(episode.action[uint(t)])
        G = rule.gamma * G + episode.reward[uint(t)]
        before = learner.q[s, a]
        if rule.every_visit or learner.first_visit[s, a] == t:
            n = learner.counts[s, a]
            fade = n / (n + rule.recency) if rule.recency else 1.0
            C = learner.weights[s, a] = fade * learner.weights[s, a] + W
            _move_towards(learner, s, a, G, W / C)
        _note(trace, t, learner, episode, G, W, before)
        if rule.off_policy:
            if int(a) != max(learner.greedy[s], 0):
                break  # π would not have done this, so every earlier return has weight 0
            W = min(W / episode.chance[uint(t)], _HEAVIEST)


@inlined
def _one_step_update(
    learner: Learner, rule: Rule, episode: Episode, t: int, onward: float, trace: np.ndarray
) -> None:
    s, a = uint(episode.observation[t]), uint(episode.action[t])
    target, before = episode.reward[t] + rule.gamma * onward, learner.q[s, a]
    _move_towards(learner, s, a, target, rule.alpha)
    _note(trace, t, learner, episode, target, 1.0, before)


@inlined
def learn_step(
    learner: Learner, rule: Rule, episode: Episode, t: int, last: bool, trace: np.ndarray
) -> None:
    """Sarsa (section 6.4) or Q-learning (6.5), just after step `t`.

    Sarsa needs the next action, so its update of each step comes one step later.
    """
    if not rule.off_policy and t > 0:
        onward = learner.q[episode.observation[t], episode.action[t]]
        _one_step_update(learner, rule, episode, t - 1, onward, trace)
    if rule.off_policy or last:
        onward = _best_value(learner, episode.observation[t + 1])
        _one_step_update(learner, rule, episode, t, onward, trace)


@compiled
def learn_given(
    learner: Learner,
    rule: Rule,
    episode: Episode,
    steps: int,
    last: bool,
    totals: np.ndarray,
    trace: np.ndarray,
) -> None:
    """Learn from the first `steps` steps of an episode that was played elsewhere.

    One-step methods call this after every step, the others after the `last` one alone.
    """
    if rule.one_step:
        learn_step(learner, rule, episode, steps - 1, last, trace)
    else:
        learn(learner, rule, episode, steps, trace)
    if last:
        _count(totals, episode, steps)


# Focused starts

_OWN_START_EVERY = 16  # episodes; these show how often play meets each state
_EVEN_SHARE = 0.05  # of the planned starts, spread evenly in case the estimates mislead
_PRIOR_SAMPLES = 2.0  # imagined returns with the typical variance, added to every pair's


@inlined
def _squared_error(learner: Learner, s: int, a: int, typical: float) -> float:
    n = learner.counts[s, a]
    variance = (n * learner.variance[s, a] + _PRIOR_SAMPLES * typical) / (n + _PRIOR_SAMPLES)
    return variance * (learner.share[s, a] if n else 1.0)


@inlined
def _plan_starts(dice: Dice, learner: Learner, focus: Focus, rng: np.ndarray) -> None:
    """Share the next starts among pairs by how much one more return is expected to gain.

    A gap d between two actions, known with standard error σ, leaves an expected loss that falls
    by φ(d/σ) for each unit that σ falls. One more return of an action with standard error e,
    from n returns, lowers σ by e²/2nσ. The loss counts as often as play meets the state.
    """
    n_live, n_actions = focus.worth.shape
    typical, met = 1e-12, 1.0
    for s in dice.observed:
        met += focus.met[s]
        for a in range(n_actions):
            typical += learner.variance[s, a] / (len(dice.observed) * n_actions)

    total = 1e-300
    for i in range(n_live):
        s = dice.observed[dice.entries[i]]
        best = max(learner.greedy[s], 0)
        best_error = _squared_error(learner, s, best, typical)
        often = focus.met[s] / met + 0.1 / n_live
        focus.worth[i, best] = 0.0
        for a in range(n_actions):
            if a != best:
                error = _squared_error(learner, s, a, typical)
                gap, spread = learner.q[s, best] - learner.q[s, a], error + best_error
                slope = often * math.exp(-gap * gap / (2 * _DOUBT * spread)) / math.sqrt(spread)
                focus.worth[i, a] = slope * error / (learner.counts[s, a] + 1)
                focus.worth[i, best] += slope * best_error / (learner.counts[s, best] + 1)
        for a in range(n_actions):
            total += focus.worth[i, a]

    # Systematic sampling: lay the pairs end to end, and take one at every whole step.
    filled, reach = 0, _random_below(2**20, rng) / 2**20
    for pair in range(n_live * n_actions):
        share = focus.worth[pair // n_actions, pair % n_actions] / total
        reach += len(focus.plan) * ((1 - _EVEN_SHARE) * share + _EVEN_SHARE / focus.worth.size)
        while filled < min(int(reach), len(focus.plan)):
            focus.plan[filled] = pair
            filled += 1
    for slot in range(filled, len(focus.plan)):  # nothing is known to be worth more
        focus.plan[slot] = _random_below(focus.worth.size, rng)


_DOUBT = 1.5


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
    n_actions, cap = learner.q.shape[1], len(episode.action)
    steps = 0
    while totals[at.EPISODES] < until_episode and totals[at.STEPS] < until_step:
        number = int(totals[at.EPISODES])
        if rule.focused and number % len(focus.plan) == 0:
            _plan_starts(dice, learner, focus, rng)

        scouting = rule.focused and number % _OWN_START_EVERY == 0
        if scouting or not rule.chooses_starts:
            state, first_action = _own_start(dice, rng), ANY_ACTION
        elif rule.focused:  # an odd stride takes each slot once, and mixes neighbours
            pair = focus.plan[number * 389 % at.PLAN_LENGTH]
            state, first_action = _exploring_start(dice, pair, n_actions)
        else:
            state = dice.entries[_random_below(len(dice.entries), rng)]
            first_action = _random_below(n_actions, rng)

        policy = Policy(learner.q[:0], learner.greedy, epsilon_at(rule, number))
        steps = 0
        while state != END and steps < cap:
            until = steps + 1 if rule.one_step else cap
            state, steps = roll_out(dice, policy, rng, episode, state, first_action, steps, until)
            if rule.one_step:
                learn_step(learner, rule, episode, steps - 1, state == END or steps == cap, trace)
        if not rule.one_step:
            learn(learner, rule, episode, steps, trace)

        if scouting:
            for t in range(steps):
                focus.met[episode.observation[t]] += 1
        _count(totals, episode, steps)
    return steps


# Prediction


@inlined
def _tally(
    tally: np.ndarray, row: np.uint64, x: float, w: float, scale: int, weighted: bool, first: bool
) -> None:
    """Add x · 2**scale, of weight w · 2**scale, to the average Σx / Σw.

    An episode's visits are gathered until its `first` one, as only whole episodes are independent
    and so fit for a standard error.
    """
    if not weighted:
        w = 1.0
        if scale:
            x = max(-1e140, min(1e140, x * 2.0 ** min(scale, 700)))
    elif scale != tally[row, at.SCALE] and w > 0:
        if scale < tally[row, at.SCALE] and tally[row, at.W] + tally[row, at.OPEN_W] > 0:
            factor = 2.0 ** (scale - tally[row, at.SCALE])
            x, w = x * factor, w * factor
        else:
            factor = 2.0 ** min(tally[row, at.SCALE] - scale, 0)
            for column in range(at.SCALE):
                tally[row, column] *= factor * factor if at.XX <= column <= at.WW else factor
            tally[row, at.SCALE] = scale

    x, w = x + tally[row, at.OPEN_X], w + tally[row, at.OPEN_W]
    if first:
        tally[row, at.X] += x
        tally[row, at.W] += w
        tally[row, at.XX] += x * x
        tally[row, at.XW] += x * w
        tally[row, at.WW] += w * w
        tally[row, at.SAMPLES] += 1
        x = w = 0.0
    tally[row, at.OPEN_X], tally[row, at.OPEN_W] = x, w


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
    n_actions = uint(estimator.target.shape[1])
    for t in range(steps - 1, -1, -1):
        s = uint(episode.observation[uint(t)])
        tallies.first_v[s] = t
        tallies.first_q[s * n_actions + uint(episode.action[uint(t)])] = t

    x, w, scale, unit = 0.0, 1.0, 0, 1.0  # x and w are in units of 2**scale, and 1 is `unit`
    for t in range(steps - 1, -1, -1):
        s, a = uint(episode.observation[uint(t)]), uint(episode.action[uint(t)])
        pair = s * n_actions + a
        w = estimator.stop * unit + (1 - estimator.stop) * w
        x = episode.reward[uint(t)] * w + estimator.gamma * x
        if estimator.every_visit or tallies.first_q[pair] == t:
            _tally(tallies.q, pair, x, w, scale, estimator.weighted, tallies.first_q[pair] == t)

        ratio = estimator.target[s, a] / episode.chance[uint(t)]
        x, w = ratio * x, ratio * w
        if estimator.every_visit or tallies.first_v[s] == t:
            _tally(tallies.v, s, x, w, scale, estimator.weighted, tallies.first_v[s] == t)

        size = max(w, abs(x), estimator.stop * unit)
        if size > 2.0**_RESCALE or (0 < size < 2.0**-_RESCALE) or (scale > 0 and size == 0):
            shift = math.frexp(size)[1] if size else -scale
            x, w, scale = math.ldexp(x, -shift), math.ldexp(w, -shift), scale + shift
            unit = 2.0 ** min(-scale, 1000)
    if from_start:
        _tally(tallies.v, uint(len(tallies.v) - 1), x, w, scale, estimator.weighted, True)


@compiled
def evaluate_given(
    tallies: Tallies, estimator: Estimator, episode: Episode, steps: int, totals: np.ndarray
) -> None:
    """Evaluate an episode that was played elsewhere."""
    evaluate(tallies, estimator, episode, steps, True)
    _count(totals, episode, steps)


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
    while totals[at.EPISODES] < until_episode and totals[at.STEPS] < until_step:
        from_start = not (exploring and int(totals[at.EPISODES]) % 2)
        if from_start:
            state, first_action = _own_start(dice, rng) if start == END else start, ANY_ACTION
        else:
            state = dice.entries[_random_below(len(dice.entries), rng)]
            first_action = _random_below(behavior.chances.shape[1], rng)
        _, steps = roll_out(
            dice, behavior, rng, episode, state, first_action, 0, len(episode.action)
        )
        evaluate(tallies, estimator, episode, steps, from_start)
        _count(totals, episode, steps)
