"""Watching one agent learn."""

import dataclasses
from collections.abc import Callable, Sequence
from functools import partial
from typing import ClassVar, cast

import numpy as np

from mcplay.errors import McplayError
from mcplay.explanations.after_edit import about_the_edit
from mcplay.explanations.snapshot import Snapshot
from mcplay.files.open_map import OpenMap
from mcplay.files.open_run import OpenRun
from mcplay.files.saves import Origin
from mcplay.games.game import Game
from mcplay.games.maps.loading import map_of
from mcplay.learning.defaults import default_episodes, settings_for
from mcplay.learning.settings import Settings
from mcplay.match.dealing import why_not_playable
from mcplay.match.terms import Terms
from mcplay.training.finished_table import FinishedTable, Learned
from mcplay.training.run import Run
from mcplay.tui.dialogs import saving
from mcplay.tui.dialogs.settings import SettingsForm
from mcplay.tui.pictures import inspector
from mcplay.tui.pictures.learning_curve import draw_curve
from mcplay.tui.pictures.sheet import Part, Sheet
from mcplay.tui.screens import match
from mcplay.tui.screens.editor import Editor, Start, why_not_editable
from mcplay.tui.screens.grid_and_chart import GridAndChart
from mcplay.tui.screens.live import UNDO
from mcplay.tui.screens.step_through import StepThrough
from mcplay.tui.shared import SharedApp
from mcplay.tui.surface import Bindings, key, quiet_key
from mcplay.tui.views.cell_styles import CellStyle, CountCells, PolicyCells, ValueCells
from mcplay.words import compact, number, plural

_EPSILONS = (0, 0.01, 0.02, 0.05, 0.1, 0.15, 0.2, 0.3, 0.5, 0.75, 1)
_NEEDS_TRAINING = ("pause", "speed", "flat_out", "restart", "reseed", "step", "epsilon")
_ACTIONS_LISTED = 16


def show(
    app: SharedApp,
    run: Learned,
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


def _why_untrainable(learned: Learned) -> str:
    if isinstance(learned, FinishedTable):
        return "An imported table can be inspected and played, but not trained."
    try:
        learned.check_trainable()
    except McplayError as error:
        return str(error)
    return ""


class Watch(GridAndChart[Run, Snapshot]):
    ABOUT = (
        "The grid is what the agent has learned so far. Value is the exact worth of always taking "
        "its best action, and regret is how far that falls short of perfect play."
    )
    TABS = ("Policy", "Value", "Visits", "Error")
    FOOTER = ("pause", "flat_out", "undo", "settings", "step", "save", "edit", "match")
    BINDINGS: ClassVar[Bindings] = [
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
        self.learned, self.game = open_run.run, open_run.run.game
        self._untrainable = _why_untrainable(self.learned)
        self.chart_turns, self.whole_run_shown = 0, False
        self._drawn: list[OpenMap] = []  # the maps that were edited into the run

    @property
    def imported(self) -> bool:
        return isinstance(self.learned, FinishedTable)

    @property
    def run(self) -> Run:
        """For the actions that `why_not` keeps from a finished table."""
        assert isinstance(self.learned, Run)
        return self.learned

    @property
    def settings(self) -> Settings:
        """What a restart begins with, which is what this run began with."""
        if isinstance(self.learned, FinishedTable):
            return settings_for(self.game)
        settings, changes = self.learned.settings, list(self.learned.epsilon_changes)
        return dataclasses.replace(settings, epsilon=changes[0][1]) if changes else settings

    def on_mount(self) -> None:
        self._begin(*self._first)
        self.set_interval(0.5, self._copy_drawn)

    def view(self, simulation: Run, at_goal: bool) -> Snapshot:
        if simulation.map_changes:
            simulation.curve(since_change=True)  # so that it is scored here, and not while drawing
        return Snapshot.of(simulation, sample=at_goal)

    def heading(self) -> list[str]:
        textbook = ", textbook" if not self.imported and self.run.settings.textbook else ""
        return ["Watch", self.game.name, self.learned.method + textbook]

    def why_not(self, action: str) -> str:
        if self._untrainable and action in _NEEDS_TRAINING:
            return self._untrainable
        if self.imported and action == "chart":
            return "An imported table has no learning curve."
        if action in ("step", "epsilon") and not self.run.learner.compiled:
            return f"That is for mcplay's own methods, and {self.run.method} is not one."
        if action == "edit":
            return why_not_editable(self.game)
        if action == "span" and not self.learned.map_changes:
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
                before = Start.of_game(self.game)
                can_move = not self._untrainable and self.run.learner.compiled
                open_map = OpenMap(*before, self.app.warn_once)
                editor = Editor(open_map, learning=self.game if can_move else None)
                await self.ask(editor)
                if editor.edited is None:
                    return
                game, changed = editor.edited.game, open_map.world != before.world
                if changed:
                    self._close_drawn(before.world)  # which the new drawing carries on
                self._drawn.append(open_map)
                if not editor.edited.keeps_table:
                    kept = {
                        name: vars(self.settings)[name] for name in ("method", "textbook", "seed")
                    }
                    await self.begin_again(game, settings_for(game, **kept))
                elif changed:
                    await self._learn_on(game)

        self.converse(edit)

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
            self.app.close_map(open_map)

    def _copy_drawn(self) -> None:
        for open_map in self._drawn:
            open_map.keep_copy()

    def _close_saved_map(self) -> None:
        """A save holds its map, so that needs no file of its own."""
        if self.open_runs[0].origin and not self.open_runs[0].unsaved:
            self._close_drawn(map_of(self.game))

    def _close_drawn(self, world: object) -> None:
        for open_map in [one for one in self._drawn if one.world == world]:
            self._drawn.remove(open_map)
            self.app.close_map(open_map)

    def action_match(self) -> None:
        async def challenge() -> None:
            self.trainer.pause()
            run: Learned = await self.call(lambda: self.learned.copy())
            name = f"{run.method} after {compact(run.episodes)}" if run.episodes else run.method
            match.show(self.app, Terms(self.game, agent=(name, run)), at_once=True)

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

    def action_wrong(self) -> None:
        wrong = self.views[0].wrong_cells() if self.views else []
        if wrong:
            after = wrong.index(self.cursor) + 1 if self.cursor in wrong else 0
            self.point_at(wrong[after % len(wrong)])
        else:
            self.app.say("No visited cell is wrong.")

    def action_chart(self) -> None:
        self.chart_turns += 1
        self.redraw("chart")

    def action_span(self) -> None:
        self.whole_run_shown = not self.whole_run_shown
        self.redraw("chart")

    def figures(self) -> list[tuple[str, str]]:
        assert self.frame is not None
        run, score = self.views[0].run, self.views[0].score
        figures = [
            ("episode", f"{run.episodes:,}" if run.episodes < 1e7 else compact(run.episodes))
        ]
        figures += [("ε", f"{run.epsilon:.2g}")] if run.epsilon is not None else []
        if isinstance(run, Run) and run.settings.gamma != 1:
            figures.append(("γ", f"{run.settings.gamma:g}"))
        if score is None:
            figures.append(("value", "sampled when done"))
        elif score.exact and not score.finishes:
            figures.append(("its best play", "may never finish"))
        else:
            figures.append(("value", score.brief if score.exact else str(score)))
            if score.exact:
                figures.append(("regret", number(score.regret)))
        figures += [("cut short", compact(run.cut))] if run.cut else []
        if isinstance(run, FinishedTable):
            return [*figures[1:], ("from", run.source)]
        return [*figures, ("seed", str(run.settings.seed))]

    def remarks(self) -> list[Part]:
        snapshot = self.views[0]
        edited = about_the_edit(snapshot.run) if isinstance(snapshot.run, Run) else ""
        remarks = [(sentence, "accent") for sentence in ([edited] if edited else snapshot.insights)]
        if self._untrainable:
            remarks.append((self._untrainable, ""))
        if self.frame and self.frame.state != "running" and (wrong := len(snapshot.wrong_cells())):
            remarks.append(
                (f"Not optimal: {plural(wrong, 'cell')}. w inspects the costliest.", "muted")
            )
        return remarks

    def cell_style(self, name: str) -> CellStyle:
        snapshot = self.views[0]
        if name == "Policy":
            return PolicyCells(snapshot)
        if name == "Visits":
            return CountCells(snapshot.run.counts.sum(axis=1))
        if name == "Value":
            return ValueCells(snapshot.values)
        return ValueCells(snapshot.values - snapshot.true_q.max(axis=1), around_zero=True)

    def actions_walked(self) -> np.ndarray:
        return self.views[0].run.actions

    def listed(self) -> np.ndarray:
        return self.game.live if self.game.table else np.flatnonzero(self.views[0].run.visited)

    def list_columns(self) -> Sequence[str]:
        return [self.game.action_name(a) for a in range(min(self.game.shape[1], _ACTIONS_LISTED))]

    def list_row(self, observation: int) -> Sequence[str]:
        row = self.views[0].run.q[observation, :_ACTIONS_LISTED].tolist()
        return [f"{q:z.3f}" if abs(q) < 1000 else number(q) for q in row]

    def paint_inspector(self, sheet: Sheet) -> None:
        if self.cursor is None:
            inspector.draw_wrong_cells(sheet, self.views[0])
        else:
            inspector.draw_learned(sheet, self.views[0], self.cursor)

    def paint_chart(self, sheet: Sheet) -> None:
        if self.frame and not self.imported:
            goal = max(self.frame.goal, self.frame.episodes)
            draw_curve(sheet, self.views[0], goal, self.chart_turns, self.whole_run_shown)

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
        self.learned, self.game, self.episodes = open_run.run, open_run.run.game, episodes
        self._untrainable = _why_untrainable(self.learned)
        # A trainer that stays paused only makes views, which it can do of a finished table too.
        self.train([cast(Run, self.learned)], goal, [open_run], paused or bool(self._untrainable))

    async def begin_again(self, game: Game, settings: Settings) -> None:
        await self.replace_run(Run(game, settings), self.episodes)

    async def replace_run(self, run: Run, episodes: int) -> None:
        open_run = OpenRun(run, None, self.app.saves, self.app.warn_once)
        await self.start_afresh(partial(self._begin, open_run, episodes))
