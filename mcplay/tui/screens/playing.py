"""What playing alone and a match share: the moves, the hints, and showing a round play out."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.timer import Timer

from mcplay.games.game import Game
from mcplay.match.contest import Contest
from mcplay.match.practice import Practice
from mcplay.match.round import Round
from mcplay.tui.dialogs.rules import RulesDialog
from mcplay.tui.pictures.sheet import Part, Sheet
from mcplay.tui.screens.page import Page
from mcplay.tui.surface import Bindings, key, quiet_key
from mcplay.tui.views import view_of
from mcplay.tui.views.plain import Scene
from mcplay.tui.widgets.canvas import Canvas


class Playing(Page):
    """A move key never deals, and the key that deals never moves, so a held key does no harm."""

    BINDINGS: ClassVar[Bindings] = [
        quiet_key("space,enter,n", "next", "Next", "Begin the next hand or walk."),
        key("i", "hint", "Hint", "Show the best move. It earns no credit in your record."),
        key("c", "coach", "Coach", "On or off: say what each move cost, just after it."),
        key("r", "rules", "Rules", "The rules in force, and the house edge."),
    ]

    sitting: Practice | Contest

    def __init__(self, game: Game) -> None:
        super().__init__()
        self.game, self.view = game, view_of(game)
        self.bind(
            quiet_key(keys, f"move({action})", game.action_name(action).capitalize(), tip)
            for action, keys, _, tip in self.view.move_keys
        )
        self.advice: Part = ("", "")
        self.unshown = 0  # cards or steps that have been played, and have yet to appear
        self._beat: Timer | None = None

    def body(self) -> ComposeResult:
        with Horizontal():
            with Vertical():
                yield Canvas(self._paint_stage, "stage")
                yield Canvas(self._paint_talk, "talk")
            yield Canvas(self.paint_scores, "side")

    @property
    def agent(self) -> Round | None:
        return None

    @property
    def coaching(self) -> bool:
        return self.app.preferences.coach

    @property
    def may_go_on(self) -> bool:
        return self.sitting.person.done

    @property
    def next_label(self) -> str:
        return self.view.again

    @property
    def scene(self) -> Scene:
        return Scene(self.sitting.person, self.agent, self.unshown)

    def go_on(self) -> None:
        raise NotImplementedError

    def paint_scores(self, sheet: Sheet) -> None:
        raise NotImplementedError

    def may_take(self, action: int) -> bool:
        person = self.sitting.person
        return not person.done and bool(self.game.legal[person.observation, action])

    def action_move(self, action: int) -> None:
        if self.sitting.person.done:
            self._advise(f"This {self.game.episode_noun} is over. Space goes on.")
            return
        if not self.may_take(action):
            self._advise(f"You cannot {self.game.action_name(action)} now.")
            return
        sitting = self.sitting
        decision = sitting.act(action)
        verdict = decision.verdict(sitting.game), "accent" if decision.wrong else "success"
        self.advice = verdict if self.coaching else ("", "")
        self.app.records.add(self.game.name, sitting.news)
        if sitting.person.done and self.app.animation_level != "none":
            self.unshown = self.view.left_to_show(self.scene)
            self._beat = self.set_interval(self.view.BEAT, self._show_one_more)
        self.redraw()

    def action_next(self) -> None:
        if self.may_go_on:
            self.clear()
            self.go_on()
            self.redraw()
        else:
            self._advise(f"Finish this {self.game.episode_noun} first.")

    def action_hint(self) -> None:
        if not self.sitting.person.done:
            self.advice = "Hint. " + self.sitting.person.hint(), "primary"
            self.redraw()

    def action_coach(self) -> None:
        self.app.prefer(coach=not self.app.preferences.coach)
        on = "The coach is on, and will say what each move costs."
        self.advice = on if self.app.preferences.coach else "The coach is off.", "muted"
        self.redraw()

    def action_rules(self) -> None:
        self.app.push_screen(RulesDialog(self.game))

    def clear(self) -> None:
        """Drop what is left of the last round."""
        self.unshown, self.advice = 0, ("", "")
        if self._beat:
            self._beat.stop()

    def status(self) -> list[Part]:
        return [("coach on", "success") if self.coaching else ("coach off", "muted")]

    def _advise(self, text: str) -> None:
        self.advice = text, "muted"
        self.redraw()

    def _show_one_more(self) -> None:
        self.unshown = max(self.unshown - 1, 0)
        if not self.unshown and self._beat:
            self._beat.stop()
        self.redraw()

    def _paint_stage(self, sheet: Sheet) -> None:
        self.view.draw_round(sheet, self.scene)

    def _paint_talk(self, sheet: Sheet) -> None:
        news, ink = self.view.news(self.scene)
        sheet.put(0, 0, news, f"bold {ink}")
        sheet.wrap(0, 1, sheet.width, *self.advice)
        x, y = 0, sheet.height - 1
        moves = [(key, self.view.move_label(key.action, self.scene)) for key in self.view.move_keys]
        needed = sum(len(key.shown_as) + len(label) + 3 for key, label in moves)
        all_fit = needed + len(self.next_label) + 9 <= sheet.width
        for move, label in moves if all_fit or not self.sitting.person.done else ():
            live = self.may_take(move.action)
            x = sheet.button(x, y, move.shown_as, label, f"move({move.action})", live) - 1
        if all_fit or self.may_go_on:
            sheet.button(x + bool(x), y, "space", self.next_label, "next", self.may_go_on)
