"""Playing alone."""

import random
from typing import TYPE_CHECKING, ClassVar

from mcplay.tui.pictures.facts import draw_facts, hundredths, percent
from mcplay.tui.pictures.sheet import Sheet
from mcplay.tui.screens.base import Bindings, Page, key
from mcplay.tui.screens.table import Table
from mcplay.words import number

if TYPE_CHECKING:
    from mcplay.match.practice import Practice


def show(page: Page, game: str, seed: int | None = None, drill: bool = False) -> None:
    page.app.push_screen(Play(game, seed, drill))


class Play(Table):
    ABOUT = (
        "Each of your moves is measured against perfect play. What you get wrong goes into your "
        "record, and the drill deals it again until you have it right."
    )
    BINDINGS: ClassVar[Bindings] = [
        key("t", "drill", "Drill", "Turn on or off: practise your trouble spots."),
        key("o", "record", "Record", "Your results, accuracy and trouble spots."),
    ]
    sitting: "Practice | None"

    def __init__(self, game_name: str, seed: int | None, drill: bool) -> None:
        super().__init__(game_name)
        self._seed, self._drill_first = seed, drill

    def on_mount(self) -> None:
        # Loading the game takes longer than all else, so the empty table is shown first.
        self.app.after_first_frame(lambda: self.call_after_refresh(self._sit_down))

    def heading(self) -> list[str]:
        return ["Drill" if self.sitting and self.sitting.drilling else "Play", self.game_name]

    @property
    def coaching(self) -> bool:
        return super().coaching or bool(self.sitting and self.sitting.drilling)

    @property
    def may_go_on(self) -> bool:
        asked = self.sitting and self.sitting.drilling and self.sitting.person.decisions
        return super().may_go_on or bool(asked and not self.with_cards)

    def go_on(self, drill: bool | None = None) -> None:
        assert self.sitting is not None
        wanted = self.sitting.drilling = self.sitting.drilling if drill is None else drill
        self.sitting.next_round()
        self._explain_drill(wanted, "That was the last: you have them all right now.")

    def action_drill(self) -> None:
        if self.sitting is None:
            return
        self.clear()
        if not self.sitting.record.owed and not self.sitting.drilling:
            self._explain_drill(True)
        else:
            self.go_on(not self.sitting.drilling)
        self.redraw()

    def action_record(self) -> None:
        self.app.home.open("record", self.game_name)

    def on_screen_resume(self) -> None:
        if self.sitting:  # a drill may have been played from the record
            self.sitting.record = self.app.records.read()[self.game_name]
            self.redraw()

    def paint_scores(self, sheet: Sheet) -> None:
        from mcplay.match.round import Account

        assert self.sitting is not None
        shown = self.sitting.scored
        if self.unshown and not self.sitting.drilling:
            shown = shown[:-1]
        account, record = Account.of(shown).in_hundredths(), self.sitting.record
        name = "hands" if self.with_cards else "walks"
        y = 0
        if not self.with_cards:
            walk = self.sitting.person
            now = [("steps", f"{len(walk.decisions):,}"), ("score", number(walk.reward))]
            y = draw_facts(sheet, y, ["This walk"], now)
        rows = [(name, f"{len(shown):,}"), ("score", number(account.score, signed=True))]
        rows += [("perfect play", hundredths(account.expected, True))]
        rows += [("mistakes cost", hundredths(-account.cost, True))]
        rows += [("luck", hundredths(account.luck, True))]
        if self.sitting.drilling:
            wrong = sum(decision.wrong for decision in self.sitting.drilled)
            rows = [("right", f"{len(self.sitting.drilled) - wrong:,}"), ("wrong", f"{wrong:,}")]
            rows += [("answers to go", f"{sum(spot.owed for spot in record.owed.values()):,}")]
        y = draw_facts(sheet, y, ["This drill" if self.sitting.drilling else "This sitting"], rows)
        rows = [(name, f"{record.rounds:,}"), ("accuracy", percent(record.accuracy))]
        y = draw_facts(sheet, y, ["Your record"], [*rows, ("to drill", f"{len(record.owed):,}")])
        latest = [(played.story(), number(played.reward, signed=True)) for played in shown[-40:]]
        if latest and y + 1 < sheet.height:
            draw_facts(sheet, y, ["Latest"], latest[::-1], column=6)

    def _sit_down(self) -> None:
        from mcplay.games.catalog import get_game
        from mcplay.match.practice import Practice

        game, record = get_game(self.game_name), self.app.records.read()[self.game_name]
        self.sitting = Practice(game, record, random.Random(self._seed), self._drill_first)
        self._explain_drill(self._drill_first)
        self.redraw()

    def _explain_drill(self, wanted: bool, if_empty: str = "") -> None:
        assert self.sitting is not None
        if self.sitting.drilling:
            self.advice = "You have got this one wrong before. t ends the drill.", "muted"
        elif wanted:
            self.advice = if_empty or "Nothing to drill: no mistake is waiting.", "success"
