"""Watching a person's own learner."""

import dataclasses
from collections.abc import Callable, Sequence

from mcplay.api.side_by_side import Lineup, taken_by
from mcplay.learning.settings import Settings
from mcplay.mdp.game import Game
from mcplay.runs.run import Run
from mcplay.storage.autosave import OpenRun
from mcplay.tui.shared import SharedApp
from mcplay.tui.watch.own_code import OwnCode
from mcplay.tui.watch.race import Race
from mcplay.tui.watch.race_form import RaceForm
from mcplay.tui.watch.watch import Watch


def show(app: SharedApp, lineup: Lineup, run: Run) -> None:
    """`run` is of the lineup's one learner."""
    screen = WatchOwn(OpenRun(run, None, app.saves, app.warn_once), lineup.goal([run]), False)
    screen.lineup = lineup
    app.push_screen(screen)


class WatchOwn(Watch, OwnCode):
    FOOTER = ("pause", "flat_out", "reload", "printed", "undo", "save", "match", "settings")

    def action_restart(self) -> None:
        self.action_reload()

    async def begin_again(self, game: Game, settings: Settings) -> None:
        shared = {**self.lineup.shared, "seed": settings.seed}
        self.begin_with(dataclasses.replace(self.lineup, game=game, shared=shared))

    def action_settings(self) -> None:
        async def choose() -> None:
            async with self.held():
                chosen = await self.ask(RaceForm(self.lineup, taken_by(self.processes)))
            if chosen and chosen.methods:
                self.trainer.pause()
                self.app.push_screen(Race(chosen))
            elif chosen:
                self.begin_with(chosen)

        self.converse(choose)

    def take_up_lineup(self, lineup: Lineup, runs: Sequence[Run]) -> None:
        self.lineup = lineup
        self._begin(OpenRun(runs[0], None, self.app.saves, self.app.warn_once), lineup.goal(runs))

    def way_back(self, goal: int) -> Callable[[], None]:
        lineup, bring_back = self.lineup, super().way_back(goal)

        def restore() -> None:
            self.lineup = lineup
            bring_back()

        return restore
