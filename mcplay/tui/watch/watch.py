"""Watching one agent learn: starting its run, changing it and keeping it."""

import dataclasses
from collections.abc import Callable
from functools import partial
from typing import ClassVar

from mcplay.errors import McplayError
from mcplay.games.maps.loading import map_of
from mcplay.learning.defaults import default_episodes, settings_for
from mcplay.learning.settings import Settings
from mcplay.match.dealing import why_not_playable
from mcplay.match.terms import Terms
from mcplay.mdp.game import Game
from mcplay.runs.run import Run
from mcplay.storage.autosave import OpenMap, OpenRun
from mcplay.storage.saves import Origin
from mcplay.tui.editor.editor import Editor, Start, why_not_editable
from mcplay.tui.pictures.sheet import Part
from mcplay.tui.play import match
from mcplay.tui.saves import saving
from mcplay.tui.shared import SharedApp
from mcplay.tui.surface import Bindings, key, quiet_key
from mcplay.tui.watch.forms import SettingsForm
from mcplay.tui.watch.live import UNDO
from mcplay.tui.watch.run_panes import RunPanes
from mcplay.tui.watch.step_through import StepThrough
from mcplay.words import compact

_EPSILONS = (0, 0.01, 0.02, 0.05, 0.1, 0.15, 0.2, 0.3, 0.5, 0.75, 1)
_NEEDS_TRAINING = ("pause", "speed", "flat_out", "restart", "reseed", "step", "epsilon")


def show(
    app: SharedApp,
    run: Run,
    episodes: int | None = None,
    origin: Origin | None = None,
    paused: bool = False,
) -> None:
    """Watch that run for that many more episodes."""
    app.push_screen(Watch(OpenRun(run, origin, app.saves, app.warn_once), episodes, paused))
    if origin:
        app.remember_save(origin.path)
    else:
        app.remember("watch", run.game)


def show_editor(app: SharedApp, start: Start) -> None:
    """It is opened from here because the editor and Watch each lead to the other."""
    open_map = OpenMap(*start, app.warn_once)
    app.push_screen(Editor(open_map, lambda game: show(app, Run.new(game))))


def _why_untrainable(run: Run) -> str:
    try:
        run.check_trainable()
    except McplayError as error:
        return str(error)
    return ""


class Watch(RunPanes):
    ABOUT = (
        "The grid is what the agent has learned so far. Value is the exact worth of always taking "
        "its best action, and regret is how far that falls short of optimal play. Unfinished "
        "counts the episodes that were stopped at the step cap."
    )
    FOOTER: ClassVar[tuple[str, ...]] = (
        "pause",
        "flat_out",
        "remedy",
        "undo",
        "settings",
        "step",
        "save",
        "edit",
        "match",
    )
    BINDINGS: ClassVar[Bindings] = [
        key("t", "remedy", "Try it", "Begin again in the way that the remark suggests."),
        key("e", "step", "Step", "Step through the next episode, and its updates."),
        key("s", "save", "Save", "Save this run."),
        key("m", "match", "Match", "Play against this agent as it is now."),
        key("d", "edit", "Draw", "Change the map, and see how this agent recovers."),
        key("w", "wrong", "Wrong cell", "Go to the costliest wrong cell, then to the next."),
        quiet_key("right_square_bracket", "epsilon(1)", "Raise ε", "Explore more from now on."),
        quiet_key("left_square_bracket", "epsilon(-1)", "Lower ε", "Explore less from now on."),
        quiet_key("g", "chart", "Chart", "Chart reward, regret or discounted return."),
        quiet_key("c", "span", "Chart span", "Chart the whole run, or the part since the edit."),
        quiet_key("n", "reseed", "New seed", "Begin again with the next seed."),
        UNDO,
    ]

    def __init__(self, open_run: OpenRun, episodes: int | None, paused: bool) -> None:
        super().__init__()
        self._first = open_run, episodes, paused
        self.run, self.game = open_run.run, open_run.run.game
        self._untrainable = _why_untrainable(self.run)
        self._drawn: list[OpenMap] = []  # the maps that were edited into the run

    @property
    def settings(self) -> Settings:
        """What a restart begins with, which is what this run began with."""
        if self.run.imported_from:
            return settings_for(self.game)
        settings, changes = self.run.settings, list(self.run.epsilon_changes)
        return dataclasses.replace(settings, epsilon=changes[0][1]) if changes else settings

    def on_mount(self) -> None:
        self._begin(*self._first)

    def heading(self) -> list[str]:
        textbook = ", textbook" if self.run.settings.textbook else ""
        source = f" from {self.run.imported_from}" if self.run.imported_from else textbook
        return ["Watch", self.game.name, self.run.label + source]

    def why_not(self, action: str) -> str:
        if self._untrainable and action in _NEEDS_TRAINING:
            return self._untrainable
        if self.run.imported_from and action == "chart":
            return "An imported table has no learning curve."
        if action in ("step", "epsilon") and not self.run.learner.compiled:
            return f"That is for mcplay's own methods, and {self.run.method} is not one."
        if action == "remedy" and not (self.views and self.views[0].report.remedy):
            return "There is nothing else to try, as this run is not far off."
        if action == "edit":
            return why_not_editable(self.game)
        if action == "span" and not self.run.map_changes:
            return "The chart shows the whole run, as its map has not been edited."
        if action == "match":
            return why_not_playable(self.game)
        if action == "epsilon" and not self.run.settings.how.explores:
            return f"{self.run.method} has no ε to change."
        if action in ("wrong", "chart") and self.game.table is None:
            return f"That needs the exact solution, and {self.game.name} has no outcome table."
        return super().why_not(action)

    def status(self) -> list[Part]:
        return [] if self._untrainable else super().status()

    def action_restart(self) -> None:
        self.converse(lambda: self.begin_again(self.game, self.settings))

    def action_reseed(self) -> None:
        settings = dataclasses.replace(self.settings, seed=(self.settings.seed + 1) % 2**64)
        self.converse(lambda: self.begin_again(self.game, settings))

    def action_remedy(self) -> None:
        if remedy := self.views[0].report.remedy:
            run = Run.new(self.game, **remedy.settings)
            self.converse(lambda: self.replace_run(run, remedy.episodes or run.usual_episodes))

    def action_settings(self) -> None:
        async def choose() -> None:
            async with self.held():
                form = SettingsForm(self.game, self.settings, self.episodes)
                if chosen := await self.ask(form):
                    await self.replace_run(*chosen)

        self.converse(choose)

    def action_save(self) -> None:
        async def save() -> None:
            async with self.held():
                await saving.save_as(self, self.call, self.open_runs[0])
                self._close_saved_map()

        self.converse(save)

    def action_edit(self) -> None:
        async def edit() -> None:
            async with self.held():
                can_move = not self._untrainable and self.run.learner.compiled
                open_map = self._open_map()
                is_new = open_map not in self.app.open_work
                editor = Editor(open_map, learning=self.game if can_move else None)
                await self.ask(editor)
                if editor.edited is None:
                    return
                if is_new:
                    self._drawn.append(open_map)
                game, changed = editor.edited.game, open_map.world != map_of(self.game)
                if not editor.edited.keeps_table:
                    kept = {
                        name: vars(self.settings)[name] for name in ("method", "textbook", "seed")
                    }
                    await self.begin_again(game, settings_for(game, **kept))
                elif changed:
                    await self._learn_on(game)

        self.converse(edit)

    def _open_map(self) -> OpenMap:
        """The drawing that this game was made from, if it is still open, so that it goes on."""
        start = Start.of_game(self.game)
        for work in self.app.open_work:
            if isinstance(work, OpenMap) and start.world in work.played:
                return work
        return OpenMap(*start, self.app.warn_once)

    async def _learn_on(self, game: Game) -> None:
        await self.call(partial(self.run.change_game, game))
        self.whole_run_shown = False
        goal = self.run.episodes + self.episodes
        self._take_up(self.open_runs[0], self.episodes, goal, paused=False)

    async def may_leave(self) -> bool:
        async with self.held():
            if not await super().may_leave():
                return False
            self._close_saved_map()
            for open_map in self._drawn:
                if not await saving.settle_map(self, open_map):
                    return False
            return True

    def leaving(self) -> None:
        super().leaving()
        for open_map in self._drawn:
            self.app.let_go(open_map)

    def _close_saved_map(self) -> None:
        """A save holds its map, so that needs no file of its own."""
        if self.open_runs[0].origin and not self.open_runs[0].unsaved:
            for open_map in [one for one in self._drawn if one.world == map_of(self.game)]:
                self._drawn.remove(open_map)
                self.app.let_go(open_map)

    def action_match(self) -> None:
        async def challenge() -> None:
            self.trainer.pause()
            table = await self.call(self.run.table)
            after = f" after {compact(table.episodes)}" if table.episodes else ""
            match.show(self.app, Terms(self.game, agent=(table.label + after, table)), at_once=True)

        self.converse(challenge)

    def action_step(self) -> None:
        async def step_through() -> None:
            self.trainer.pause()
            run = self.run
            again: bool | None = True
            while again:
                await self.call(self.trainer.prepare)
                again = await self.ask(StepThrough(run.game, await self.call(run.step)))

        if self.frame and not self.frame.compiling:
            self.converse(step_through)
        else:
            self.app.say("The core is still loading. Try again in a moment.")

    def action_epsilon(self, way: int) -> None:
        run = self.run

        def change() -> None:
            beyond = [e for e in _EPSILONS[::way] if way * (e - (run.epsilon or 0)) > 1e-9]
            if beyond:
                run.change_epsilon(beyond[0])

        self.trainer.call(change)

    def way_back(self, goal: int) -> Callable[[], None]:
        return partial(self._take_up, self.open_runs[0], self.episodes, goal, paused=True)

    def _begin(self, open_run: OpenRun, episodes: int | None, paused: bool = False) -> None:
        run = open_run.run
        more = episodes or default_episodes(run.game)
        unfinished = episodes is None and run.episodes < more
        self._take_up(open_run, more, more if unfinished else run.episodes + more, paused)

    def _take_up(self, open_run: OpenRun, episodes: int, goal: int, paused: bool) -> None:
        if open_run.run.game is not self.game:
            self.point_at(None)
        self.run, self.game, self.episodes = open_run.run, open_run.run.game, episodes
        self._untrainable = _why_untrainable(self.run)
        self.train([self.run], goal, [open_run], paused or bool(self._untrainable))

    async def begin_again(self, game: Game, settings: Settings) -> None:
        await self.replace_run(Run(game, settings), self.episodes)

    async def replace_run(self, run: Run, episodes: int) -> None:
        open_run = OpenRun(run, None, self.app.saves, self.app.warn_once)
        await self.start_afresh(partial(self._begin, open_run, episodes))
