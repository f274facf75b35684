"""What playing alone and a match share: the moves, the hints, and showing a round play out.

Nothing here loads NumPy, so the table is on screen before the game has been solved.
"""

from typing import TYPE_CHECKING, ClassVar

from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.timer import Timer

from mcplay.tui.pictures import rounds
from mcplay.tui.pictures.sheet import Part, Sheet
from mcplay.tui.screens.base import Bindings, Page, key, quiet_key
from mcplay.tui.widgets.canvas import Canvas

if TYPE_CHECKING:
    from mcplay.match.contest import Contest
    from mcplay.match.practice import Practice
    from mcplay.match.round import Round

_BEAT = {True: 0.4, False: 0.1}  # seconds between two cards, or two steps
_WAYS = {"up": "up,w,k", "right": "right,d,l", "down": "down,s,j", "left": "left,a,h"}


class Table(Page):
    """A move key never deals, and the key that deals never moves, so a held key does no harm."""

    BINDINGS: ClassVar[Bindings] = [
        quiet_key("h", "card('hit')", "Hit", "Take another card."),
        quiet_key("s", "card('stick')", "Stick", "Stop, and let the dealer play."),
        *(
            quiet_key(keys, f"walk('{way}')", way.title(), f"Or {keys[-3]}, or {keys[-1]}.")
            for way, keys in _WAYS.items()
        ),
        quiet_key("space,enter,n", "next", "Next", "Begin the next hand or walk."),
        key("i", "hint", "Hint", "Show the best move. It earns no credit in your record."),
        key("c", "coach", "Coach", "On or off: say what each move cost, just after it."),
        key("r", "rules", "Rules", "The rules in force, and the house edge."),
    ]

    def __init__(self, game_name: str) -> None:
        super().__init__()
        self.game_name, self.with_cards = game_name, game_name.startswith("blackjack")
        self.sitting: Practice | Contest | None = None
        self.advice: Part = ("", "")
        self.unshown = 0  # cards or steps that have been played, and have yet to appear
        self._beat: Timer | None = None

    def body(self) -> ComposeResult:
        with Horizontal():
            with Vertical():
                yield Canvas(self._paint_stage, "stage")
                yield Canvas(self._paint_talk, "talk")
            yield Canvas(self._paint_side, "side")

    @property
    def agent(self) -> "Round | None":
        return None

    @property
    def coaching(self) -> bool:
        return self.app.preferences.coach

    @property
    def may_go_on(self) -> bool:
        return self.sitting is not None and self.sitting.person.done

    @property
    def next_label(self) -> str:
        return "Next hand" if self.with_cards else "Walk again"

    def go_on(self) -> None:
        raise NotImplementedError

    def paint_scores(self, sheet: Sheet) -> None:
        raise NotImplementedError

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != ("walk" if self.with_cards else "card")

    def action_card(self, name: str) -> None:
        sitting = self.sitting
        if sitting is None or sitting.person.done:
            return
        decision = sitting.act(sitting.game.action_names.index(name))
        verdict = decision.verdict(sitting.game), "accent" if decision.wrong else "success"
        self.advice = verdict if self.coaching else ("", "")
        self.app.records.add(self.game_name, sitting.news)
        if sitting.person.done and self.app.animation_level != "none":
            self.unshown = rounds.left_to_show(sitting.person, self.agent)
            self._beat = self.set_interval(_BEAT[self.with_cards], self._show_one_more)
        self.redraw()

    action_walk = action_card

    def action_next(self) -> None:
        if self.may_go_on:
            self.clear()
            self.go_on()
            self.redraw()

    def action_hint(self) -> None:
        if self.sitting and not self.sitting.person.done:
            self.advice = "Hint. " + self.sitting.person.hint(), "primary"
            self.redraw()

    def action_coach(self) -> None:
        self.app.prefer(coach=not self.app.preferences.coach)
        on = "The coach is on, and will say what each move costs."
        self.advice = on if self.app.preferences.coach else "The coach is off.", "muted"
        self.redraw()

    def action_rules(self) -> None:
        from mcplay.tui.dialogs.rules import Rules

        self.app.push_screen(Rules(self.game_name))

    def clear(self) -> None:
        """Drop what is left of the last round."""
        self.unshown, self.advice = 0, ("", "")
        if self._beat:
            self._beat.stop()

    def status(self) -> list[Part]:
        return [("coach on", "success") if self.coaching else ("coach off", "muted")]

    def _show_one_more(self) -> None:
        self.unshown = max(self.unshown - 1, 0)
        if not self.unshown and self._beat:
            self._beat.stop()
        self.redraw()

    def _paint_stage(self, sheet: Sheet) -> None:
        if self.sitting:
            rounds.draw_round(sheet, sheet.box, self.sitting.person, self.agent, self.unshown)
        else:
            rounds.draw_waiting(sheet, self.with_cards)

    def _paint_side(self, sheet: Sheet) -> None:
        if self.sitting:
            self.paint_scores(sheet)

    def _paint_talk(self, sheet: Sheet) -> None:
        playing = self.sitting is not None and not self.sitting.person.done
        if self.sitting:
            news, ink = rounds.news(self.sitting.person, self.agent, self.unshown)
            sheet.put(0, 0, news, f"bold {ink}")
        sheet.wrap(0, 1, sheet.width, *self.advice)
        x, y = 0, sheet.height - 1
        if self.with_cards:
            for name in ("hit", "stick"):
                x = sheet.button(x, y, name[0], name.title(), f"card('{name}')", playing)
        else:
            for arrow, way in zip("←↑↓→", ("left", "up", "down", "right"), strict=True):
                x = sheet.button(x, y, arrow, way, f"walk('{way}')", playing) - 1
        sheet.button(x + 1, y, "space", self.next_label, "next", self.may_go_on)
