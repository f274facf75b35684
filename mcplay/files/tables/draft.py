"""A table as it is being read: what the file says, what conflicts, and what may be filled in."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from mcplay.errors import McplayError
from mcplay.files.tables import hands, labels
from mcplay.games import policy
from mcplay.games.blackjack.rules import HIT, STICK
from mcplay.games.game import Game
from mcplay.solver.evaluation import reachable
from mcplay.words import plural

LARGEST = 1e99  # a save holds values below 1e100
_NAMED = 6  # things named in a note, before "and 12 more"


@dataclass(frozen=True, eq=False)
class Table:
    """A file's contents. A policy has 1 for the action that it takes and 0 for the others."""

    game: Game
    q: np.ndarray  # (observations, actions)
    notes: tuple[str, ...]  # all that was filled in, skipped or interpreted


def some(things: Iterable[object], count: int) -> str:
    named = [str(thing) for thing, _ in zip(things, range(_NAMED), strict=False)]
    return "; ".join(named) + (f" and {count - _NAMED:,} more" if count > _NAMED else "")


@lru_cache(maxsize=16)
def _live(game: Game) -> frozenset[int]:
    return frozenset(game.live.tolist())


class Draft:
    """A reader sets `where` as it goes, so that any error can name the row."""

    def __init__(self, game: Game) -> None:
        self.game = game
        self.where = ""
        self.recognised = False  # whether anything in the file has fitted the game
        self._live = _live(game)
        self._values: dict[tuple[int, int], tuple[float, str]] = {}
        self._blanks: dict[tuple[int, ...], str] = {}  # pairs given as NaN, and where
        self._choices: dict[int, tuple[int, str]] = {}
        self._array: np.ndarray | None = None
        self._notes: dict[str, dict[str, None]] = {}

    def note(self, text: str, thing: str = "") -> None:
        """Things noted under one text are listed together."""
        self._notes.setdefault(text, {}).update({thing[:40]: None} if thing else {})

    def skip(self, cells: list[str]) -> None:
        """A title, a key or a footnote. A rule of dashes is not worth a note."""
        if any(map(str.isalnum, text := " ".join(cells)[:100])):
            self.note("skipped text", text)

    def key(self, text: str, with_action: bool = False) -> labels.Key:
        key = labels.need_key(self.game, text, with_action)
        self.recognised = True
        if key.ace_is_11:
            self.note("read the dealer's 11 as an ace")
        return key

    def array(self, q: np.ndarray) -> None:
        """A whole (observations, actions) table at once. NaN is no value."""
        self.recognised, self._array = True, q
        self._blanks = dict.fromkeys(map(tuple, np.argwhere(np.isnan(q)).tolist()), "")

    def values(self, state: int, values: Sequence[float]) -> None:
        """A value for each action, in order. NaN is no value."""
        count = self.game.actions.size
        if len(values) != count:
            raise McplayError(
                f"there are {plural(len(values), 'value')}, "
                f"and {self.game.name} has {plural(count, 'action')}"
            )
        for action, value in enumerate(values):
            self.value(state, action, value)

    def value(self, state: int, action: int, value: float) -> None:
        if math.isnan(value):
            self._blanks[state, action] = self.where
            return
        before, where = self._values.setdefault((state, action), (value, self.where))
        if before != value:
            raise McplayError(f"{self.game.describe(state)} has other values in {where}")

    def choose(self, state: int, text: str) -> None:
        """The action that a policy takes. What it says of states that never arise is ignored."""
        if state not in self._live:
            return
        action = self._action(state, text)
        before, where = self._choices.setdefault(state, (action, self.where))
        if before != action:
            first, second = self.game.action_name(before), self.game.action_name(action)
            other = "in another column" if where == self.where else f"in {where}"
            hint = ". Hard and soft tables need the headings Hard and Soft" * bool(self.game.rules)
            raise McplayError(
                f"{self.game.describe(state)} is {second} here, but {first} {other}{hint}"
            )

    def finish(self) -> Table:
        self.where = ""
        if self._choices and self._values:
            raise McplayError("it gives some states an action and others values")
        q = self._policy() if self._choices else self._q()
        notes = (
            f"{text}: {some(things, len(things))}" if things else text
            for text, things in self._notes.items()
        )
        return Table(self.game, q, tuple(notes))

    def _check_blanks(self, q: np.ndarray) -> None:
        """As 0, a blank beside other values could be the best action. Left out, it never is."""
        partly = (~np.isnan(q).all(axis=1)).tolist()
        for (state, action), where in self._blanks.items():
            if partly[state] and state in self._live and math.isnan(q[state, action]):
                self.where = where
                raise McplayError(
                    f"{self.game.describe(state)} has no number for "
                    f"{self.game.action_name(action)}, so its best action is not known"
                )

    def _action(self, state: int, text: str) -> int:
        game = self.game
        if not text:
            raise McplayError(f"{game.describe(state)} has no action")
        numeric = text.lstrip("-−+.")[:1].isdigit()
        if game.rules and not numeric:
            action, reading = hands.move_of(text, state)
            if reading:
                self.note(f"read {reading}")
            return action
        found = labels.action_of(game, text)
        if found is None:
            hint = " A table of state values holds no policy" if "." in text and numeric else ""
            raise McplayError(
                f"{text[:30]!r} in {game.describe(state)} is not one of the actions, "
                f"{labels.action_list(game)}.{hint}"
            )
        if numeric and game.action_names:
            self.note(f"read numbers as Gymnasium's actions: {labels.action_list(game)}")
        return found

    def _describe(self, states: np.ndarray) -> str:
        return some(map(self.game.describe, states[:_NAMED].tolist()), len(states))

    def _q(self) -> np.ndarray:
        game, q = self.game, self._array
        if q is None:
            q = np.full(game.shape, np.nan)
            q[tuple(np.array(list(self._values), int).reshape(-1, 2).T)] = [
                value for value, _ in self._values.values()
            ]
        if np.isnan(q[game.live]).all():
            raise McplayError(f"it has no values for any state that arises in {game.name}")
        self._check_blanks(q)
        if (masked := np.isneginf(q)).any():
            q[masked] = -LARGEST
            self.note(f"read -inf as {-LARGEST:g}")
        if len(huge := np.flatnonzero((np.abs(q) > LARGEST).any(axis=1))):
            raise McplayError(
                f"a value is infinite or beyond {LARGEST:g} in {self._describe(huge)}"
            )
        if game.rules:
            hands.check_indexing(q)
            self._fill_low_totals(q.reshape(*game.observations.shape, 2))

        lacking = np.isnan(q[game.live])
        absent, partial = lacking.all(axis=1), lacking.any(axis=1) & ~lacking.all(axis=1)
        if absent.any():
            filled = f"filled {absent.sum():,} of {len(absent):,} states with 0"
            self.note(f"{filled} (so {game.action_name(0)}): {self._describe(game.live[absent])}")
        if partial.any():
            self.note(f"filled missing actions with 0: {self._describe(game.live[partial])}")
        q = np.nan_to_num(q)
        rows = q[game.live]
        if (rows >= 0).all() and np.allclose(rows.sum(axis=1), 1) and (rows.max(axis=1) < 1).any():
            self.note("its rows sum to 1 like chances; took the likeliest action in each state")
        return q

    def _fill_low_totals(self, by_hand: np.ndarray) -> None:
        given = ~np.isnan(by_hand).all(axis=3)
        if not given[:12].any() and given[12:22].any(axis=(1, 2)).all():
            # The book's table begins at 12, because below that the player always hits.
            by_hand[4:12, 1:, 0, STICK], by_hand[4:12, 1:, 0, HIT] = -1, 0
            self.note("filled with hit: hard 4-11")

    def _policy(self) -> np.ndarray:
        game = self.game
        actions = np.full(game.observations.size, -1)
        actions[list(self._choices)] = [action for action, _ in self._choices.values()]
        if game.rules:
            self._fill_chart(actions.reshape(game.observations.shape))
        chances = policy.deterministic(actions, game.actions.size)
        missing = game.live[actions[game.live] < 0]
        needed = missing
        if len(missing) and game.table and not game.rules:
            by_state = chances[game.table.observed]
            first = game.table.start[:, None] * np.where(
                by_state.any(1, keepdims=True), by_state, 1
            )
            met = game.table.observed[reachable(game.table, by_state, first)]
            needed = np.intersect1d(missing, met)
        if len(needed):
            raise McplayError(f"it has no action for {self._describe(needed)}")
        if len(missing):
            filled = f"filled states that the policy never reaches with {game.action_name(0)}"
            self.note(f"{filled}: {self._describe(missing)}")
        return chances

    def _fill_chart(self, by_hand: np.ndarray) -> None:
        """Charts leave out the rows that go without saying."""
        for soft, (kind, totals) in enumerate(hands.TOTALS.items()):
            given = [total for total in totals if (by_hand[total, :, soft] >= 0).any()]
            if not given:
                example = "A,7 or soft 18" if soft else "16 or hard 16"
                raise McplayError(f"it has no {kind} hands, such as {example}")
            below = range(totals.start, min(given[0], 13) if soft else given[0])
            for rows, action in ((below, HIT), (range(given[-1] + 1, totals.stop), STICK)):
                if rows:
                    by_hand[rows.start : rows.stop, 1:, soft] = action
                    span = f"{rows[0]}-{rows[-1]}" if len(rows) > 1 else rows[0]
                    self.note(f"filled with {self.game.action_name(action)}", f"{kind} {span}")
