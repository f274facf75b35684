"""The agent that walks about a board in Watch. It is only a display, and teaches nothing."""

from mcplay.mdp.episode import Playthrough
from mcplay.mdp.outcomes import END
from mcplay.runs.q_table import QTable

STEP_SECONDS = 0.25
_PATIENCE = 16  # steps
_BUMPS_SHOWN = 10
_LONGEST_TRIAL = 60  # steps


class Walker:
    def __init__(self) -> None:
        self.walk: Playthrough | None = None
        self._walks = 0

    def step(self, table: QTable) -> None:
        """Take the table's greedy action, or begin again if this walk is over or going nowhere."""
        if self.walk is None or self.walk.table is not table.game.table or self._is_over:
            self._walks += 1
            self.walk = table.game.play(luck=self._walks)
        else:
            self.walk.move(int(table.actions[self.walk.observation]))

    @property
    def bumps(self) -> int:
        """How many moves in a row have left it where it is."""
        count = 0
        for move in reversed(self.walk.moves if self.walk else []):
            if move.following != move.observation:
                break
            count += 1
        return count

    @property
    def has_shown_its_way(self) -> bool:
        """Whether one has seen enough of this walk to know where it leads."""
        long = self.walk is not None and len(self.walk.moves) >= _LONGEST_TRIAL
        return long or self._is_over or self.bumps >= _BUMPS_SHOWN

    @property
    def _is_over(self) -> bool:
        if self.walk is None:
            return False
        lately = [move.observation for move in self.walk.moves[-_PATIENCE:]]
        return self.walk.state == END or (len(lately) == _PATIENCE and len(set(lately)) <= 4)
