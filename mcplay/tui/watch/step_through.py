"""One episode, a step at a time: played forwards, then learned from."""

from collections.abc import Sequence
from typing import ClassVar

from textual.app import ComposeResult

from mcplay.mdp.episode import Step
from mcplay.mdp.game import Game
from mcplay.reports import commentary
from mcplay.reports.places import place_of
from mcplay.runs.trace import Trace, Update
from mcplay.tui.page import Page
from mcplay.tui.pictures.sheet import Part, Sheet
from mcplay.tui.surface import Bindings, key
from mcplay.tui.views import view_of
from mcplay.tui.widgets.canvas import Canvas
from mcplay.tui.widgets.pane import Pane
from mcplay.words import number, plural

_STEPS_DRAWN = 100
_WIDTHS = {"G": 8, "first": 6, "W": 6, "C": 6}  # of an update's figures; the rest have 9
_LEAST_LINES = 4  # so that the picture keeps its size from one short episode to the next


class StepThrough(Page):
    """Its result is true if another episode is wanted."""

    ABOUT = (
        "This is the run's next episode, and the numbers are the real update's. Looking at it "
        "changes nothing: the run goes on as it would have."
    )
    BINDINGS: ClassVar[Bindings] = [
        key("space,right,down,enter", "turn(1)", "Next", "Show one more line."),
        key("left,up,backspace", "turn(-1)", "Previous", "Take one line back."),
        key("b,end", "skip", "Skip", "Go to the end of the play, then of the learning."),
        key("e", "another", "Another episode", "Step through the episode after this one."),
    ]

    def __init__(self, game: Game, trace: Trace) -> None:
        super().__init__()
        self.game, self.trace, self.updates = game, trace, trace.updates
        self.shown = 0  # lines: first the steps played, then the updates
        self.view = view_of(game)
        self.set_class(not self.view.HAS_STAGE, "-no-board")

    def body(self) -> ComposeResult:
        yield Canvas(self._paint_stage, "stage")
        yield Pane(self._paint_lines, "lines", "Step by step")
        yield Canvas(self._paint_words, "words")

    def on_resize(self) -> None:
        """A short episode leaves the rest of the screen to its picture."""
        lines, height = self.query_one(Pane), self.app.size.height
        rows = max(len(self.trace.steps), _LEAST_LINES) + (3 if lines.framed else 1)
        short = self.view.HAS_STAGE and rows < height * 2 // 5
        lines.styles.height = rows if short else None
        self.query_one("#stage").styles.height = "1fr" if short else None

    def heading(self) -> list[str]:
        return ["Episode", self.game.name, self.trace.learner, f"no. {self.trace.number:,}"]

    def status(self) -> list[Part]:
        steps = len(self.trace.steps)
        if self.shown <= steps:
            return [(f"playing {self.shown:,}/{steps:,}", "bold success")]
        return [(f"learning {self.shown - steps:,}/{len(self.updates):,}", "bold accent")]

    @property
    def played(self) -> Sequence[Step]:
        return self.trace.steps[: self.shown]

    @property
    def learned(self) -> Sequence[Update]:
        return self.updates[: max(self.shown - len(self.trace.steps), 0)]

    def action_turn(self, by: int) -> None:
        self.shown = min(max(self.shown + by, 0), len(self.trace.steps) + len(self.updates))
        self.redraw()

    def action_skip(self) -> None:
        to_play = len(self.trace.steps) - self.shown
        self.action_turn(to_play if to_play > 0 else len(self.updates))

    def action_another(self) -> None:
        self.dismiss(True)

    def _paint_stage(self, sheet: Sheet) -> None:
        sheet.targets.append((sheet.box, "turn(1)"))
        if not self.view.HAS_STAGE:
            return
        upto = self.learned[-1].t + 1 if self.learned else self.shown
        steps = self.trace.steps[max(upto - _STEPS_DRAWN, 0) : upto + _STEPS_DRAWN]
        played = self.game.replay(steps, self.trace.number)
        for step in steps[: min(upto, _STEPS_DRAWN)]:
            played.move(step.action)
        self.view.draw_episode(sheet, played)

    def _paint_lines(self, sheet: Sheet) -> None:
        learned, reached = ({step.t for step in steps} for steps in (self.learned, self.updates))
        columns = self._columns(sheet.width)
        spare = min((sheet.width - sum(map(abs, columns.values()))) // len(columns), 4)
        widths = [width + (spare if width > 0 else -spare) for width in columns.values()]
        x = max((sheet.width - sum(map(abs, widths))) // 2, 0)
        sheet.row(x, 0, list(columns), widths, "bold primary on surface")

        rows = sheet.height - 1
        now = self.learned[-1].t if self.learned else self.shown - 1
        first = max(min(now - rows // 2, len(self.played) - rows), 0)
        for y, t in enumerate(range(len(self.played))[first : first + rows], 1):
            cells = self._cells(t, t in learned)
            ink = "muted" if learned and t not in reached else ""
            if t == now:
                ink = "bold on panel"
            sheet.row(x, y, [cells.get(name, "") for name in columns], widths, ink)
            sheet.put(x, y, "▶" if t == now else "", "accent")

    def _columns(self, room: int) -> dict[str, int]:
        """Their widths. Actions get what their names need, and states what is left."""
        columns = {"t": 0, "": 2, "state": 0, "action": 0, "R": 5}
        for name in commentary.figures(self.trace, self.updates[0]):
            columns[name] = _WIDTHS.get(name, 9)
        steps = self.trace.steps[:_STEPS_DRAWN]
        names = [len(self.game.action_name(step.action)) for step in steps]
        columns |= {"t": len(str(len(self.trace.steps))) + 2, "action": -min(max(6, *names), 16)}
        longest = max(17, *(len(self.game.describe(step.observation)) + 1 for step in steps))
        return columns | {"state": -max(min(longest, room - sum(map(abs, columns.values()))), 10)}

    def _cells(self, t: int, learned: bool) -> dict[str, str]:
        step = self.trace.steps[t]
        cells = {"t": str(t), "state": self.game.describe(step.observation)}
        cells |= {"action": self.game.action_name(step.action), "R": number(step.reward)}
        return cells | commentary.figures(self.trace, self.trace.update_at[t]) if learned else cells

    def _paint_words(self, sheet: Sheet) -> None:
        if self.learned:
            words = commentary.learned(self.game, self.trace, self.learned[-1])
        elif self.played:
            words = commentary.played(self.game, self.trace, self.shown - 1)
            if self.shown == len(self.trace.steps):
                words += " Next comes the learning."
        else:
            start = place_of(self.game, self.trace.steps[0].observation, in_full=True)
            words = (
                f"The episode begins on {start}, and has {plural(len(self.trace.steps), 'step')}."
            )
            words += f" Space shows the first. {commentary.about_stretches(self.trace.rule)}"
        sheet.wrap(0, 0, sheet.width, words, "accent")
