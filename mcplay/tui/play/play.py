"""Playing alone, and the drill."""

import random
from typing import ClassVar

from textual.app import ComposeResult

from mcplay.catalog import record_key
from mcplay.games.registry import title_of
from mcplay.match.round import Account, Round, decimals_shown
from mcplay.match.sessions import PlaySession
from mcplay.mdp.game import Game
from mcplay.storage.record import Record
from mcplay.tui import keys
from mcplay.tui.pictures.facts import fixed, percent
from mcplay.tui.pictures.sheet import Inked
from mcplay.tui.play.playing import MOST_LATEST, PlayingPage
from mcplay.tui.play.rules import RulesDialog, RulesForm, can_be_changed
from mcplay.tui.play.widgets import FactRows, Facts
from mcplay.tui.shared import SharedApp
from mcplay.tui.surface import Bindings
from mcplay.tui.views.plain import Scene
from mcplay.words import amount, number


def show(app: SharedApp, game: Game, seed: int | None = None, drill: bool = False) -> None:
    app.push_screen(_screen_for(app, game, seed, drill))


def _screen_for(app: SharedApp, game: Game, seed: int | None = None, drill: bool = False) -> "Play":
    app.remember("play", game)
    return Play(game, app.records.read()[record_key(game)], seed, drill)


def show_record(app: SharedApp, game: Game) -> None:
    from mcplay.tui.play.record import RecordPage  # Play's first frame does without its imports

    app.push_screen(RecordPage(game, lambda chosen: show(app, chosen, drill=True)))


class Play(PlayingPage):
    ABOUT = (
        "Each of your moves is measured against optimal play. What you get wrong goes into your "
        "record, and the drill deals it again until you have it right."
    )
    BINDINGS: ClassVar[Bindings] = [
        keys.DRILL.does("drill", "Turn on or off: practise your trouble spots."),
        keys.RECORD.does("record", "Your results, accuracy and trouble spots."),
    ]
    FOOTER = ("hint", "chart", "coach", "rules")
    session: PlaySession

    def __init__(self, game: Game, record: Record, seed: int | None, drill: bool) -> None:
        super().__init__(game)
        self.session = PlaySession(game, record, random.Random(seed), drill)
        self._came_to_drill = drill
        self._explain_drill(drill)
        self._round, self._totals, self._record = (Facts(classes="frame") for _ in range(3))

    def scores(self) -> ComposeResult:
        yield from (self._round, self._totals, self._record)

    def status(self) -> list[Inked]:
        edge = self.game.house_edge(self.session.person.solution.value)
        return [(f"house edge {edge}   " if edge else "", "muted"), *super().status()]

    def heading(self) -> list[str]:
        return ["Drill" if self.session.drilling else "Play", title_of(self.game)]

    @property
    def coaching(self) -> bool:
        return super().coaching or self.session.drilling

    @property
    def may_go_on(self) -> bool:
        """In a drill a hand is played out, but on a board one move is an answer."""
        asked = self.session.drilling and self.session.person.decisions
        return super().may_go_on or bool(asked and not self.view.COUNTS_WINS)

    @property
    def scene(self) -> Scene:
        """A drill is headed by whether the answer was right, and not by what luck made of it."""
        decisions = self.session.person.decisions
        if not (self.session.drilling and decisions and self.may_go_on):
            return super().scene
        answers = decisions if self.view.COUNTS_WINS else decisions[-1:]
        heading = "Right.", "success"
        if wrong := next((one for one in reversed(answers) if one.wrong), None):
            best, chosen = map(self.game.action_name, (wrong.best, wrong.action))
            heading = f"Wrong: {best} was better than {chosen}.", "error"
        return super().scene._replace(heading=heading)

    def go_on(self) -> None:
        was_drilling = self.session.drilling
        self.session.next_round()
        self._explain_drill(was_drilling, "That was the last: you have them all right now.")

    def action_drill(self) -> None:
        self.clear()
        wanted = not self.session.drilling
        if self.session.record.owed or not wanted:
            self._came_to_drill = False
            self.session.set_drilling(wanted)
            self.dealt()
        self._explain_drill(wanted)
        self.redraw()

    def action_back(self) -> None:
        """A drill goes back to where it was begun: the table, or another screen."""
        if self.session.drilling and not self._came_to_drill:
            self.action_drill()
        else:
            super().action_back()

    def action_rules(self) -> None:
        async def read_and_change() -> None:
            while await self.ask(RulesDialog(self.game, can_be_changed(self.game))):
                if game := await self.ask(RulesForm(self.game)):
                    if game is not self.game:
                        self.app.switch_screen(_screen_for(self.app, game))
                    return

        self.converse(read_and_change)

    def action_record(self) -> None:
        show_record(self.app, self.game)

    def on_screen_resume(self) -> None:
        # A drill may have been played from the record.
        self.session.record = self.app.records.read()[self.record_key]
        self.redraw()

    def show_scores(self) -> None:
        session, noun = self.session, self.game.episode_noun
        shown = session.scored[: -1 if self.unshown else None]
        walk, record = session.person, session.record
        now = [("steps", f"{len(walk.decisions):,}"), ("score", number(walk.reward))]
        self._round.show([] if self.view.COUNTS_WINS else now, f"This {noun}")
        if session.drilling:
            self._totals.show(self._drill_totals(), "This drill")
            self.latest.show(self._latest_answers() or [["No answer yet."]])
        else:
            self._totals.show(self._session_totals(shown), "This session")
            self.latest.show(_latest_rounds(shown) or [[f"No {noun} has ended yet."]])
        rows = [(f"{noun}s", f"{record.rounds:,}"), ("accuracy", percent(record.accuracy))]
        self._record.show([*rows, ("to drill", f"{len(record.owed):,}")], "Your record")

    def _session_totals(self, rounds: list[Round]) -> FactRows:
        decimals = decimals_shown(self.game)
        account = Account.of(rounds).rounded(decimals)
        bankroll = [("bankroll", amount(self.view.BANKROLL + account.score))]
        return [
            *(bankroll if self.view.BANKROLL else []),
            (f"{self.game.episode_noun}s", f"{len(rounds):,}"),
            ("score", amount(account.score, signed=True)),
            ("optimal play", fixed(account.expected, decimals, signed=True)),
            ("mistakes cost", fixed(account.cost, decimals)),
            ("luck", fixed(account.luck, decimals, signed=True)),
        ]

    def _drill_totals(self) -> FactRows:
        answers, owed = self.session.drilled, self.session.record.owed
        wrong = sum(decision.wrong for decision in answers)
        return [
            ("right", f"{len(answers) - wrong:,}"),
            ("wrong", f"{wrong:,}"),
            ("answers to go", f"{sum(spot.owed for spot in owed.values()):,}"),
        ]

    def _latest_answers(self) -> FactRows:
        return [
            (self.game.describe(answer.observation), "wrong" if answer.wrong else "right")
            for answer in reversed(self.session.drilled[-MOST_LATEST:])
        ]

    def _explain_drill(self, wanted: bool, if_empty: str = "") -> None:
        if self.session.drilling:
            self.advice = "You got this one wrong before. t ends the drill.", "muted"
        elif wanted:
            self.advice = if_empty or "Nothing to drill: no mistake is waiting.", "success"


def _latest_rounds(rounds: list[Round]) -> FactRows:
    return [
        (played.play.story(), amount(played.reward, signed=True))
        for played in reversed(rounds[-MOST_LATEST:])
    ]
