"""What playing alone and a match share: the moves, the hints, and showing a round play out."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.timer import Timer

from mcplay.catalog import record_key
from mcplay.match.contest import Contest
from mcplay.match.dealing import record_of
from mcplay.match.practice import Practice
from mcplay.match.round import Round
from mcplay.mdp.game import Game
from mcplay.tui.page import Page
from mcplay.tui.pictures.sheet import Box, Part, Sheet, wrapped
from mcplay.tui.play.rules import RulesDialog
from mcplay.tui.play.strategy_chart import StrategyChart
from mcplay.tui.surface import Bindings, key, quiet_key
from mcplay.tui.views import view_of
from mcplay.tui.views.plain import Scene
from mcplay.tui.widgets.canvas import Canvas


class Playing(Page):
    """A move key never deals, and the key that deals never moves, so a held key does no harm."""

    DEFAULT_CSS = "Playing.-reasons #talk { min-height: 5; }"
    BINDINGS: ClassVar[Bindings] = [
        quiet_key("space,enter,n", "next", "Next", "Begin the next hand or walk."),
        key("i", "hint", "Hint", "Show the best move. It earns no credit in your record."),
        key("b", "chart", "Chart", "Basic strategy, with this hand and your mistakes marked."),
        key("c", "coach", "Coach", "On or off: say what each move cost, just after it."),
        key("r", "rules", "Rules", "The rules in force, and the house edge."),
    ]

    sitting: Practice | Contest

    def __init__(self, game: Game) -> None:
        super().__init__()
        self.game, self.view = game, view_of(game)
        self.record_key = record_key(game)
        self.set_class(self.view.HAS_CHART, "-reasons")
        self.bind(
            quiet_key(keys, f"move({action})", game.action_name(action).capitalize(), tip)
            for action, keys, _, tip in self.view.move_keys
        )
        self.advice: Part = ("", "")
        self.unshown = 0  # cards or steps that have been played, and have yet to appear
        self._beat: Timer | None = None
        self._settled: Round | None = None  # the latest round that its deal settled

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

    def why_not(self, action: str) -> str:
        if action == "chart" and not self.view.HAS_CHART:
            return "This game has no strategy chart. i shows the best move."
        return super().why_not(action)

    def on_mount(self) -> None:
        self.dealt()

    def dealt(self) -> None:
        """To be called after a deal, which may settle the round with no move made."""
        person = self.sitting.person
        if person.done and not person.decisions and person is not self._settled:
            self._settled = person
            self.app.records.add(self.record_key, record_of(person, scored=True))
            self._play_out()

    def action_move(self, action: int) -> None:
        if self.sitting.person.done:
            self._advise(f"This {self.game.episode_noun} is over. Space goes on.")
            return
        if not self.may_take(action):
            self._advise(self.view.refusal(action, self.scene))
            return
        sitting = self.sitting
        decision = sitting.act(action)
        verdict = decision.verdict(sitting.game), "accent" if decision.wrong else "success"
        self.advice = verdict if self.coaching else ("", "")
        self.app.records.add(self.record_key, sitting.news)
        self._play_out()

    def action_next(self) -> None:
        if self.may_go_on:
            self.clear()
            self.go_on()
            self.dealt()
            self.redraw()
        else:
            self._advise(f"Finish this {self.game.episode_noun} first.")

    def action_hint(self) -> None:
        if not self.sitting.person.done:
            self.advice = "Hint. " + self.sitting.person.hint(), "primary"
            self.redraw()

    def action_chart(self) -> None:
        record = self.app.records.read()[self.record_key]
        self.app.push_screen(StrategyChart(self.sitting.person, record))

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

    def _play_out(self) -> None:
        if self.sitting.person.done and self.app.animation_level != "none":
            self.unshown = self.view.left_to_show(self.scene)
            self._beat = self.set_interval(self.view.BEAT, self._show_one_more)
        self.redraw()

    def _show_one_more(self) -> None:
        self.unshown = max(self.unshown - 1, 0)
        if not self.unshown and self._beat:
            self._beat.stop()
        self.redraw()

    def _paint_stage(self, sheet: Sheet) -> None:
        self.view.draw_round(sheet, self.scene)

    def _paint_talk(self, sheet: Sheet) -> None:
        lines = [(line, self.advice[1]) for line in wrapped(self.advice[0], sheet.width)]
        if not self.view.SHOWS_NEWS:
            news, ink = self.view.news(self.scene)
            lines.insert(0, (news, f"bold {ink}"))
        for y, line in enumerate(lines[: sheet.height - 1]):
            sheet.centre(Box(0, y, sheet.width, 1), [line])

        scene = self.scene
        buttons = [
            (move.shown_as, self.view.move_label(move.action, scene), f"move({move.action})")
            for move in self.view.move_keys
            if self.may_take(move.action)
        ]
        if self.may_go_on:
            buttons.append(("space", self.next_label, "next"))
        needed = sum(len(shown) + len(label) + 2 + bool(label) for shown, label, _ in buttons)
        gap = int(needed + len(buttons) <= sheet.width)
        x = max((sheet.width - needed - gap * (len(buttons) - 1)) // 2, 0)
        for button in buttons:
            x = sheet.button(x, sheet.height - 1, *button) - 1 + gap
