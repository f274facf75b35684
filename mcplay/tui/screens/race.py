"""Up to four methods learning side by side."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, ClassVar, cast

from textual.app import ComposeResult

from mcplay.api.side_by_side import racers
from mcplay.explanations.snapshot import Snapshot
from mcplay.files.open_run import OpenRun
from mcplay.games.game import Game
from mcplay.learning.defaults import default_episodes
from mcplay.learning.methods import LONG_RACE, SHORT_RACE
from mcplay.training.run import Run
from mcplay.tui.dialogs import saving
from mcplay.tui.dialogs.settings import RaceForm
from mcplay.tui.pictures.chart import Chart, Series
from mcplay.tui.pictures.sheet import Box, Part, Sheet
from mcplay.tui.screens import watch
from mcplay.tui.screens.live import UNDO, Live
from mcplay.tui.shared import SharedApp
from mcplay.tui.surface import Bindings, key, quiet_key
from mcplay.tui.themes import SERIES
from mcplay.tui.views import view_of
from mcplay.tui.views.cell_styles import PolicyCells
from mcplay.tui.views.cells import draw_grid
from mcplay.tui.widgets.canvas import Canvas
from mcplay.words import number

_CHARTS = ("Regret of the greedy policy", "Reward while training", "Value of the greedy policy")


def show(
    app: SharedApp,
    game: Game,
    methods: Sequence[str] = (),
    shared: dict[str, Any] | None = None,
    episodes: int | None = None,
) -> None:
    if not methods:  # the lesson for that game, on a board with the same exploring for all
        short = game.table is not None and not game.table.has_cycles
        methods = [method.name for method in (SHORT_RACE if short else LONG_RACE)]
        shared = None if short else {"epsilon": 0.1}
    app.push_screen(Race(game, methods, shared or {}, episodes or default_episodes(game)))


class Race(Live[Run, Snapshot]):
    ABOUT = (
        "Every racer gets the same number of episodes. Value is the exact worth of its greedy "
        "policy. Earns is its reward while it trains, exploring included."
    )
    FOOTER = ("pause", "flat_out", "undo", "settings", "chart", "save", "inspect")
    BINDINGS: ClassVar[Bindings] = [
        key("g,v", "chart", "Chart", "Switch between regret, training reward and value."),
        key("1", "inspect(0)", "Inspect", "Open a copy of that racer in Watch.", "1-4"),
        *(quiet_key(str(n + 1), f"inspect({n})") for n in (1, 2, 3)),
        key("s", "save", "Save", "Save each racer in turn."),
        UNDO,
    ]

    def __init__(
        self, game: Game, methods: Sequence[str], shared: dict[str, Any], episodes: int
    ) -> None:
        super().__init__()
        self.game, self.methods, self.shared, self.episodes = game, methods, shared, episodes
        self.chart_shown = 0

    def body(self) -> ComposeResult:
        yield Canvas(self._paint_racers, "racers")
        yield Canvas(self.paint_remarks, "remarks")
        yield Canvas(self._paint_chart, "chart")

    def on_mount(self) -> None:
        self._begin(self.game, self.methods, self.shared, self.episodes)

    def view(self, simulation: Run, at_goal: bool) -> Snapshot:
        return Snapshot.of(simulation, sample=at_goal)

    def heading(self) -> list[str]:
        return ["Race", self.game.name, f"episode {self.frame.episodes if self.frame else 0:,}"]

    def remarks(self) -> list[Part]:
        said: dict[str, list[str]] = {}
        for lane, snapshot in enumerate(self.views, 1):
            for sentence in snapshot.insights[:1]:
                said.setdefault(sentence, []).append(str(lane))
        return [
            (f"{', '.join(lanes)}: {sentence}", SERIES[int(lanes[0]) - 1])
            for sentence, lanes in said.items()
        ]

    def action_chart(self) -> None:
        self.chart_shown = (self.chart_shown + 1) % len(_CHARTS)
        self.redraw("chart")

    def action_inspect(self, lane: int) -> None:
        if lane < len(self.views):
            self.trainer.pause()
            watch.show(self.app, self.views[lane].run.copy(), paused=True)
        elif self.views:
            self.app.say(f"This race has no racer {lane + 1}.")

    def action_save(self) -> None:
        async def save() -> None:
            async with self.held():
                for open_run in self.open_runs:
                    if not await saving.save_as(self, self.call, open_run):
                        return

        self.converse(save)

    def action_restart(self) -> None:
        self.converse(lambda: self._replace(self.game, self.methods, self.shared, self.episodes))

    def action_settings(self) -> None:
        async def choose() -> None:
            async with self.held():
                form = RaceForm(self.game, self.methods, self.shared, self.episodes)
                if chosen := await self.ask(form):
                    await self._replace(*chosen)

        self.converse(choose)

    def way_back(self, goal: int) -> Callable[[], None]:
        race = self.game, self.methods, self.shared, self.episodes
        return partial(self._take_up, race, self.open_runs, goal, paused=True)

    async def _replace(self, *race: Any) -> None:
        await self.start_afresh(partial(self._begin, *race))

    def _begin(
        self, game: Game, methods: Sequence[str], shared: dict[str, Any], episodes: int
    ) -> None:
        runs = racers(game, methods, **shared)
        open_runs = [OpenRun(run, None, self.app.saves, self.app.warn_once) for run in runs]
        self._take_up((game, methods, shared, episodes), open_runs, episodes)

    def _take_up(
        self, race: tuple[Any, ...], open_runs: list[OpenRun], goal: int, paused: bool = False
    ) -> None:
        self.game, self.methods, self.shared, self.episodes = race
        self.set_class(not view_of(self.game).FITS_IN_A_LANE, "-no-board")
        self.train([cast(Run, one.run) for one in open_runs], goal, open_runs, paused)

    def _paint_racers(self, sheet: Sheet) -> None:
        for lane, snapshot in enumerate(self.views):
            width = (sheet.width + 1) // len(self.views)
            box = Box(lane * width, 0, width - 1, sheet.height)
            _draw_racer(sheet, box, lane, snapshot)
            sheet.targets.append((box, f"inspect({lane})"))

    def _paint_chart(self, sheet: Sheet) -> None:
        if not self.frame or not self.views:
            return
        score = self.views[0].score
        best = score.optimal_value if score else None
        shown = 1 if best is None else self.chart_shown
        series = [
            Series(
                "", s.curve.episodes, (s.regrets, s.curve.reward, s.curve.value)[shown], ink, str(n)
            )
            for n, (s, ink) in enumerate(zip(self.views, SERIES, strict=False), 1)
        ]
        title = [("g ", "accent"), (_CHARTS[shown], "bold primary")]
        optimum = "optimum", best if shown else None
        Chart(series, self.frame.goal, title, optimum, logarithmic=not shown).draw(sheet)


def _draw_racer(sheet: Sheet, box: Box, lane: int, snapshot: Snapshot) -> None:
    run, score = snapshot.run, snapshot.score
    figures = {"value": score.brief if score else "–"}
    if drawn := view_of(run.game).FITS_IN_A_LANE:
        board = box._replace(y=1, height=box.height - 3)
        draw_grid(sheet, board, run.game, PolicyCells(snapshot))
    else:
        figures["regret"] = number(score.regret if score else None)
    figures["earns"] = number(snapshot.curve.reward[-1:].sum())

    epsilon = "" if run.epsilon is None else f" ε={run.epsilon:.2g}"
    name = [(f"{lane + 1} {run.method}", f"bold {SERIES[lane]}"), (epsilon, "muted")]
    sheet.centre(box._replace(height=1), name)
    for y, (label, figure) in enumerate(figures.items(), box.height - 2 if drawn else 1):
        sheet.centre(
            Box(box.x, y, box.width, 1), [(f"{label:<6}", "muted"), (f"{figure:>8}", "bold")]
        )
