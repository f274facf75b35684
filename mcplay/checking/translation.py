"""Which of a game's states and actions someone means, who wrote that game in their own way.

The parts of their state may come in another order, count from 1 or from the other side, or call an
ace 11. Of all such readings, the one is taken under which their steps are likeliest.
"""

import itertools
import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from mcplay.checking.episodes import UNKNOWN, Ending, Episodes
from mcplay.checking.own_words import Words
from mcplay.games.grid import GridGame
from mcplay.gym.differences import SeenOutcome, SeenState
from mcplay.mdp.game import Game
from mcplay.mdp.outcomes import END
from mcplay.words import listed, plural

_CARDS = {"a": 1, "ace": 1, "j": 10, "q": 10, "k": 10, "t": 10}
_SYNONYMS = {"stand": "stick", "stay": "stick", "twist": "hit"}
_IMPOSSIBLE = math.log(1e-4)  # what a step that cannot happen counts for
_STEPS, _READINGS = 400, 40  # the most that are compared
_SHORTEST_LIMIT = 20  # steps


class SeenStep(NamedTuple):
    state: int
    action: int
    reward: float
    following: int  # UNKNOWN if the episode ended
    is_first: bool
    is_last: bool


def tally(played: Episodes) -> Counter[SeenStep]:
    firsts, lasts = played.bounds[:-1], played.bounds[1:] - 1
    following = played.following.copy()
    following[lasts[played.endings == Ending.TERMINATED]] = UNKNOWN
    is_first, is_last = np.zeros((2, len(following)), bool)
    is_first[firsts] = is_last[lasts] = True
    # A game of one's own often says `done` at its time limit, so the last step of all is left out.
    judged, longest = np.ones(len(following), bool), played.longest
    judged[lasts[played.lengths == longest]] = longest < _SHORTEST_LIMIT
    columns = (played.states, played.actions, played.rewards, following, is_first, is_last)
    counts = Counter(zip(*(column[judged].tolist() for column in columns), strict=True))
    return Counter({SeenStep(*step): count for step, count in counts.items()})


def _rounded(reward: float) -> float:
    """To what single precision keeps."""
    return float(f"{reward:.6g}") + 0.0


class Rules:
    """A game's table, with each state as a tuple. On a grid, that may be (row, column)."""

    def __init__(self, game: Game, columns: int = 0) -> None:
        self.game, self.table = game, game.require_table("Checking an environment")
        space, observed = game.observations, self.table.observed
        shape = (space.size // columns, columns) if columns else space.shape
        values = np.transpose(np.unravel_index(observed, shape)) + space.starts
        self.states: list[SeenState] = list(map(tuple, values.tolist()))
        self.values = [set(part) for part in values.T.tolist()]  # that each part can have
        self.parts = ("row", "column") if columns else game.state_parts
        if len(self.parts) != len(shape):
            self.parts = tuple(f"part {k + 1}" for k in range(len(shape)))
        self.tops = [
            size - 1 + 2 * start for size, start in zip(shape, itertools.cycle(space.starts))
        ]
        self.numbers: dict[SeenState, list[int]] = defaultdict(list)
        for number, state in enumerate(self.states):
            self.numbers[state].append(number)
        self.hides_something = {state for state, same in self.numbers.items() if len(same) > 1}
        self._entered = np.isin(np.arange(len(observed)), self.table.next)
        self.usual_chances = cache(self.chances)

    def is_live(self, state: SeenState | None) -> bool:
        return state in self.numbers

    def name(self, state: SeenState) -> str:
        return ", ".join(
            f"{part} {value}" for part, value in zip(self.parts, state, strict=True)
        ).join("()")

    def chances(self, state: SeenState, action: int, start: Any = None) -> dict[SeenOutcome, float]:
        """Empty if the move cannot be made. With `start`, the chances for an episode's first."""
        table, same = self.table, self.numbers.get(state, [])
        weights = [(self._entered if start is None else start)[n] for n in same]
        weights = weights if any(weights) else [1] * len(same)
        chances: dict[SeenOutcome, float] = defaultdict(float)
        for number, weight in zip(same, weights, strict=True):
            for k in table.outcomes(number, action) if weight else ():
                following = None if table.next[k] == END else self.states[table.next[k]]
                chance = table.chance[k] * weight / sum(weights)
                chances[following, _rounded(table.reward[k])] += float(chance)
        return dict(chances)


class Part(NamedTuple):
    """One of the game's parts, as `sign` × their part `source` + `shift`."""

    source: int
    sign: int = 1
    shift: int = 0
    eleven_is_ace: bool = False

    def of(self, state: SeenState) -> Any:
        value = state[self.source]
        if isinstance(value, str):
            return value
        return 1 if self.eleven_is_ace and value == 11 else self.sign * value + self.shift

    def text(self, whole: bool) -> str:
        theirs = "s" if whole else f"s[{self.source}]"
        if self.sign < 0:
            return f"{self.shift or ''} - {theirs}".strip()
        shift = f" {'+' if self.shift > 0 else '-'} {abs(self.shift)}" if self.shift else ""
        return theirs + shift + (" with 11 for an ace" if self.eleven_is_ace else "")


@dataclass(frozen=True, eq=False)
class Translation:
    rules: Rules
    theirs: dict[int, SeenState]  # their states, by number
    parts: tuple[Part, ...]
    actions: list[int]  # the game's, for each of theirs
    note: str = ""

    def state(self, number: int) -> SeenState:
        return tuple(part.of(self.theirs[number]) for part in self.parts)

    def outcome(self, step: SeenStep) -> SeenOutcome:
        following = None if step.following == UNKNOWN else self.state(step.following)
        if step.is_last and not self.rules.is_live(following):  # their loop saw the end itself
            following = None
        return following, _rounded(step.reward)


def best_translation(
    game: Game, own: Game, words: Words, steps: Counter[SeenStep]
) -> Translation | str:
    """Or else a sentence on why `own` cannot be `game`."""
    theirs = _TheirStates(own, words)
    count = len(own.observations.shape)
    rules = Rules(game, game.map.shape[1] if count == 2 and isinstance(game, GridGame) else 0)
    if count != len(rules.parts):
        return (
            f"Your states have {plural(count, 'part')}, and those of {game.name} have "
            f"{len(rules.parts)}: {listed(rules.parts)}."
        )
    taken = sorted({step.action for step in steps})
    if len(taken) > game.actions.size:
        return f"Your game has {len(taken)} actions, and {game.name} has {game.actions.size}."

    plain = tuple(map(Part, range(count)))
    if own.spaces == game.spaces and own.action_names == game.action_names and not words:
        return Translation(rules, theirs, plain, list(range(game.actions.size)))
    sample, visits = steps.most_common(_STEPS), Counter[SeenState]()
    for step, times in steps.items():
        visits[theirs[step.state]] += times
    readings = [Translation(rules, theirs, parts, []) for parts in _readings(rules, visits)]
    scored = [_with_actions(reading, own, taken, sample) for reading in readings]
    best = max(one.score for one in scored)
    # A reading that is less plain has to be clearly likelier, or to explain more of the steps.
    near = [one for one in scored if one.score >= best - 10 - 0.02 * abs(best)]
    _, _, parts, actions = min(near, key=lambda one: one.impossible)

    said = [f"{n} = {p.text(count == 1)}" for n, p in zip(rules.parts, parts, strict=True)]
    said = [] if parts == plain else said
    for a in taken:
        if _word(own.action_name(a)) not in (_word(game.action_name(actions[a])), str(actions[a])):
            said.append(f"{game.action_name(actions[a])} = {own.action_name(a)}")
    note = f"Your game was read as {', '.join(said)}." if said else ""
    return Translation(rules, theirs, parts, actions, note)


class _TheirStates(dict):
    def __init__(self, own: Game, words: Words) -> None:
        self._space, self._words = own.observations, words

    def __missing__(self, number: int) -> SeenState:
        values = np.atleast_1d(self._space.value(number)).tolist()
        for part, labels in enumerate(self._words):
            if labels:
                word = labels[values[part]]
                values[part] = int(word) if word.isdecimal() else _CARDS.get(word.lower(), word)
        self[number] = tuple(values)
        return self[number]


def _word(name: str) -> str:
    return _SYNONYMS.get(name.lower(), name.lower())


def _readings(rules: Rules, visits: Counter[SeenState]) -> list[tuple[Part, ...]]:
    """Those under which most of their states are the game's, the plainest first."""
    count, common = len(rules.parts), visits.most_common(_STEPS)

    @cache
    def choices(source: int, target: int) -> list[Part]:
        inside = {
            part: sum(times for state, times in common if part.of(state) in rules.values[target])
            for part in _ways(rules, source, target)
        }
        return [part for part in inside if inside[part] >= 0.85 * max(inside.values())]

    def live(parts: tuple[Part, ...]) -> int:
        states = ((tuple(part.of(state) for part in parts), times) for state, times in common[:60])
        return sum(times for state, times in states if rules.is_live(state))

    def oddness(parts: tuple[Part, ...]) -> tuple[int, int]:
        changed = sum(part != Part(part.source) for part in parts)
        return changed, sum(part.source != k for k, part in enumerate(parts))

    orders = itertools.permutations(range(count)) if count <= 4 else [tuple(range(count))]
    every = [p for order in orders for p in itertools.product(*map(choices, order, range(count)))]
    every.sort(key=oddness)
    shares = {parts: live(parts) for parts in every[: 100 * _READINGS]}
    enough = 0.8 * max(shares.values())
    return [parts for parts, share in shares.items() if share >= enough][:_READINGS]


def _ways(rules: Rules, source: int, target: int) -> Iterator[Part]:
    name = rules.parts[target]
    yield Part(source)
    if name == "dealer":
        yield Part(source, eleven_is_ace=True)
    if name.startswith("speed"):
        yield Part(source, -1)
    elif name in ("row", "column"):
        top = rules.tops[target]
        yield from (Part(source, 1, -1), Part(source, -1, top), Part(source, -1, top + 1))
    elif name == "state":
        yield Part(source, 1, -1)
    elif name in ("player", "dealer"):  # counted from 0, to index an array
        yield Part(source, 1, 1)
        if name == "player":
            yield Part(source, 1, 12)


class _Scored(NamedTuple):
    score: float  # the logarithm of the steps' chance
    impossible: int  # steps
    parts: tuple[Part, ...]
    actions: list[int]


def _with_actions(
    reading: Translation, own: Game, taken: list[int], sample: list[tuple[SeenStep, int]]
) -> _Scored:
    """The likeliest meaning of each of their actions, and how likely the steps then are."""
    from scipy.optimize import linear_sum_assignment

    rules, count = reading.rules, reading.rules.game.actions.size
    scores, impossible = np.zeros((2, len(taken), count))
    for step, times in sample:
        state, (following, reward) = reading.state(step.state), reading.outcome(step)
        for action in range(count):
            chances = rules.usual_chances(state, action)
            # Other rewards must not hide which move is which.
            near = sum(p for (there, _), p in chances.items() if there == following) / 100
            chance = chances.get((following, reward), near)
            score = max(math.log(chance), _IMPOSSIBLE) if chance else _IMPOSSIBLE
            scores[taken.index(step.action), action] += times * score
            impossible[taken.index(step.action), action] += times * (not chance)
    names = [_word(rules.game.action_name(action)) for action in range(count)]
    theirs = [_word(own.action_name(action)) for action in taken]
    if set(theirs) <= set(names) and len(set(theirs)) == len(theirs) and not theirs[0].isdecimal():
        meant = [names.index(name) for name in theirs]
    else:
        same = np.equal.outer(taken, range(count))  # which settles a tie
        meant = linear_sum_assignment(scores + 1e-6 * same, maximize=True)[1].tolist()
    actions = [UNKNOWN] * own.actions.size
    for action, meaning in zip(taken, meant, strict=True):
        actions[action] = meaning
    chosen = range(len(taken)), meant
    return _Scored(scores[chosen].sum(), int(impossible[chosen].sum()), reading.parts, actions)
