"""Someone's table, read against the states and actions that their code was seen to use."""

import contextlib
import itertools
import numbers
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from mcplay.checking.episodes import UNKNOWN, Episodes
from mcplay.checking.fitting import table_by
from mcplay.checking.layouts import Layout, likely_layouts, plain_layouts
from mcplay.checking.own_words import Numbering, Parts, in_space, numbering, parts_of, text_of
from mcplay.checking.tape import Tape
from mcplay.errors import McplayError, shown
from mcplay.mdp.game import Game
from mcplay.mdp.space import Space
from mcplay.storage.tables.reading import read_numbers

_MOST_SHUFFLED = 4  # parts of a key, or actions, whose every order is tried
_MOST_READINGS = 4
_USUAL_ALPHA = 0.1


@dataclass(frozen=True, eq=False)
class Reading:
    """A recording in the numbers of a game's spaces, and one way to read a table against it."""

    game: Game
    played: Episodes
    states: np.ndarray  # for each state on the tape, its number in the game
    values: Callable[[Any], np.ndarray]  # from a table to (observations, actions) or (.., 1)
    notes: tuple[str, ...] = ()
    words: tuple[tuple[str, ...], ...] = ()
    actions: list[Parts] | None = None  # in order, unless the environment declares them


class _Columns(NamedTuple):
    """How a table gives a row for each state. For V, the one label is ()."""

    labels: list[Parts]
    values: Callable[[Any], np.ndarray]
    note: str = ""


def readings(tape: Tape, table: Any, gamma: float, alpha: Any = None) -> Iterator[Reading]:
    """One for each way in which the table may be indexed, the likeliest first. It may be None."""
    raw = tape.episodes()
    if game := tape.game:
        states, actions = map(in_space, (tape.states, tape.actions), game.spaces)
        played = _renumbered(raw, states, actions)
        if UNKNOWN not in played.states and UNKNOWN not in played.actions:
            reading = Reading(game, played, states, partial(_declared_values, game))
            yield from _declared(reading, table, gamma)
            return
    is_usable = isinstance(alpha, int | float) and 0 < alpha <= 1
    yield from _Undeclared(tape, raw, gamma, alpha if is_usable else _USUAL_ALPHA).readings(table)


def _renumbered(raw: Episodes, states: np.ndarray, actions: np.ndarray) -> Episodes:
    last = np.append(states, np.int32(UNKNOWN))[raw.last_states]
    return replace(raw, states=states[raw.states], actions=actions[raw.actions], last_states=last)


def _as_array(table: Any) -> np.ndarray | None:
    if not isinstance(table, Mapping) and (isinstance(table, list) or hasattr(table, "tolist")):
        with contextlib.suppress(TypeError, ValueError):
            return np.array(table, np.float64)
    return None


def _declared(reading: Reading, table: Any, gamma: float) -> list[Reading]:
    game, array = reading.game, _as_array(table)
    layouts = [] if array is None else likely_layouts(array, game, reading.played, gamma)
    return [
        replace(
            reading, values=partial(_declared_values, game, layout=one), notes=(one.note(game),)
        )
        for one in layouts
    ] or [reading]


def _declared_values(game: Game, table: Any, layout: Layout | None = None) -> np.ndarray:
    array = _as_array(table)
    if layout is not None and array is not None and array.ndim == len(layout.order):
        return layout.table(array, game)
    return np.array(read_numbers(table, game).values).reshape(game.observations.size, -1)


def _rows(table: Any, path: Parts = ()) -> Iterator[tuple[Parts, float]]:
    """Each number in a table, with the parts of all the keys and indexes that lead to it."""
    table = table.tolist() if hasattr(table, "tolist") else table
    if isinstance(table, numbers.Real):
        yield path, float(table)
    elif isinstance(table, Mapping | list | tuple):
        for key, inner in table.items() if isinstance(table, Mapping) else enumerate(table):
            yield from _rows(inner, (*path, *parts_of(key)))
    elif table is not None:
        raise McplayError(f"A table is a dict or an array of numbers, and this has {shown(table)}.")


class _Undeclared:
    """With no spaces to go by, the game is made of what was played."""

    def __init__(self, tape: Tape, raw: Episodes, gamma: float, alpha: float) -> None:
        self._tape, self._raw, self._gamma, self._alpha = tape, raw, gamma, alpha
        self._acted_in: list[int] = np.unique(raw.states).tolist()
        self._actions = _in_order([tape.actions.parts[a] for a in np.unique(raw.actions)])
        self._numbering: Numbering = numbering(tape.states, self._acted_in, len(self._actions))

    def readings(self, table: Any) -> Iterator[Reading]:
        if table is None:
            yield self._reading(self._actions)
            return
        array = _as_array(table)
        space = self._numbering.space
        is_flat = array is not None and 0 < array.ndim <= 2 <= len(space.shape)
        if array is None or (is_flat and len(array) >= space.size):
            found = self._of_keys(table)
        else:
            found = self._of_array(array)
        for columns in found[:_MOST_READINGS]:
            for actions in self._orders(columns, table):
                notes = [columns.note]
                if columns.labels != [()] and actions[: len(columns.labels)] != columns.labels:
                    notes.append(f"Your table's actions were read as {text_of(_names(actions))}.")
                width = 1 if columns.labels == [()] else len(actions)
                values = partial(_widened, columns.values, width)
                yield replace(self._reading(actions), values=values, notes=tuple(notes))

    def _reading(self, actions: list[Parts]) -> Reading:
        states, tape = self._numbering, self._tape
        game = Game(tape.name, states.space, Space.of(len(actions)), action_names=_names(actions))
        places = {action: place for place, action in enumerate(actions)}
        moves = np.array([places.get(action, UNKNOWN) for action in tape.actions.parts], np.int32)
        played = _renumbered(self._raw, states.index, moves)
        return Reading(game, played, states.index, np.asarray, (), states.words, actions)

    def _misfit(self, what: str) -> McplayError:
        state = text_of(self._tape.states.parts[self._acted_in[0]])
        return McplayError(
            f"Cannot match your table to the episodes. {what}, and they have states such as "
            f"{state} and actions such as {text_of(self._actions[0])}. Pass it as a dict, "
            "{(state, action): value} or {state: value}."
        )

    def _of_array(self, given: np.ndarray) -> list[_Columns]:
        axes, count = len(self._numbering.space.shape), len(self._actions)
        array = given
        widths = sorted({n for n in given.shape if n >= count}) if given.ndim > axes else [count]
        if given.ndim > axes + 1:  # an action of several parts has an axis for each
            array = given.reshape(*given.shape[:axes], -1)
            widths = [array.shape[-1]]
        for width in sorted(widths, key=lambda n: n not in (count, array.shape[-1])):
            if found := self._laid_out(array, width):
                return found
        raise self._misfit(f"It has the shape {given.shape}")

    def _laid_out(self, array: np.ndarray, width: int) -> list[_Columns]:
        places: list[Parts] = [(place,) for place in range(width)]
        if set(self._actions) <= set(places):
            orders = [places]
        else:  # which column is which is settled later
            spare = [("", place) for place in range(width - len(self._actions))]
            orders = [self._actions + spare, self._actions[::-1] + spare]
        guesses = [self._reading(order) for order in orders]
        found = (likely_layouts(array, one.game, one.played, self._gamma) for one in guesses)
        layouts = list(itertools.chain(*itertools.zip_longest(*found)))
        game = guesses[0].game
        if len(orders) > 1:  # so a likeness to the returns may have misled
            layouts = [*plain_layouts(array, game), *layouts]
        labels = places if array.ndim > len(game.observations.shape) else [()]

        def values(layout: Layout, table: Any) -> np.ndarray:
            if np.size(table) != array.size:
                raise McplayError("initial must be a number, or a table of the same kind as yours.")
            return layout.table(np.array(table, np.float64).reshape(array.shape), game)

        distinct = [layout for layout in dict.fromkeys(layouts) if layout]
        return [_Columns(labels, partial(values, one), one.note(game)) for one in distinct]

    def _spellings(self) -> Iterator[tuple[list[Parts], str]]:
        """Each way in which the tape's states may be written as keys, and a note on it."""
        seen, kept = self._tape.states, self._numbering.kept
        yield seen.parts, ""
        for text in (str, repr):
            yield [(text(example),) for example in seen.examples], ""
        orders = [*itertools.permutations(kept)] if 0 < len(kept) <= _MOST_SHUFFLED else []
        spellings = [
            [tuple(parts[k] for k in order if k < len(parts)) for parts in seen.parts]
            for order in orders or [kept]
        ]
        if len(kept) > 1 and not self._numbering.words:  # as in Q[row * width + column]
            spellings += [self._flattened(order, spare) for spare in (0, 1) for order in orders]
        first = self._acted_in[0]
        for keys in spellings if kept else ():
            note = f"The state {text_of(seen.parts[first])} was read as {text_of(keys[first])}."
            if keys != seen.parts:
                yield keys, note

    def _flattened(self, order: tuple[int, ...], spare: int) -> list[Parts]:
        """Each state as one number. A grid may have `spare` columns that were never reached."""
        numbering, keys = self._numbering, []
        tops = np.add(numbering.space.starts, numbering.space.shape).tolist()
        sizes = dict(zip(numbering.kept, tops, strict=True))
        for parts, index in zip(self._tape.states.parts, numbering.index, strict=True):
            number = 0
            for k in order if index != UNKNOWN else ():
                number = number * (sizes[k] + spare) + parts[k]
            keys.append((number,) if index != UNKNOWN else parts)
        return keys

    def _of_keys(self, table: Any) -> list[_Columns]:
        paths = [path for path, _ in _rows(table)]
        found: list[tuple[int, _Columns]] = []
        for (keys, note), state_last in itertools.product(self._spellings(), (False, True)):
            places = {key: int(i) for key, i in zip(keys, self._numbering.index, strict=True)}
            live = {keys[state]: int(self._numbering.index[state]) for state in self._acted_in}
            split = partial(_split, places | live, sorted(set(map(len, live)))[::-1], state_last)
            cells = [cell for path in paths if (cell := split(path))]
            labels = list(dict.fromkeys(label for _, label in cells))
            if all(_is_place(label) for label in labels):
                labels.sort()
            if self._can_be_actions(labels) and not (state_last and labels == [()]):
                values = partial(_gathered, split, labels, self._numbering.space.size)
                played = sum(label in self._actions for _, label in cells)
                found.append((played or len(cells), _Columns(labels, values, note)))
        if not found:
            raise self._misfit(
                f"It has entries such as {text_of(paths[0])}" if paths else "It is empty"
            )
        most = max(count for count, _ in found)
        # The plainest reading comes first, even of a table that has entries to spare.
        others = [columns for count, columns in found[1:] if count == most]
        return [found[0][1], *others] if found[0][0] >= most / 2 else others

    def _can_be_actions(self, labels: list[Parts]) -> bool:
        named = not set(labels).isdisjoint(self._actions)
        return labels == [()] or (() not in labels and (named or self._are_places(labels)))

    def _are_places(self, labels: list[Parts]) -> bool:
        """Whether columns stand for actions by their place, as 0 and 1 may for hit and stick."""
        enough = len(self._actions) <= len(labels) <= 2 * len(self._actions)
        return enough and all(map(_is_place, labels)) and not set(self._actions) <= set(labels)

    def _orders(self, columns: _Columns, table: Any) -> list[list[Parts]]:
        """The actions in the order of the table's columns, which is how its code breaks ties."""
        labels, actions = columns.labels, self._actions
        if labels == [()]:
            return [actions]
        if (
            set(actions) <= set(labels)
            or not all(map(_is_place, labels))
            or len(labels) < len(actions)
        ):
            return [labels + [action for action in actions if action not in labels]]
        from scipy.optimize import linear_sum_assignment

        costs, rows = self._unlikeness(columns.values(table)), np.arange(len(actions))
        guesses = [linear_sum_assignment(cost)[1] for cost in costs]
        misfits = [cost[rows, guess].sum() for cost, guess in zip(costs, guesses, strict=True)]
        choices = [*(tuple(guesses[k]) for k in np.argsort(misfits)), tuple(rows)]
        if len(labels) < _MOST_SHUFFLED:
            choices += itertools.permutations(range(len(labels)), len(actions))
        orders = []
        for choice in dict.fromkeys(choices):
            taken = dict(zip(choice, actions, strict=True))
            orders.append([taken.get(k, (f"column {k}",)) for k in range(len(labels))])
        return orders

    def _unlikeness(self, values: np.ndarray) -> list[np.ndarray]:
        """(actions, columns) how little each column looks like what followed each action.

        There is one each against average returns, Q-learning and Sarsa. Code may be like any.
        """
        reading = self._reading(self._actions)
        game, played, counted = reading.game, reading.played, np.zeros(reading.game.shape)
        np.add.at(counted, (played.states, played.actions), 1)
        live = counted.any(axis=1)
        visits, values = counted[live], np.nan_to_num(values[live], posinf=0, neginf=0)
        distinct, counts = np.unique(values, return_counts=True)
        moved_untried = (visits == 0).T.astype(float) @ (values != distinct[counts.argmax()])

        costs = []
        for name, alpha in (
            ("every-visit", None),
            ("q-learning", self._alpha),
            ("sarsa", self._alpha),
        ):
            like = table_by(name, game, played, game.actions.size, self._gamma, alpha)
            gaps = np.abs(like[live][:, :, None] - values[:, None, :]) * (visits > 0)[:, :, None]
            # A table that is all too low, say, is no more like one column than another.
            gaps = (gaps - gaps.min(axis=2, keepdims=True)).sum(axis=0)
            costs.append(moved_untried + gaps / (gaps.sum() + 1e-12))
        return costs


def _is_place(label: Parts) -> bool:
    return bool(label) and all(isinstance(part, int) and part >= 0 for part in label)


def _in_order(actions: list[Parts]) -> list[Parts]:
    """Numbers by size, and then words."""
    return sorted(actions, key=lambda a: [(0, p) if isinstance(p, int) else (1, str(p)) for p in a])


def _names(actions: list[Parts]) -> tuple[str, ...]:
    return tuple(map(text_of, actions))


def _split(
    places: dict[Parts, int], lengths: list[int], state_last: bool, path: Parts
) -> tuple[int, Parts] | None:
    """The state that begins or ends `path`, and the rest of it."""
    for n in lengths:
        state, rest = (path[-n:], path[:-n]) if state_last else (path[:n], path[n:])
        if places.get(state, UNKNOWN) != UNKNOWN:
            return places[state], rest
    return None


def _gathered(split: Callable, labels: list[Parts], states: int, table: Any) -> np.ndarray:
    values = np.full((states, len(labels)), np.nan)
    columns = {label: column for column, label in enumerate(labels)}
    for path, value in _rows(table):
        state, label = split(path) or (UNKNOWN, None)
        if label in columns:
            values[state, columns[label]] = value
    return values


def _widened(read: Callable[[Any], np.ndarray], width: int, table: Any) -> np.ndarray:
    """With an empty column for each action that the table never mentions."""
    values = read(table)
    return np.pad(values, ((0, 0), (0, width - values.shape[1])), constant_values=np.nan)
