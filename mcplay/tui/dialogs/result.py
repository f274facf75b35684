"""The result of a match, split into skill and luck."""

from textual.app import ComposeResult

from mcplay.match.contest import Contest
from mcplay.tui.dialogs.dialog import Button, Dialog
from mcplay.tui.pictures.facts import draw_facts, hundredths
from mcplay.tui.pictures.sheet import Sheet
from mcplay.tui.widgets.canvas import Canvas
from mcplay.words import number

_MISTAKES_SHOWN = 5


class Result(Dialog[str]):
    """Its result is the match screen's action for what comes next."""

    def __init__(self, contest: Contest) -> None:
        super().__init__(
            "Result",
            Button("r", "Rematch", "close('rematch')"),
            Button("t", "Drill mistakes", "close('drill')"),
            Button("o", "Opponent", "close('opponent')"),
            Button("b", "Leave", "close('back')"),
        )
        self._contest = contest

    def body(self) -> ComposeResult:
        yield Canvas(self._paint, "result")

    def _paint(self, sheet: Sheet) -> None:
        contest, game = self._contest, self._contest.game
        sheet.put(0, 0, contest.headline(), "bold accent")
        y = sheet.wrap(0, 1, sheet.width, contest.moral())
        sides = [account.in_hundredths() for account in contest.accounts()]
        lines = {
            "what perfect play expects": [side.expected for side in sides],
            "cost of decisions": [-side.cost for side in sides],
            "luck": [side.luck for side in sides],
            "still to pay when it was stopped": [side.unplayed for side in sides],
            "score": [side.score for side in sides],
        }
        if not contest.times_lost:
            del lines["still to pay when it was stopped"]
        rows = [[label, *(hundredths(v, True) for v in values)] for label, values in lines.items()]
        y = draw_facts(
            sheet, y + 1, ["Where the scores came from", "you", "agent"], rows, column=12
        )
        sheet.row(0, y - 2, rows[-1], [24 - sheet.width, 12, 12], "bold")

        habits = [
            [
                f"{game.describe(move.observation)}: {game.action_name(move.action)}",
                game.action_name(move.best),
                f"{habit.times:,}",
                number(habit.cost),
            ]
            for habit in contest.habits()[:_MISTAKES_SHOWN]
            for move in [habit.decision]
        ]
        title = ["Your costliest mistakes", "better", "times", "cost"]
        draw_facts(sheet, y, title if habits else ["You made no mistakes."], habits, column=12)
