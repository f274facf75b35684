"""What playing alone and a match share: the moves, the hints, and showing a round play out."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.timer import Timer
from textual.widgets import Static

from mcplay.catalog import record_key
from mcplay.match.round import Round
from mcplay.match.sessions import MatchSession, PlaySession, record_of
from mcplay.mdp.game import Game
from mcplay.tui import keys
from mcplay.tui.page import Page
from mcplay.tui.pictures.sheet import Inked, Sheet
from mcplay.tui.play.rules import RulesDialog, rule_book
from mcplay.tui.play.strategy_chart import StrategyChart
from mcplay.tui.play.widgets import Facts, Scrolled, Side, Talk
from mcplay.tui.surface import Bindings
from mcplay.tui.views import view_of
from mcplay.tui.views.plain import Scene
from mcplay.tui.widgets.canvas import Canvas
from mcplay.tui.widgets.dialog import Button
from mcplay.tui.widgets.text import framed, lines

MOST_LATEST = 100  # rounds that the side column lists


class PlayingPage(Page):
    """A move key never deals, and the key that deals never moves, so a held key does no harm."""

    BINDINGS: ClassVar[Bindings] = [
        keys.GO_ON.does("next", "Begin the next hand or walk.", footer=False),
        keys.NEXT.unlisted("next"),
        keys.HINT.does("hint", "Show the best move. It earns no credit in your record."),
        keys.CHART.does("chart", "Basic strategy, with this hand and your mistakes marked."),
        keys.COACH.does("coach", "On or off: say what each move cost, just after it."),
        keys.RULES.does("rules", "The rules in force, and what optimal play scores."),
    ]

    session: PlaySession | MatchSession

    def __init__(self, game: Game) -> None:
        super().__init__()
        self.game, self.view = game, view_of(game)
        self.record_key = record_key(game)
        self.set_class(self.view.HAS_CHART, "-reasons")
        self.advice: Inked = ("", "")
        self.unshown = 0  # cards or steps that have been played, and have yet to appear
        self.latest = Facts()
        self._beat: Timer | None = None
        self._settled: Round | None = None  # the latest round that its deal settled
        buttons = []
        for move in self.view.move_keys:
            name, action = game.action_name(move.action).capitalize(), f"move({move.action})"
            self.bind([keys.Key(move.keys, name).does(action, move.tip, footer=False)])
            buttons.append(Button(move.shown_as, name, action))
        self._talk = Talk([*buttons, Button("space", "", "next")])

    def body(self) -> ComposeResult:
        rules = [
            part
            for heading, text in rule_book(self.game)
            for part in ((heading, "primary"), (text, "muted"))
        ]
        with Horizontal():
            with Vertical():
                yield Canvas(self._paint_stage, "stage")
                yield self._talk
            with Side():
                yield from self.scores()
                yield framed("Latest", Scrolled(self.latest), id="latest")
                yield framed("Rules", Scrolled(Static(lines(rules))), id="rule-book")

    def scores(self) -> ComposeResult:
        """The top of the side column."""
        raise NotImplementedError

    def show_scores(self) -> None:
        raise NotImplementedError

    def go_on(self) -> None:
        raise NotImplementedError

    @property
    def coaching(self) -> bool:
        return self.app.preferences.coach

    @property
    def may_go_on(self) -> bool:
        return self.session.person.done

    @property
    def next_label(self) -> str:
        return self.view.again

    @property
    def scene(self) -> Scene:
        return Scene(self.session.person, None, self.unshown)

    def may_take(self, action: int) -> bool:
        person = self.session.person
        return not person.done and bool(self.game.legal[person.observation, action])

    def why_not(self, action: str) -> str:
        if action == "chart" and not self.view.HAS_CHART:
            return "This game has no strategy chart. i shows the best move."
        return super().why_not(action)

    def on_mount(self) -> None:
        self.dealt()
        self.redraw()

    def dealt(self) -> None:
        """To be called after a deal, which may settle the round with no move made."""
        person = self.session.person
        if person.done and not person.decisions and person is not self._settled:
            self._settled = person
            self.app.records.add(self.record_key, record_of(person, scored=True))
            self._play_out()

    def action_move(self, action: int) -> None:
        if self.session.person.done:
            self.app.refuse(f"This {self.game.episode_noun} is over. Space goes on.")
            return
        if not self.may_take(action):
            self._advise(self.view.refusal(action, self.scene))
            return
        decision = self.session.act(action)
        verdict = decision.verdict(self.game), "accent" if decision.wrong else "success"
        self.advice = verdict if self.coaching else ("", "")
        self.app.records.add(self.record_key, self.session.news)
        self._play_out()

    def action_next(self) -> None:
        if self.may_go_on:
            self.clear()
            self.go_on()
            self.dealt()
            self.redraw()
        else:
            self.app.refuse(f"Finish this {self.game.episode_noun} first.")

    def action_hint(self) -> None:
        if not self.session.person.done:
            self._advise("Hint. " + self.view.hint(self.session.person), "primary")

    def action_chart(self) -> None:
        record = self.app.records.read()[self.record_key]
        self.app.push_screen(StrategyChart(self.session.person, record))

    def action_coach(self) -> None:
        self.app.prefer(coach=not self.app.preferences.coach)
        on = "The coach is on, and will say what each move costs."
        self._advise(on if self.app.preferences.coach else "The coach is off.")

    def action_rules(self) -> None:
        self.app.push_screen(RulesDialog(self.game))

    def clear(self) -> None:
        """Drop what is left of the last round."""
        self.unshown, self.advice = 0, ("", "")
        if self._beat:
            self._beat.stop()

    def status(self) -> list[Inked]:
        return [("coach on", "success") if self.coaching else ("coach off", "muted")]

    def redraw(self, *ids: str) -> None:
        if not ids:
            self._show_talk()
            self.show_scores()
        super().redraw(*ids)

    def _advise(self, text: str, ink: str = "muted") -> None:
        self.advice = text, ink
        self.redraw()

    def _play_out(self) -> None:
        if self.session.person.done and self.app.animation_level != "none":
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

    def _show_talk(self) -> None:
        scene, said = self.scene, [self.advice]
        if not self.view.SHOWS_NEWS:
            news, ink = scene.heading or self.view.news(scene)
            said.insert(0, (news, f"bold {ink}"))
        offered = {
            f"move({move.action})": self.view.move_label(move.action, scene)
            for move in self.view.move_keys
            if self.may_take(move.action)
        }
        if self.may_go_on:
            offered["next"] = self.next_label
        self._talk.show(said, offered)
