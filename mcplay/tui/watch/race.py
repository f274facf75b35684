"""Up to four methods or learners, learning side by side."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, ClassVar

import numpy as np
from textual.app import ComposeResult

from mcplay.api.side_by_side import Lineup, taken_by
from mcplay.experiments.variants import as_text, differences, settings_of, spoken
from mcplay.learning.methods import LONG_RACE, SHORT_RACE
from mcplay.learning.settings import checked
from mcplay.mdp.game import Game
from mcplay.reports.run_report import Snapshot
from mcplay.reports.winner import Finisher, Outcome, outcome
from mcplay.runs.q_table import QTable
from mcplay.runs.run import Run
from mcplay.solver.scoring import optimal_value
from mcplay.storage.autosave import OpenRun
from mcplay.tui.pictures.chart import Chart, Series
from mcplay.tui.pictures.sheet import Part, Sheet
from mcplay.tui.saves import saving
from mcplay.tui.shared import SharedApp
from mcplay.tui.surface import Bindings, key, quiet_key
from mcplay.tui.themes import SERIES
from mcplay.tui.watch import lanes, watch
from mcplay.tui.watch.live import UNDO
from mcplay.tui.watch.own_code import OwnCode
from mcplay.tui.watch.race_form import RaceForm
from mcplay.tui.widgets.canvas import Canvas
from mcplay.tui.widgets.dialog import Question
from mcplay.tui.widgets.pane import Pane

_LEAST_CHART = 7  # rows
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


class Race(OwnCode):
    ABOUT = (
        "Every racer gets the same number of episodes. Value is the exact worth of its best "
        "play. Earns is its reward while it trains, exploring included. The highest value "
        "at the end wins, or among equals the one that has held it longest. One race can be luck. "
        "Above the chart is each setting that differs, with its values in the racers' order."
    )
    FOOTER = (
        "pause",
        "flat_out",
        "reload",
        "printed",
        "undo",
        "settings",
        "chart",
        "boards",
        "save",
        "inspect",
    )
    BINDINGS: ClassVar[Bindings] = [
        key("g,v", "chart", "Chart", "Chart regret, training reward, value or discounted return."),
        key("1", "inspect(0)", "Inspect", "Open a copy of that racer in Watch.", "1-4"),
        *(quiet_key(str(n + 1), f"inspect({n})") for n in (1, 2, 3)),
        key("b", "boards", "Boards", "Give the racers the whole screen, or bring back the chart."),
        key("s", "save", "Save", "Save a racer of your choice, or all of them."),
        UNDO,
    ]

    def __init__(self, lineup: Lineup, runs: Sequence[Run] = ()) -> None:
        """`runs` are the lineup's, if they have been made already."""
        super().__init__()
        self.lineup, self._first_runs = lineup, runs
        self.chart_turns, self.boards_alone = 0, False
        self._lanes = Pane(self._paint_lanes, "lanes")
        self._chart = Pane(self._paint_chart, "chart")
        self._remarks = Canvas(self.paint_remarks, "remarks")

    def body(self) -> ComposeResult:
        yield from (self._lanes, self._remarks, self._chart)

    def on_mount(self) -> None:
        if self._first_runs or not self.lineup.learners:
            self.take_up_lineup(self.lineup, self._first_runs or self.lineup.runs())
        else:
            self.train([], 1, paused=True)
            self.begin_with(self.lineup)

    def on_resize(self) -> None:
        self._lay_out()

    @property
    def game(self) -> Game:
        return self.lineup.game

    @property
    def names(self) -> list[str]:
        """Learners whose classes have one name go by their files, or else by their folders."""
        names = [snapshot.table.label for snapshot in self.views]
        paths = [process.file.path.absolute() for process in self.processes]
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
        for lane, process in enumerate(self.processes[: len(settings)]):
            # Of a person's learner only these can be told from outside.
            known = {name: settings[lane][name] for name in ("gamma", "score_gamma", "max_steps")}
            given = {k: checked(k, v) for k, v in self.lineup.shared.items() if k in process.takes}
            settings[lane] = given | known
        racers = differences(settings)
        return [
            f"{spoken(name)} {'/'.join(as_text(own.get(name, '–')) for own in racers)}"
            for name in dict.fromkeys(name for own in racers for name in own)
        ]

    @property
    def outcome(self) -> Outcome | None:
        """Once the race is over."""
        if self.frame is None or self.frame.state != "done" or len(self.views) < 2:
            return None
        names = self.names
        if len(set(names)) < len(names):
            names = [f"{name} ({lane})" for lane, name in enumerate(names, 1)]
        racers = zip(names, self.views, strict=True)
        return outcome([Finisher(name, s.table.score, s.table.curve()) for name, s in racers])

    def view(self, simulation: Run, at_goal: bool) -> Snapshot:
        return Snapshot.of(simulation, sample=at_goal)

    def heading(self) -> list[str]:
        episode = f"episode {self.frame.episodes if self.frame else 0:,}"
        return [
            "Race",
            self.game.name,
            *([f"scored{at}"] if (at := self._at_gamma) else []),
            episode,
        ]

    @property
    def _at_gamma(self) -> str:
        gamma = self.views[0].table.score_gamma if self.views else 1
        return f" at γ = {gamma:g}" if gamma < 1 else ""

    def remarks(self) -> list[Part]:
        said: dict[str, list[str]] = {}
        for lane, snapshot in enumerate(self.views, 1):
            for sentence in snapshot.report.notes:
                said.setdefault(sentence, []).append(str(lane))
        result = [(f"★ {over.sentence}", "bold success")] if (over := self.outcome) else []
        insights = [
            (f"{', '.join(numbers)}: {sentence}", SERIES[int(numbers[0]) - 1])
            for sentence, numbers in said.items()
        ]
        if self._at_gamma:
            plain = [s.table.score.undiscounted if s.table.is_scored else None for s in self.views]
            values = (f"{n}: {one.brief if one else '–'}" for n, one in enumerate(plain, 1))
            result.append((f"Undiscounted values, {', '.join(values)}.", "muted"))
        part = lanes.part_shown(self.game, self._lane_width)
        return result + ([(f"Shown: {part}.", "muted")] if part else []) + insights

    def why_not(self, action: str) -> str:
        if action == "boards" and not lanes.has_picture(self.game, self._lane_width):
            return "A lane has no room for this game's policy. A racer's number opens it."
        return super().why_not(action)

    def action_boards(self) -> None:
        self.boards_alone = not self.boards_alone
        self._lay_out()

    def action_chart(self) -> None:
        if not self.boards_alone:
            self.chart_turns += 1
        self.boards_alone = False
        self._lay_out()
        self.redraw("chart")

    def action_inspect(self, lane: int) -> None:
        async def inspect() -> None:
            self.trainer.pause()
            watch.show(self.app, await self.call(self.open_runs[lane].run.copy), paused=True)

        if lane < len(self.views):
            self.converse(inspect)
        elif self.views:
            self.app.say(f"This race has no racer {lane + 1}.")

    def action_save(self) -> None:
        async def save() -> None:
            async with self.held():
                for open_run in await self._choose_to_save():
                    if not await saving.save_as(self, self.call, open_run):
                        return

        self.converse(save)

    async def _choose_to_save(self) -> Sequence[OpenRun]:
        if len(self.views) < 2:
            return self.open_runs
        lanes = [(str(lane), name) for lane, name in enumerate(self.names, 1)]
        text = f"Which racer? {'; '.join(f'{lane} is {name}' for lane, name in lanes)}."
        answers = [*((lane, "") for lane, _ in lanes), ("a", "All")]
        answer = await self.ask(Question("Save", text, answers, "Cancel"))
        if answer is None:
            return []
        return self.open_runs if answer == "a" else [self.open_runs[int(answer) - 1]]

    def action_settings(self) -> None:
        async def choose() -> None:
            async with self.held():
                if chosen := await self.ask(RaceForm(self.lineup, taken_by(self.processes))):
                    self.begin_with(chosen)

        self.converse(choose)

    def way_back(self, goal: int) -> Callable[[], None]:
        return partial(self._take_up, self.lineup, self.open_runs, goal, paused=True)

    def take_up_lineup(self, lineup: Lineup, runs: Sequence[Run]) -> None:
        open_runs = [OpenRun(run, None, self.app.saves, self.app.warn_once) for run in runs]
        self._take_up(lineup, open_runs, lineup.goal(runs))

    def _take_up(
        self, lineup: Lineup, open_runs: list[OpenRun], goal: int, paused: bool = False
    ) -> None:
        self.lineup = lineup
        self.train([one.run for one in open_runs], goal, open_runs, paused)
        self._lay_out()

    @property
    def _lane_width(self) -> int:
        margins = 4 if self._lanes.framed else 2
        return (self.app.size.width - margins + 1) // max(len(self.open_runs), 1) - 1

    def _lay_out(self) -> None:
        """The lanes get the rows that the game's picture needs, as far as the chart can spare."""
        width, height = self.app.size
        wanted = lanes.rows_wanted(self.game, self._lane_width) + (1 if self._lanes.framed else 0)
        self.boards_alone &= lanes.has_picture(self.game, self._lane_width)
        remarks = min(max(height - 2 - wanted - _LEAST_CHART - 3, 2), 5 if width < 120 else 4)
        room = height - 2 - remarks  # less the title and the footer
        share = min(wanted, max(room - _LEAST_CHART, 0), max(room * 3 // 5, 13))
        self._lanes.styles.height = room if self.boards_alone else share
        self._remarks.styles.height = remarks
        self._chart.display = not self.boards_alone

    def _paint_lanes(self, sheet: Sheet) -> None:
        tables = [snapshot.table for snapshot in self.views]
        lanes.draw(sheet, tables, self.names, over.winners if (over := self.outcome) else ())

    def _paint_chart(self, sheet: Sheet) -> None:
        if not self.frame or not self.views:
            return
        best = optimal_value(self.game, self.views[0].table.score_gamma)
        charts = [_REWARD] if best is None else [_REGRET, _REWARD, _VALUE]
        gammas = {snapshot.table.gamma for snapshot in self.views}
        if gammas != {1}:
            charts.append(_DISCOUNTED)
        shown = charts[self.chart_turns % len(charts)]
        title = [("g ", "accent"), (shown, "bold primary")]
        if shown == _DISCOUNTED:  # each γ has its own optimum
            best = optimal_value(self.game, *gammas) if len(gammas) == 1 else None
        elif shown == _REWARD:
            best = optimal_value(self.game)
        else:
            title.append((self._at_gamma, "primary"))
        series = [
            Series("", s.table.curve().episodes, _charted(s.table, shown), ink, str(lane))
            for lane, (s, ink) in enumerate(zip(self.views, SERIES, strict=False), 1)
        ]
        optimum = "optimum", None if shown == _REGRET else best
        goal, regret = self.frame.goal, shown == _REGRET
        Chart(series, goal, title, optimum, logarithmic=regret, notes=self.differing).draw(sheet)


def _charted(table: QTable, chart: str) -> np.ndarray:
    curve = table.curve()
    drawn = {_REWARD: curve.reward, _VALUE: curve.value, _DISCOUNTED: curve.discounted}
    return table.regrets() if chart == _REGRET else drawn[chart]
