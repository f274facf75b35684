"""One episode, a step at a time: played forwards, then learned from."""

from collections.abc import Sequence
from typing import ClassVar

from textual.app import ComposeResult

from mcplay.games.registry import title_of
from mcplay.mdp.episode import Step
from mcplay.mdp.game import Game
from mcplay.reports import commentary
from mcplay.runs.trace import Trace, Update
from mcplay.tui import keys
from mcplay.tui.page import Page
from mcplay.tui.pictures.sheet import Inked, Sheet
from mcplay.tui.surface import Bindings
from mcplay.tui.views import view_of
from mcplay.tui.widgets.canvas import Canvas
from mcplay.tui.widgets.table import Figures, Rows
from mcplay.tui.widgets.text import Readout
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
        keys.GO_ON.does("turn(1)", "Show one more line."),
        *(key.unlisted("turn(1)") for key in (keys.NEXT, keys.RIGHT, keys.DOWN)),
        keys.LEFT._replace(shown_as="").does("turn(-1)", "Take one line back.", label="Previous"),
        keys.UP.unlisted("turn(-1)"),
        keys.LAST.does("skip", "Go to the end of the play, then of the learning.", label="Skip"),
        keys.STEP.does("another", "Step through the episode after this one.", label="Next episode"),
    ]

    def __init__(self, game: Game, trace: Trace) -> None:
        super().__init__()
        self.game, self.trace, self.updates = game, trace, trace.updates
        self.shown = 0  # lines: first the steps played, then the updates
        self.view = view_of(game)
        self.set_class(not self.view.HAS_STAGE, "-no-board")
        self._lines, self._words = Figures(), Readout("words")

    def body(self) -> ComposeResult:
        yield from (Canvas(self._paint_stage, "stage"), self._lines, self._words)

    def on_resize(self) -> None:
        """A short episode leaves the rest of the screen to its picture."""
        rows = max(len(self.trace.steps), _LEAST_LINES) + 1
        short = self.view.HAS_STAGE and rows < self.app.size.height * 2 // 5
        self._lines.styles.height = rows if short else None
        self.query_one("#stage").styles.height = "1fr" if short else None
        self.call_after_refresh(self._show)

    def on_mouse_scroll_down(self) -> None:
        self.action_turn(1)

    def on_mouse_scroll_up(self) -> None:
        self.action_turn(-1)

    def heading(self) -> list[str]:
        return ["Episode", title_of(self.game), self.trace.learner, f"no. {self.trace.number:,}"]

    def status(self) -> list[Inked]:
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
        self._show()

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

    def _show(self) -> None:
        self._words.show([(self._commentary(), "accent")])
        self._lines.show(self._rows(max(self._lines.size.height - 1, 1)))
        self.redraw()

    def _rows(self, room: int) -> Rows:
        """Only those around the present step, as an episode may have a million."""
        learned, reached = ({step.t for step in steps} for steps in (self.learned, self.updates))
        now = self.learned[-1].t if self.learned else self.shown - 1
        first = max(min(now - room // 2, len(self.played) - room), 0)
        figures = list(commentary.figures(self.trace, self.updates[0]))
        rows, inks = [], []
        for t in range(len(self.played))[first : first + room]:
            step = self.trace.steps[t]
            update = commentary.figures(self.trace, self.trace.update_at[t]) if t in learned else {}
            state, action = self.game.describe(step.observation), self.game.action_name(step.action)
            played = [f"{'▶' if t == now else ' '} {t}", state, action, number(step.reward)]
            rows.append([*played, *(update.get(name, "") for name in figures)])
            inks.append("bold" if t == now else "muted" if learned and t not in reached else "")
        widths = [len(str(len(self.trace.steps))) + 3, 17, 7, 5]
        widths += [_WIDTHS.get(name, 9) for name in figures]
        return Rows(["  t", "state", "action", "R", *figures], rows, (), 3, inks, widths)

    def _commentary(self) -> str:
        if self.learned:
            return commentary.learned(self.game, self.trace, self.learned[-1])
        if self.played:
            over = " Next comes the learning." if self.shown == len(self.trace.steps) else ""
            return commentary.played(self.game, self.trace, self.shown - 1) + over
        start = self.game.place_of(self.trace.steps[0].observation, in_full=True)
        return (
            f"The episode begins on {start}, and has {plural(len(self.trace.steps), 'step')}. "
            f"Space shows the first. {commentary.about_stretches(self.trace.rule)}"
        )
