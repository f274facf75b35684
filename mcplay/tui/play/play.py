"""Playing alone."""

import random
from itertools import accumulate
from typing import ClassVar

from mcplay.catalog import record_key
from mcplay.match.practice import Practice
from mcplay.match.round import Account
from mcplay.mdp.game import Game
from mcplay.storage.record import Record
from mcplay.tui.pictures.facts import draw_facts, hundredths, percent
from mcplay.tui.pictures.sheet import Box, Part, Sheet
from mcplay.tui.play.bankroll import draw_running_score
from mcplay.tui.play.playing import Playing
from mcplay.tui.play.record import RecordPage
from mcplay.tui.play.rules import RulesDialog, RulesForm, can_be_changed
from mcplay.tui.shared import SharedApp
from mcplay.tui.surface import Bindings, key
from mcplay.words import amount, number

_ROOM_FOR_BARS = 28  # rows


def show(app: SharedApp, game: Game, seed: int | None = None, drill: bool = False) -> None:
    app.push_screen(_sitting_at(app, game, seed, drill))


def _sitting_at(app: SharedApp, game: Game, seed: int | None = None, drill: bool = False) -> "Play":
    app.remember("play", game)
    return Play(game, app.records.read()[record_key(game)], seed, drill)


def show_record(app: SharedApp, game: Game) -> None:
    app.push_screen(RecordPage(game, lambda chosen: show(app, chosen, drill=True)))


class Play(Playing):
    ABOUT = (
        "Each of your moves is measured against optimal play. What you get wrong goes into your "
        "record, and the drill deals it again until you have it right."
    )
    BINDINGS: ClassVar[Bindings] = [
        key("t", "drill", "Drill", "Turn on or off: practise your trouble spots."),
        key("o", "record", "Record", "Your results, accuracy and trouble spots."),
        key("g", "change_rules", "Change rules", "Choose other rules, and begin a new sitting."),
    ]
    FOOTER = ("hint", "chart", "coach", "rules")
    sitting: Practice

    def __init__(self, game: Game, record: Record, seed: int | None, drill: bool) -> None:
        super().__init__(game)
        self.sitting = Practice(game, record, random.Random(seed), drill)
        self._came_to_drill = drill
        self._explain_drill(drill)

    def status(self) -> list[Part]:
        edge = self.game.house_edge(self.sitting.person.solution.value)
        return [(f"house edge {edge}   " if edge else "", "muted"), *super().status()]

    def heading(self) -> list[str]:
        return ["Drill" if self.sitting.drilling else "Play", self.game.name]

    @property
    def coaching(self) -> bool:
        return super().coaching or self.sitting.drilling

    @property
    def may_go_on(self) -> bool:
        asked = self.sitting.drilling and self.sitting.person.decisions
        return super().may_go_on or bool(asked and not self.view.COUNTS_WINS)

    def go_on(self) -> None:
        was_drilling = self.sitting.drilling
        self.sitting.next_round()
        self._explain_drill(was_drilling, "That was the last: you have them all right now.")

    def action_drill(self) -> None:
        self.clear()
        wanted = not self.sitting.drilling
        if self.sitting.record.owed or not wanted:
            self._came_to_drill = False
            self.sitting.set_drilling(wanted)
            self.dealt()
        self._explain_drill(wanted)
        self.redraw()

    def action_back(self) -> None:
        """A drill goes back to where it was begun: the table, or another screen."""
        if self.sitting.drilling and not self._came_to_drill:
            self.action_drill()
        else:
            super().action_back()

    def why_not(self, action: str) -> str:
        if action == "change_rules" and not can_be_changed(self.game):
            return "This game's rules are fixed. Home has the other games."
        return super().why_not(action)

    def action_rules(self) -> None:
        self.app.push_screen(RulesDialog(self.game, can_be_changed(self.game)), self.perform)

    def action_change_rules(self) -> None:
        def begin(game: Game | None) -> None:
            if game is not None and game is not self.game:
                self.app.switch_screen(_sitting_at(self.app, game))

        self.app.push_screen(RulesForm(self.game), begin)

    def action_record(self) -> None:
        show_record(self.app, self.game)

    def on_screen_resume(self) -> None:
        # A drill may have been played from the record.
        self.sitting.record = self.app.records.read()[self.record_key]
        self.redraw()

    def paint_scores(self, sheet: Sheet) -> None:
        shown = self.sitting.scored
        if self.unshown and not self.sitting.drilling:
            shown = shown[:-1]
        account, record = Account.of(shown).in_hundredths(), self.sitting.record
        name = f"{self.game.episode_noun}s"
        y = 0
        if not self.view.COUNTS_WINS:
            walk = self.sitting.person
            now = [("steps", f"{len(walk.decisions):,}"), ("score", number(walk.reward))]
            y = draw_facts(sheet, y, [f"This {self.game.episode_noun}"], now)
        rows = [(name, f"{len(shown):,}"), ("score", amount(account.score, signed=True))]
        if self.view.BANKROLL:
            rows.insert(0, ("bankroll", amount(self.view.BANKROLL + account.score)))
        rows += [("optimal play", hundredths(account.expected, True))]
        rows += [("mistakes cost", hundredths(account.cost))]
        rows += [("luck", hundredths(account.luck, True))]
        if self.sitting.drilling:
            wrong = sum(decision.wrong for decision in self.sitting.drilled)
            rows = [("right", f"{len(self.sitting.drilled) - wrong:,}"), ("wrong", f"{wrong:,}")]
            rows += [("answers to go", f"{sum(spot.owed for spot in record.owed.values()):,}")]
        y = draw_facts(sheet, y, ["This drill" if self.sitting.drilling else "This sitting"], rows)
        if self.view.COUNTS_WINS and shown and sheet.height >= _ROOM_FOR_BARS:
            y = draw_facts(
                sheet, y, [f"Score, {self.game.episode_noun} by {self.game.episode_noun}"], []
            )
            scores = [0.0, *accumulate(played.reward for played in shown)]
            draw_running_score(sheet, Box(0, y - 1, sheet.width, sheet.height // 8), scores)
            y += sheet.height // 8
        rows = [(name, f"{record.rounds:,}"), ("accuracy", percent(record.accuracy))]
        y = draw_facts(sheet, y, ["Your record"], [*rows, ("to drill", f"{len(record.owed):,}")])
        latest = [
            (played.play.story(), amount(played.reward, signed=True)) for played in shown[-40:]
        ]
        if latest and y + 1 < sheet.height:
            column = 1 + max(len(score) for _, score in latest)
            draw_facts(sheet, y, ["Latest"], latest[::-1], column=column)

    def _explain_drill(self, wanted: bool, if_empty: str = "") -> None:
        if self.sitting.drilling:
            self.advice = "You have got this one wrong before. t ends the drill.", "muted"
        elif wanted:
            self.advice = if_empty or "Nothing to drill: no mistake is waiting.", "success"
