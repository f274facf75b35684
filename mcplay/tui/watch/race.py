"""Up to four methods or learners, learning side by side."""

from collections.abc import Sequence
from typing import Any, ClassVar

import numpy as np
from textual.app import ComposeResult
from textual.containers import Horizontal

from mcplay.api.side_by_side import MOST_RACERS, Lineup, taken_by
from mcplay.experiments.variants import differences, settings_of, spoken
from mcplay.games.registry import title_of
from mcplay.learning.methods import LONG_RACE, SHORT_RACE
from mcplay.mdp.game import Game
from mcplay.own_code.named import checked_option
from mcplay.reports.report import at_gamma
from mcplay.reports.run_report import Snapshot
from mcplay.reports.winner import Finisher, RaceResult, race_result
from mcplay.runs.q_table import QTable
from mcplay.runs.run import Run
from mcplay.solver.scoring import optimal_value
from mcplay.storage.autosave import OpenRun
from mcplay.tui import keys
from mcplay.tui.pictures.chart import LineChart, Series
from mcplay.tui.pictures.sheet import Inked, Sheet
from mcplay.tui.saves import saving
from mcplay.tui.shared import SharedApp
from mcplay.tui.surface import Bindings
from mcplay.tui.themes import SERIES
from mcplay.tui.watch import lanes, watch
from mcplay.tui.watch.forms import RaceForm
from mcplay.tui.watch.live import Guide, Live, show_offer
from mcplay.tui.watch.session import Setup
from mcplay.tui.widgets.canvas import Canvas
from mcplay.tui.widgets.dialog import Question
from mcplay.tui.widgets.text import Readout
from mcplay.words import as_typed

_LEAST_CHART = 5  # rows
_AROUND = 5  # rows, for the title, the footer, the verdict and what differs
_REGRET, _VALUE = "Regret of their best play", "Value of their best play"
_REWARD, _DISCOUNTED = "Reward while training", "Discounted return while training"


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
    app.push_screen(Race(Lineup(game, methods, shared or {}, episodes)))


def show_own(app: SharedApp, lineup: Lineup, run: Run) -> None:
    """Watch the run of the lineup's one learner. It opens from here as rivals make it a race."""

    def race(with_rivals: Lineup) -> None:
        app.push_screen(Race(with_rivals))

    open_run = OpenRun(run, None, app.saves, app.warn_once)
    app.push_screen(watch.Watch(open_run, lineup.goal([run]), lineup=lineup, race=race))


class Race(Live[Run, Snapshot]):
    ABOUT = (
        "Every racer gets the same number of episodes. Value is the exact worth of its best "
        "play. Earns is its reward while it trains, exploring included. The highest value "
        "at the end wins, or among equals the one that has held it longest. One race can be luck. "
        "Each setting that differs is listed, with its values in the racers' order."
    )
    FOOTER = ("pause", "inspect", "printed", "undo", "flat_out", "options", "chart", "zoom", "save")
    BINDINGS: ClassVar[Bindings] = [
        keys.CHART.does("chart", "Chart regret, training reward, value or discounted return."),
        keys.NUMBERS[0]
        ._replace(shown_as="1-4")
        .does("inspect(0)", "Open a copy of that racer in Watch.", label="Inspect"),
        *(keys.NUMBERS[n].unlisted(f"inspect({n})") for n in range(1, MOST_RACERS)),
        keys.ZOOM.does("zoom", "Give the racers the whole screen, or bring back the chart."),
        keys.SAVE.does("save", "Save a racer of your choice, or all of them."),
    ]

    def __init__(
        self, lineup: Lineup, runs: Sequence[Run] = (), guide: Guide | None = None
    ) -> None:
        """`runs` are the lineup's, if they have been made already."""
        runs = runs or ([] if lineup.learners else lineup.runs())
        super().__init__(Setup([], 1, lineup=lineup), Snapshot.of, guide, paused=not runs)
        if runs:
            self.session.setup = self.setup_of(lineup, runs)
        self._chart_turns = 1 if guide and guide.chart == "reward" else 0
        self._lanes = [lanes.Lane(number) for number in range(MOST_RACERS)]
        self._track = Horizontal(*self._lanes, id="lanes")
        self._verdict, self._differs = Readout("remarks"), Readout("differs")
        self._offer = Readout("offer")

    def body(self) -> ComposeResult:
        yield from self.guidance()
        yield from (self._track, self._verdict, self._differs, self._offer)
        yield Canvas(self._paint_chart, "chart")

    def on_mount(self) -> None:
        if not self.session.setup.simulations:
            self.begin_with(self.lineup)

    @property
    def lineup(self) -> Lineup:
        assert self.session.setup.lineup is not None
        return self.session.setup.lineup

    @property
    def open_runs(self) -> Sequence[OpenRun]:
        return self.session.setup.open_runs

    @property
    def game(self) -> Game:
        return self.lineup.game

    @property
    def names(self) -> list[str]:
        """Learners whose classes have one name go by their files, or else by their folders."""
        names = [snapshot.table.label for snapshot in self.views]
        paths = [process.file.path.absolute() for process in self.session.processes]
        for places in ([path.stem for path in paths], [path.parent.name for path in paths]):
            placed = [
                f"{place}:{name}" if names.count(name) > 1 else name
                for place, name in zip(places, names, strict=False)
            ]
            if len(set(placed)) == len(placed):
                return placed + names[len(placed) :]
        return names

    @property
    def differing(self) -> list[str]:
        """Each setting that differs, defaults included, with the racers' values: α 0/0.5."""
        settings = [settings_of(one.run.settings) for one in self.open_runs[: len(self.views)]]
        for lane, process in enumerate(self.session.processes[: len(settings)]):
            # Of a person's learner only these can be told from outside.
            known = {name: settings[lane][name] for name in ("gamma", "score_gamma", "max_steps")}
            shared = self.lineup.shared.items()
            given = {k: checked_option(k, v) for k, v in shared if k in process.takes}
            settings[lane] = given | known
        racers = differences(settings)
        return [
            f"{spoken(name)} {'/'.join(as_typed(own.get(name, '–')) for own in racers)}"
            for name in dict.fromkeys(name for own in racers for name in own)
        ]

    @property
    def outcome(self) -> RaceResult | None:
        """Once the race is over."""
        if self.frame is None or self.frame.state != "done" or len(self.views) < 2:
            return None
        names = self.names
        if len(set(names)) < len(names):
            names = [f"{name} ({lane})" for lane, name in enumerate(names, 1)]
        racers = zip(names, self.views, strict=True)
        return race_result([Finisher(name, s.table.score, s.table.curve()) for name, s in racers])

    def heading(self) -> list[str]:
        return [
            "Race",
            title_of(self.game),
            f"episode {self.frame.episodes if self.frame else 0:,}",
        ]

    def show_frame(self) -> None:
        over, width = self.outcome, self._lane_width
        verdict: list[Inked] = [(f"★ {over.sentence}", "bold success")] if over else []
        self._verdict.show(self.troubles() or verdict)
        show_offer(self._offer, self.last_printed())
        if not self.views:
            return
        tables, names = [snapshot.table for snapshot in self.views], self.names
        said = [
            f"Scored{at_gamma(tables[0].score_gamma)}." if tables[0].score_gamma < 1 else "",
            f"Racer by racer: {', '.join(differing)}." if (differing := self.differing) else "",
            f"Shown: {part}." if (part := lanes.part_shown(self.game, width)) else "",
        ]
        self._differs.show([(" ".join(filter(None, said)), "muted")] if any(said) else [])

        # The lanes get the rows that the game's picture needs, as far as the chart can spare.
        room = self.app.size.height - _AROUND - bool(self.guide)
        if not lanes.has_picture(self.game, width):
            self.remove_class("-zoomed")
        most = room if self.has_class("-zoomed") else min(room - _LEAST_CHART, room * 3 // 4)
        layout = lanes.LaneRows.fitting(tables, names, width, most - self._lanes[0].gutter.height)
        height = layout.rows + self._lanes[0].gutter.height
        self._track.styles.height = "1fr" if self.has_class("-zoomed") else height
        for number, lane in enumerate(self._lanes):
            lane.display = number < len(tables)
            if lane.display:
                won = over is not None and number in over.winners
                lane.show(tables[number], names[number], won, layout)

    @property
    def _lane_width(self) -> int:
        share = self.app.size.width // max(len(self.open_runs), 1)
        return share - self._lanes[0].gutter.width - self.has_class("-roomy")  # the gap between

    def why_not(self, action: str) -> str:
        if action == "zoom" and not lanes.has_picture(self.game, self._lane_width):
            return "A lane has no room for this game's policy. A racer's number opens it."
        return super().why_not(action)

    def action_zoom(self) -> None:
        self.toggle_class("-zoomed")
        self.redraw()

    def action_back(self) -> None:
        if self.has_class("-zoomed"):
            self.action_zoom()
        else:
            super().action_back()

    def action_chart(self) -> None:
        if not self.has_class("-zoomed"):
            self._chart_turns += 1
        self.remove_class("-zoomed")
        self.redraw()

    def action_again(self) -> None:
        self.begin_with(self.lineup)

    def action_inspect(self, lane: int) -> None:
        async def inspect() -> None:
            self.session.trainer.pause()
            watch.show(
                self.app, await self.session.call(self.open_runs[lane].run.copy), paused=True
            )

        if lane < len(self.views):
            self.converse(inspect)
        elif self.views:
            self.app.say(f"This race has no racer {lane + 1}.")

    def action_save(self) -> None:
        async def save() -> None:
            async with self.session.held():
                for open_run in await self._choose_to_save():
                    if not await saving.save_as(self, self.session.call, open_run):
                        return

        self.converse(save)

    async def _choose_to_save(self) -> Sequence[OpenRun]:
        if len(self.views) < 2:
            return self.open_runs
        text = "; ".join(f"{lane} is {name}" for lane, name in enumerate(self.names, 1))
        answers = [*((key, "") for key in keys.NUMBERS[: len(self.views)]), (keys.NEXT, "All")]
        answer = await self.ask(Question("Save", f"Which racer? {text}.", answers, "Cancel"))
        if answer is None:
            return []
        return [self.open_runs[int(answer) - 1]] if answer.isdigit() else self.open_runs

    def action_options(self) -> None:
        async def choose() -> None:
            async with self.session.held():
                if chosen := await self.ask(
                    RaceForm(self.lineup, taken_by(self.session.processes))
                ):
                    self.begin_with(chosen)

        self.converse(choose)

    def _paint_chart(self, sheet: Sheet) -> None:
        if not self.frame or not self.views:
            return
        best = optimal_value(self.game, self.views[0].table.score_gamma)
        charts = [_REWARD] if best is None else [_REGRET, _REWARD, _VALUE]
        gammas = {snapshot.table.gamma for snapshot in self.views}
        if gammas != {1}:
            charts.append(_DISCOUNTED)
        shown = charts[self._chart_turns % len(charts)]
        title = [("g ", "accent"), (shown, "bold primary")]
        if shown == _DISCOUNTED:  # each γ has its own optimum
            best = optimal_value(self.game, *gammas) if len(gammas) == 1 else None
        elif shown == _REWARD:
            best = optimal_value(self.game)
        else:
            title.append((at_gamma(self.views[0].table.score_gamma), "primary"))
        series = [
            Series("", s.table.curve().episodes, _charted(s.table, shown), ink, str(lane))
            for lane, (s, ink) in enumerate(zip(self.views, SERIES, strict=False), 1)
        ]
        optimum = "optimum", None if shown == _REGRET else best
        goal, regret = self.frame.goal, shown == _REGRET
        LineChart(series, goal, title, optimum, logarithmic=regret).draw(sheet)


def _charted(table: QTable, chart: str) -> np.ndarray:
    curve = table.curve()
    drawn = {_REWARD: curve.reward, _VALUE: curve.value, _DISCOUNTED: curve.discounted}
    return table.regrets() if chart == _REGRET else drawn[chart]
