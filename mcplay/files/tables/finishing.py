"""What a file's contents mean: what conflicts, and what may be filled in."""

from dataclasses import dataclass

import numpy as np

from mcplay.errors import McplayError
from mcplay.files.tables.contents import Contents
from mcplay.files.tables.csv_text import number_reader
from mcplay.games import policy
from mcplay.games.cells import some
from mcplay.games.game import Game
from mcplay.solver.evaluation import reachable

LARGEST = 1e99  # a save holds values below 1e100


@dataclass(frozen=True, eq=False)
class ImportedTable:
    """A table with its gaps filled. A choice is 1 for the action taken and 0 for the others."""

    game: Game
    q: np.ndarray  # (observations, actions), and -inf where an action is not allowed
    given: np.ndarray  # (observations, actions) whether the file itself had the entry
    notes: tuple[str, ...]  # all that was filled in, skipped or interpreted

    @property
    def policy(self) -> np.ndarray:
        return policy.from_table(self.game, self.q)


@dataclass(frozen=True, eq=False)
class GivenNumbers:
    """A table's numbers as they stand."""

    game: Game
    values: np.ndarray  # (observations, actions) for Q or (observations,) for V; NaN if not given
    notes: tuple[str, ...]

    @property
    def given(self) -> np.ndarray:
        return ~np.isnan(self.values)


def playable_table(contents: Contents) -> ImportedTable:
    _check(contents)
    game = contents.game
    q, given = _policy(contents) if contents.entries else _action_values(contents)
    return ImportedTable(game, np.where(game.legal, q, -np.inf), given, contents.log.notes)


def given_numbers(contents: Contents) -> GivenNumbers:
    _check(contents)
    game, log = contents.game, contents.log
    if not contents.entries:
        return GivenNumbers(game, contents.q, log.notes)
    read_number = number_reader([entry.text for entry in contents.entries])
    values = np.full(game.observations.size, np.nan)
    for place, text, where in contents.entries:
        log.where, value = where, read_number(text)
        for state in [] if np.isnan(value) else game.notation.states_at(place, log):
            if not np.isnan(values[state]) and values[state] != value:
                raise McplayError(f"{game.describe(state)} has another value further up")
            values[state] = value
    return GivenNumbers(game, values, log.notes)


def _check(contents: Contents) -> None:
    contents.log.where, game = "", contents.game
    if contents.entries and not np.isnan(contents.q).all():
        raise McplayError("it gives some states an action and others values")
    contents.check_indexing()
    if not contents.entries and np.isnan(contents.q[game.live]).all():
        raise McplayError(f"it has no values for any state that arises in {game.name}")


def _describe(game: Game, states: np.ndarray) -> str:
    return some(map(game.describe, states.tolist()), len(states))


def _first(game: Game, states: np.ndarray) -> str:
    return game.action_name(0) if game.legal[states, 0].all() else "the first action allowed"


def _action_values(contents: Contents) -> tuple[np.ndarray, np.ndarray]:
    game, log, live = contents.game, contents.log, contents.game.live
    q = np.where(game.legal, contents.q, np.nan)
    given = ~np.isnan(q)
    if (masked := np.isneginf(q)).any():
        q[masked] = -LARGEST
        log.note(f"read -inf as {-LARGEST:g}")
    if len(huge := np.flatnonzero((np.abs(q) > LARGEST).any(axis=1))):
        raise McplayError(f"a value is infinite or beyond {LARGEST:g} in {_describe(game, huge)}")
    game.notation.fill_values(q, log)

    lacking = np.isnan(q)
    absent = np.asarray(lacking.all(axis=1))
    if len(states := live[absent[live]]):
        filled = (
            f"filled {len(states):,} of {len(live):,} states with 0 (so {_first(game, states)})"
        )
        log.note(f"{filled}: {_describe(game, states)}")
    if len(states := live[((lacking & game.legal).any(axis=1) & ~absent)[live]]):
        log.note(f"ranked missing actions below those given: {_describe(game, states)}")
    # 0 is what a defaultdict would hold, and serves wherever it is below the given values.
    lowest = np.where(lacking, np.inf, q).min(axis=1, keepdims=True)
    below = np.maximum(2 * np.minimum(lowest, 0) - 1, -LARGEST)
    beats_0 = absent[:, None] | ((lowest >= 0) & (q > 0).any(axis=1, keepdims=True))
    q = np.where(lacking, np.where(beats_0, 0, below), q)

    allowed = np.where(game.legal, q, np.nan)[live]
    best = np.nanmax(allowed, axis=1)
    if policy.is_policy(game, q):
        if (best % 1).any():
            log.note("its rows sum to 1, so they are chances. An agent takes the likeliest action")
    elif game.actions.size > 1 and (best == np.nanmin(allowed, axis=1)).all():
        log.note("every state is a tie, so nothing was learned, and the lowest action is taken")
    return q, given


def _policy(contents: Contents) -> tuple[np.ndarray, np.ndarray]:
    game, log = contents.game, contents.log
    chosen: dict[int, tuple[int, str]] = {}
    for state, action in game.notation.choices(contents.entries, log):
        before, where = chosen.setdefault(state, (action, log.where))
        if before != action:
            other = "in another column" if where == log.where else f"in {where}"
            raise McplayError(
                f"{game.describe(state)} is {game.action_name(action)} here, but "
                f"{game.action_name(before)} {other}{game.notation.conflict_hint}"
            )
    log.where = ""
    actions = np.full(game.observations.size, -1)
    actions[list(chosen)] = [action for action, _ in chosen.values()]
    given = np.broadcast_to((actions >= 0)[:, None], game.shape)
    game.notation.fill_choices(actions, log)

    # A state with no action, or one that is not allowed, matters only if play gets there.
    chances = policy.deterministic(actions, game.actions.size) * game.legal
    needed = missing = game.live[~chances[game.live].any(axis=1)]
    if len(missing) and game.table:
        by_state = chances[game.table.observed]
        first = game.table.start[:, None] * np.where(by_state.any(1, keepdims=True), by_state, 1)
        met = game.table.observed[reachable(game.table, by_state, first)]
        needed = np.intersect1d(missing, met)
    if len(forbidden := needed[actions[needed] >= 0]):
        raise McplayError(f"its action is not allowed in {_describe(game, forbidden)}")
    if len(needed):
        raise McplayError(f"it has no action for {_describe(game, needed)}")
    if len(missing):
        filled = f"filled states that the policy never reaches with {_first(game, missing)}"
        log.note(f"{filled}: {_describe(game, missing)}")
    return chances, given
