"""How a prediction's episodes will go: where they begin, what they reach, and when they are cut."""

from functools import cached_property

import numpy as np

from mcplay.errors import McplayError
from mcplay.games.game import Game
from mcplay.games.table import END
from mcplay.solver import evaluation

LONGEST_CAP, _CAP_IF_ENDLESS, _CAP_IF_STEPPED = 200_000, 1_000, 10_000


class PredictionPlan:
    """It refuses a start that play never meets, and policies that could not give an estimate."""

    def __init__(
        self,
        game: Game,
        target: np.ndarray,
        behavior: np.ndarray,
        start: int | None,
        exploring_starts: bool,
    ) -> None:
        self._game, self._behavior, self._exploring_starts = game, behavior, exploring_starts
        self.start_state = END  # in the table; END for the game's own starts
        if start is not None or exploring_starts:
            table = game.require_table("Choosing where episodes start", "Use its own starts.")
            if start is not None and start not in table.entries:
                raise McplayError(f"Play in {game.name} is never at {game.describe(start)}.")
            self.start_state = END if start is None else table.entries[start]
        self._check_policies(target)

    @cached_property
    def start_chances(self) -> np.ndarray:
        """(states,) where the episodes that the start's estimate is about begin."""
        table = self._game.require_table("A start")
        if self.start_state == END:
            return table.start
        return (np.arange(table.n_states) == self.start_state).astype(np.float64)

    @cached_property
    def first_pairs(self) -> np.ndarray:
        """(states, actions) the chance of each first pair, over all episodes."""
        table = self._game.require_table("A start")
        first = self.start_chances[:, None] * self._behavior[table.observed]
        if self._exploring_starts:
            entries = list(table.entries.values())
            legal = table.legal[entries]
            first[entries] += legal / legal.sum(axis=1, keepdims=True) / len(entries)
        return first / first.sum()

    def usual_cap(self) -> int:
        table, time_limit = self._game.table, self._game.time_limit
        if table is None:
            return min(time_limit or _CAP_IF_STEPPED, LONGEST_CAP)
        if steps := evaluation.horizon(table, time_limit):
            return min(steps, LONGEST_CAP)
        endless = evaluation.may_never_finish(table, self._behavior[table.observed])
        return _CAP_IF_ENDLESS if endless[self._reachable].any() else LONGEST_CAP

    @cached_property
    def _reachable(self) -> np.ndarray:
        table = self._game.require_table("A start")
        return evaluation.reachable(table, self._behavior[table.observed], self.first_pairs)

    def _check_policies(self, target: np.ndarray) -> None:
        game, behavior = self._game, self._behavior
        for name, policy in (("policy", target), ("behaviour policy", behavior)):
            for s, action in np.argwhere((policy > 0) & ~game.legal):
                raise McplayError(
                    f"In {game.describe(s)} the {name} chooses {game.action_name(action)}, "
                    "which is not allowed there."
                )
        met = np.unique(game.table.observed[self._reachable]) if game.table else game.live
        for row, action in np.argwhere((target[met] > 0) & (behavior[met] == 0)):
            raise McplayError(
                f"The behaviour policy does not cover the target: in {game.describe(met[row])} it "
                f"never chooses {game.action_name(action)}, which the target does. "
                "Give it some ε, or use random."
            )
