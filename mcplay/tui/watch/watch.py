"""Watching one agent learn: starting its run, changing it and keeping it."""

import dataclasses
import math
from collections.abc import Callable
from functools import partial
from typing import ClassVar

from textual.app import ComposeResult

from mcplay.api.side_by_side import Lineup, taken_by
from mcplay.errors import McplayError
from mcplay.games.maps.map_files import map_of
from mcplay.games.registry import title_of
from mcplay.learning.defaults import default_episodes, settings_for
from mcplay.learning.settings import Settings
from mcplay.match.round import why_not_playable
from mcplay.match.terms import Terms
from mcplay.mdp.game import Game
from mcplay.reports.grid import Mark, marks_of
from mcplay.reports.report import Remedy
from mcplay.reports.run_report import Snapshot, has_found_a_way
from mcplay.runs.q_table import QTable
from mcplay.runs.run import Run
from mcplay.storage.autosave import OpenMap, OpenRun
from mcplay.storage.saves import Origin
from mcplay.tui import keys
from mcplay.tui.editor.editor import Draft, Editor, why_not_editable
from mcplay.tui.pictures.sheet import Inked
from mcplay.tui.play import match
from mcplay.tui.saves import saving
from mcplay.tui.shared import SharedApp
from mcplay.tui.surface import Bindings
from mcplay.tui.views import view_of
from mcplay.tui.watch.forms import RaceForm, SettingsForm
from mcplay.tui.watch.live import Guide, Live, Offer
from mcplay.tui.watch.panes import Panes
from mcplay.tui.watch.run_panes import TABS, Learned
from mcplay.tui.watch.session import Setup
from mcplay.tui.watch.walker import STEP_SECONDS, Walker
from mcplay.words import compact, plural

_EPSILONS = (0, 0.01, 0.02, 0.05, 0.1, 0.15, 0.2, 0.3, 0.5, 0.75, 1)
_MAP_AT_STAKE = "So would the map that you drew for it. A save keeps both."
_NEEDS_TRAINING = ("pause", "speed", "flat_out", "again", "reseed", "step", "epsilon")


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


def show_editor(app: SharedApp, start: Draft) -> None:
    """It is opened from here because the editor and Watch each lead to the other."""
    open_map = OpenMap(*start, app.warn_once)
    app.push_screen(Editor(open_map, lambda game: show(app, Run.new(game))))


def _why_untrainable(run: Run) -> str:
    try:
        run.check_trainable()
    except McplayError as error:
        return str(error)
    return ""


def _errs_only_off_its_path(table: QTable) -> bool:
    """Then an agent that is said to be right still has arrows that are marked wrong."""
    if table.solution is None or not table.score.finishes:
        return False
    marks = marks_of(table)
    wrong = marks == Mark.WRONG
    return bool((marks == Mark.EXPLORING).any() and wrong.any() and not table.met[wrong].any())


def _setup(open_run: OpenRun, episodes: int | None, lineup: Lineup | None = None) -> Setup[Run]:
    """For that many more episodes, or else up to the game's usual number."""
    run = open_run.run
    more = episodes or default_episodes(run.game)
    unfinished = episodes is None and run.episodes < more
    return Setup([run], more, [open_run], lineup, more if unfinished else run.episodes + more)


class Watch(Live[Run, Snapshot]):
    ABOUT = (
        "The grid is what the agent has learned so far. Value is the exact worth of always taking "
        "its best action, and regret is how far that falls short of optimal play. Unfinished "
        "counts the episodes that were stopped at the step cap."
    )
    AUTO_FOCUS: ClassVar[str | None] = "Panes"
    FOOTER = ("pause", "move", "printed", "undo", "flat_out", "options", "step", "save", "edit")
    BINDINGS: ClassVar[Bindings] = [
        keys.YES.does("remedy", "Begin again in the way that is offered.", footer=False),
        keys.STEP.does("step", "Step through the next episode, and its updates."),
        keys.SAVE.does("save", "Save this run."),
        keys.MATCH.does("match", "Play against this agent as it is now."),
        keys.DRAW.does("edit", "Change the map, and see how this agent recovers."),
        keys.HINT.does("wrong", "Go to the costliest cell that is not optimal, then the next."),
        keys.MORE_RANDOM.does("epsilon(1)", "Raise ε from now on.", footer=False),
        keys.LESS_RANDOM.does("epsilon(-1)", "Lower ε from now on.", footer=False),
        keys.CHART.does("chart", "Chart reward, regret or discounted return.", footer=False),
        keys.NEW.does("reseed", "Begin again with the next seed.", label="New seed", footer=False),
    ]

    def __init__(
        self,
        open_run: OpenRun,
        episodes: int | None,
        paused: bool = False,
        lineup: Lineup | None = None,
        guide: Guide | None = None,
        race: Callable[[Lineup], object] | None = None,
    ) -> None:
        """`lineup` is that of a person's own learner, and `race` opens its race with rivals."""
        paused = paused or bool(_why_untrainable(open_run.run))
        super().__init__(_setup(open_run, episodes, lineup), Snapshot.of, guide, paused)
        self.panes = Panes(TABS, zoomed=bool(guide and guide.chart == "alone"))
        self.walker = Walker()
        self._race = race
        self._chart_turns = 0
        self._trying_old_way = False  # on a map that was just edited, before it learns on
        self._drawn: list[OpenMap] = []  # the maps that were edited into the run

    def body(self) -> ComposeResult:
        yield from self.guidance()
        yield self.panes

    def on_mount(self) -> None:
        if self._animated:
            self.set_interval(STEP_SECONDS, self.walk_on)

    @property
    def run(self) -> Run:
        return self.session.setup.simulations[0]

    @property
    def game(self) -> Game:
        return self.run.game

    @property
    def settings(self) -> Settings:
        """What a restart begins with, which is what this run began with."""
        if self.run.imported_from:
            return settings_for(self.game)
        settings, changes = self.run.settings, list(self.run.epsilon_changes)
        return dataclasses.replace(settings, epsilon=changes[0][1]) if changes else settings

    @property
    def _animated(self) -> bool:
        return self.app.animation_level != "none"

    @property
    def _untrainable(self) -> str:
        return _why_untrainable(self.run)

    @property
    def _can_change_map(self) -> bool:
        """Whether this agent can keep its table on an edited map."""
        return not self._untrainable and self.run.learner.compiled and map_of(self.game) is not None

    # What is shown

    def heading(self) -> list[str]:
        textbook = ", textbook" if self.run.settings.textbook else ""
        source = f" from {self.run.imported_from}" if self.run.imported_from else textbook
        return ["Watch", title_of(self.game), self.run.label + source]

    def status(self) -> list[Inked]:
        if self._trying_old_way:
            return [("▶ not learning yet", "bold accent")]
        return [] if self._untrainable else super().status()

    def show_frame(self) -> None:
        if self.frame and self.frame.state != "paused":
            self._trying_old_way = False
        remarks, offer = self.troubles(), self.last_printed()
        if self.frame and self.views:
            table = self.views[0].table
            if self.panes.subject and self.panes.subject.game is not table.game:
                self.panes.walker = None
            self.panes.show(Learned(table, self.frame.goal, self._chart_turns))
            remarks, offer = remarks or self._remarks(), self._offer() or offer
        self.panes.say(remarks, offer, steady=self.session.state == "running")

    def _remarks(self) -> list[Inked]:
        if self._trying_old_way:
            bump = "Bump! It knows nothing of the change yet, and has to learn it by trying."
            return [(bump if self.walker.bumps else "It sets out by its old way…", "bold accent")]
        notes = [(note, "accent") for note in self.views[0].report.notes]
        if notes and _errs_only_off_its_path(self.views[0].table):
            notes.append(
                (f"Each {Mark.WRONG} is off its path, and costs its best play nothing.", "muted")
            )
        return [*notes, (self._untrainable, "")] if self._untrainable else notes

    @property
    def _remedy(self) -> Remedy | None:
        """What to begin again with, unless this run is on its way to being just that."""
        remedy = self.views[0].report.remedy if self.views else None
        if remedy is None or self.frame is None:
            return None
        same = settings_for(self.game, **remedy.settings) == self.run.settings
        long_enough = self.frame.goal >= (remedy.episodes or self.run.usual_episodes)
        return None if same and long_enough else remedy

    def _offer(self) -> Offer | None:
        table, report = self.views[0]
        if self._trying_old_way:
            return None
        rerouting = table.map_changes and self.session.state == "running"  # so give it time
        if (remedy := self._remedy) and not rerouting:
            return Offer(keys.YES.keys, f"Try {remedy.name}.", "remedy")
        if self.session.has_learners and (printed := self.last_printed()):
            return printed
        if self._can_change_map and not self.guide and has_found_a_way(table):
            wall = "another wall" if table.map_changes else "a wall"
            return Offer(keys.DRAW.keys, f"Drop {wall} in its way.", "edit")
        if self.session.state != "running" and (wrong := table.wrong_cells()):
            cells = plural(len(wrong), "cell")
            return Offer(keys.HINT.keys, f"Not optimal: {cells}. Inspect the costliest.", "wrong")
        if report.remedy and self.frame and self.frame.speed < math.inf:
            return Offer(keys.FLAT_OUT.keys, "It is still learning. Go flat out.", "flat_out")
        return None

    def walk_on(self) -> None:
        moving = self.session.state != "paused" or self._trying_old_way
        if not (self.is_active and self.views and moving and view_of(self.game).HAS_BOARD):
            return
        if self._trying_old_way and self.walker.has_shown_its_way:
            self.session.trainer.resume()
        else:
            self.walker.step(self.views[0].table)
        # It blinks as it bumps, or it would seem only to stand there.
        self.panes.show_walker(None if self.walker.bumps % 2 else self.walker.walk)
        if self._trying_old_way:
            self.show_frame()

    def action_back(self) -> None:
        if not self.panes.step_back():
            super().action_back()

    def action_chart(self) -> None:
        self._chart_turns += 1
        self.show_frame()
        self.redraw("chart")

    def action_wrong(self) -> None:
        wrong, cursor = self.views[0].table.wrong_cells() if self.views else [], self.panes.cursor
        if wrong:
            after = wrong.index(cursor) + 1 if cursor in wrong else 0
            self.panes.point_at(wrong[after % len(wrong)])
        else:
            self.app.say("Every visited cell is optimal.")

    def why_not(self, action: str) -> str:
        if action in _NEEDS_TRAINING and self._untrainable:
            return self._untrainable
        if self.run.imported_from and action == "chart":
            return "An imported table has no learning curve."
        if action in ("step", "epsilon") and not self.run.learner.compiled:
            return f"That is for mcplay's own methods, and {self.run.method} is not one."
        if action == "remedy" and not self._remedy:
            return "There is nothing else to try: this run is still learning, or is not far off."
        if action == "edit":
            return why_not_editable(self.game)
        if action == "match":
            return why_not_playable(self.game)
        if action == "epsilon" and not self.run.settings.how.explores:
            return f"{self.run.method} has no ε to change."
        if action in ("wrong", "chart") and self.game.table is None:
            return f"That needs the exact solution, and {title_of(self.game)} has no outcome table."
        return super().why_not(action)

    # Beginning afresh

    def action_again(self) -> None:
        self.converse(lambda: self._begin_again(self.game, self.settings))

    def action_reseed(self) -> None:
        settings = dataclasses.replace(self.settings, seed=(self.settings.seed + 1) % 2**64)
        self.converse(lambda: self._begin_again(self.game, settings))

    def action_remedy(self) -> None:
        if remedy := self._remedy:
            run = Run.new(self.game, **remedy.settings)
            self.converse(lambda: self._replace_run(run, remedy.episodes or run.usual_episodes))

    def action_options(self) -> None:
        async def choose() -> None:
            async with self.session.held():
                form = SettingsForm(self.game, self.settings, self.session.setup.episodes)
                if chosen := await self.ask(form):
                    await self._replace_run(*chosen)

        lineup = self.session.setup.lineup
        self.converse(partial(self._choose_rivals, lineup) if lineup else choose)

    async def _choose_rivals(self, lineup: Lineup) -> None:
        async with self.session.held():
            chosen = await self.ask(RaceForm(lineup, taken_by(self.session.processes)))
        if chosen and chosen.methods and self._race:
            self.session.trainer.pause()
            self._race(chosen)
        elif chosen:
            self.begin_with(chosen)

    async def _begin_again(self, game: Game, settings: Settings) -> None:
        if lineup := self.session.setup.lineup:
            shared = dict(lineup.shared)
            if settings.seed != self.settings.seed:
                shared["seed"] = settings.seed
            self.begin_with(dataclasses.replace(lineup, game=game, shared=shared))
        else:
            await self._replace_run(Run(game, settings), self.session.setup.episodes)

    async def _replace_run(self, run: Run, episodes: int) -> None:
        await self.begin_afresh(_setup(self.open_run(run), episodes))

    # Changing the map

    def action_edit(self) -> None:
        async def edit() -> None:
            async with self.session.held():
                open_map, agent = self._open_map(), await self.session.call(self.run.table)
                is_new = open_map not in self.app.open_work
                learning = self.game if self._can_change_map else None
                editor = Editor(open_map, learning=learning, agent=agent)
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
                    await self._begin_again(game, settings_for(game, **kept))
                elif changed:
                    await self._learn_on(game)

        self.converse(edit)

    def _open_map(self) -> OpenMap:
        """The drawing that this game was made from, if it is still open, so that it goes on."""
        start = Draft.of_game(self.game)
        for work in self.app.open_work:
            if isinstance(work, OpenMap) and start.world in work.played:
                return work
        return OpenMap(*start, self.app.warn_once)

    async def _learn_on(self, game: Game) -> None:
        """Learning waits for one walk by the old table, or it could be over before the bump."""
        await self.session.call(partial(self.run.change_game, game))
        setup = self.session.setup
        setup = dataclasses.replace(setup, goal=self.run.episodes + setup.episodes)
        self.session.switch_to(setup, paused=self._animated)
        self.walker, self._trying_old_way, self._chart_turns = Walker(), self._animated, 0

    # Keeping it, and using it

    def action_save(self) -> None:
        async def save() -> None:
            async with self.session.held():
                await saving.save_as(self, self.session.call, self.session.setup.open_runs[0])
                self._close_saved_map()

        self.converse(save)

    async def may_leave(self) -> bool:
        """A save holds its map, so the question about the run does for that map too."""
        async with self.session.held():
            self._close_saved_map()
            (open_run,) = open_runs = self.session.setup.open_runs
            its_own = self._maps_of_the_run() if open_run.costly else []
            also = _MAP_AT_STAKE if any(one.unsaved for one in its_own) else ""
            if not await saving.settle(self, self.session.call, open_runs, also):
                return False
            for open_map in self._drawn:
                if open_map not in its_own and not await saving.settle_map(self, open_map):
                    return False
            return True

    def leaving(self) -> None:
        super().leaving()
        for open_map in self._drawn:
            self.app.let_go(open_map)

    def _maps_of_the_run(self) -> list[OpenMap]:
        return [one for one in self._drawn if one.world == map_of(self.game)]

    def _close_saved_map(self) -> None:
        """A save holds its map, so that needs no file of its own."""
        (open_run,) = self.session.setup.open_runs
        if open_run.origin and not open_run.unsaved:
            for open_map in self._maps_of_the_run():
                self._drawn.remove(open_map)
                self.app.let_go(open_map)

    def action_match(self) -> None:
        async def challenge() -> None:
            self.session.trainer.pause()
            table = await self.session.call(self.run.table)
            after = f" after {compact(table.episodes)}" if table.episodes else ""
            match.show(self.app, Terms(self.game, agent=(table.label + after, table)), at_once=True)

        self.converse(challenge)

    def action_step(self) -> None:
        self.step_through(self.game, self.run.step)

    def action_epsilon(self, way: int) -> None:
        run = self.run

        def change() -> None:
            beyond = [e for e in _EPSILONS[::way] if way * (e - (run.epsilon or 0)) > 1e-9]
            if beyond:
                run.change_epsilon(beyond[0])

        self.session.trainer.call(change)
