"""The result of a match, split into skill and luck."""

from textual.app import ComposeResult

from mcplay.match.contest import Contest
from mcplay.match.round import Account
from mcplay.tui.dialogs.dialog import Button, Dialog
from mcplay.tui.pictures.facts import draw_facts, hundredths
from mcplay.tui.pictures.sheet import Sheet
from mcplay.tui.widgets.canvas import Canvas
from mcplay.words import number

_MISTAKES_SHOWN = 5
_PARTS = ("what perfect play expects", "cost of decisions", "luck", "score")


class Result(Dialog[str]):
    """Its result is the match screen's action for what comes next."""

    def __init__(self, contest: Contest) -> None:
        wrong = any(person.mistakes for person, _ in contest.finished)
        super().__init__(
            "Result",
            Button("r", "Rematch", "close('rematch')"),
            *[Button("t", "Drill mistakes", "close('drill')")] * wrong,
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
        person, agent = map(_column, contest.accounts())
        agent = ["–", "–", "–", "lost"] if contest.times_lost else agent
        rows = list(zip(_PARTS, person, agent, strict=True))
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


def _column(account: Account) -> list[str]:
    parts = account.in_hundredths()
    return [
        hundredths(part, True) for part in (parts.expected, -parts.cost, parts.luck, parts.score)
    ]
