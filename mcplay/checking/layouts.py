"""Arrays that are not indexed by the observation itself, as in `Q[total - 12][dealer - 1][ace]`.

The shape allows a few readings. Those most like the plain average of the recorded returns are
tried. A wrong table gains nothing by that: no reading makes its numbers right.
"""

import itertools
import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from mcplay.checking.episodes import Episodes
from mcplay.checking.fitting import table_by
from mcplay.mdp.game import Game

_MOST_PARTS = 5
_MOST_LAYOUTS = 2_000
_TRIED = 3
_VARIED = 8  # values
_SAMPLE = 2_000  # entries by which layouts are compared


class Layout(NamedTuple):
    """Axis k of the array is indexed by part `order[k]` of (*state, action), less `offsets[k]`."""

    order: tuple[int, ...]
    offsets: tuple[int, ...]

    def read(self, array: np.ndarray, parts: np.ndarray) -> np.ndarray:
        """The values at `parts`, which is (parts, entries). NaN where the array has no place."""
        index = parts[list(self.order)] - np.array(self.offsets)[:, None]
        sizes = np.array(array.shape)[:, None]
        # With no offset, a speed of -1 indexes the array from its end.
        least = np.where(np.array(self.offsets)[:, None] == 0, -sizes, 0)
        inside = ((index >= least) & (index < sizes)).all(axis=0)
        return np.where(inside, array[tuple(index * inside)], np.nan)

    def table(self, array: np.ndarray, game: Game) -> np.ndarray:
        """(observations, actions) for Q, or (observations, 1) for V."""
        return self.read(array, _parts(game, array.ndim)).reshape(game.observations.size, -1)

    def note(self, game: Game) -> str:
        if not any(self.offsets) and list(self.order) == sorted(self.order):
            return ""
        count = len(game.observations.shape)
        names = [f"s[{k}]" for k in range(count)] if game.observations.is_tuple else ["s"]
        places = (
            [*names, "a"][part] + (f" {'-' if offset > 0 else '+'} {abs(offset)}" if offset else "")
            for part, offset in zip(self.order, self.offsets, strict=True)
        )
        return f"Your array was read as [{', '.join(places)}]."


def likely_layouts(array: np.ndarray, game: Game, played: Episodes, gamma: float) -> list[Layout]:
    """Empty unless the array has an axis for each part of the state, and at most one more."""
    count = len(game.observations.shape)
    if array.ndim not in (count, count + 1) or array.ndim > _MOST_PARTS or array.size == 0:
        return []
    width = game.actions.size if array.ndim > count else 1
    entries = played.states.astype(np.int64) * width + (played.actions if width > 1 else 0)
    visits = np.bincount(entries)
    parts = _parts(game, array.ndim)[:, np.flatnonzero(visits)]
    layouts = list(itertools.islice(_layouts(array, game, parts), _MOST_LAYOUTS))
    if len(layouts) <= 1:
        return layouts

    averages = table_by("every-visit", game, played, width, gamma).ravel()
    sample = np.argsort(-visits[visits > 0], kind="stable")[:_SAMPLE]
    parts, means = parts[:, sample], averages[np.flatnonzero(visits)[sample]]
    weights = np.sqrt(visits[visits > 0][sample])

    def likeness(layout: Layout) -> float:
        values = np.nan_to_num(layout.read(array, parts), posinf=0, neginf=0)
        same = np.mean(np.isclose(values, means, 1e-4, 0) & (means != 0))
        with np.errstate(all="ignore"):
            (a, both), (_, b) = np.cov(values, means, aweights=weights, ddof=0)
            return float(same + np.nan_to_num(both / np.sqrt(a * b)))

    full = array.shape == (*game.observations.shape, game.actions.size)[: array.ndim]
    starts = tuple(_parts(game, array.ndim)[:, 0].tolist())
    obvious = Layout(tuple(range(array.ndim)), starts) if full else None
    first, *others = sorted(layouts, key=lambda one: (one != obvious, -likeness(one)))[:_TRIED]
    # A reading that lands on a nearly blank part of the array could match by accident.
    varied = min(_VARIED, len(sample) / 2)
    return [first, *(one for one in others if len(np.unique(one.read(array, parts))) > varied)]


def plain_layouts(array: np.ndarray, game: Game) -> list[Layout]:
    """Those of a Q that has room for every state with no offsets, and the action last."""
    space, count = game.observations, len(game.observations.shape)
    if not count + 1 == array.ndim <= _MOST_PARTS or array.shape[-1] != game.actions.size:
        return []
    needed = np.add(space.starts, space.shape)
    orders = dict.fromkeys([tuple(range(count)), tuple(reversed(range(count)))])
    fitting = [order for order in orders if (needed[list(order)] <= array.shape[:-1]).all()]
    return [Layout((*order, count), (0,) * array.ndim) for order in fitting]


def _layouts(array: np.ndarray, game: Game, seen: np.ndarray) -> Iterator[Layout]:
    count, space = len(game.observations.shape), game.observations
    starts = (*space.starts, game.actions.starts[0] if not game.actions.is_tuple else 0)
    for order in itertools.permutations(range(array.ndim)):
        choices = []
        for part, length in zip(order, array.shape, strict=True):
            low, high = int(seen[part].min()), int(seen[part].max())
            if part == count:
                choices.append([starts[part]] if length == game.actions.size else [])
                continue
            # Only the lowest values may lack a place, as Blackjack's totals below 12 do.
            offsets = dict.fromkeys((starts[part], 0, 1, low, high + 1 - length))
            most_lost = (high - low) / 2
            choices.append([o for o in offsets if o + length > high and o - low <= most_lost])
        yield from (Layout(order, offsets) for offsets in itertools.product(*choices))


def _parts(game: Game, axes: int) -> np.ndarray:
    """(axes, entries) the numbers of each entry's state, and then its action if there is room."""
    space, first_action = game.observations, 0 if game.actions.is_tuple else game.actions.starts[0]
    shape = (*space.shape, game.actions.size)[:axes]
    starts = (*space.starts, first_action)[:axes]
    return np.indices(shape).reshape(axes, math.prod(shape)) + np.array(starts)[:, None]
