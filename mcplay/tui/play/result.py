"""The result of a match: its two verdicts, and a review of where the sides differed."""

from collections.abc import Callable
from typing import ClassVar

from textual import on
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.widgets import Static

from mcplay.games.registry import title_of
from mcplay.match.opponents import ladder
from mcplay.match.review import Disagreement
from mcplay.match.round import Account, Round
from mcplay.match.sessions import MatchSession
from mcplay.mdp.game import Game
from mcplay.tui import keys
from mcplay.tui.page import Page
from mcplay.tui.pictures.facts import fixed
from mcplay.tui.pictures.sheet import Inked, Sheet
from mcplay.tui.play.widgets import LADDER_ROWS, ladder_rows
from mcplay.tui.surface import Bindings
from mcplay.tui.views import view_of
from mcplay.tui.views.cells import draw_grid
from mcplay.tui.views.plain import CellStyle, Looking, Scene
from mcplay.tui.widgets.canvas import Canvas
from mcplay.tui.widgets.table import RowPicker, Rows
from mcplay.tui.widgets.text import Menu, framed, lines, styled
from mcplay.words import amount, number


class _DifferenceCells(CellStyle):
    """The person's move, wherever it is under review."""

    def __init__(self, game: Game, differences: list[Disagreement]) -> None:
        self._game = game
        self._moves = {found.person.observation: found.person for found in differences}

    def cell(self, observation: int, width: int) -> Inked:
        move = self._moves.get(observation)
        if move is None:
            return "", ""
        symbol = self._game.symbol(move.action)
        return (symbol + "*", "bold on warm") if move.wrong else (symbol, "bold on cool")


class Result(Page):
    ABOUT = (
        "A move's cost is what it loses on average, against the best move. Costs hold no luck, so "
        "they show who chose better. The review has each place where the agent chose otherwise, "
        "or where you could have done better."
    )
    AUTO_FOCUS: ClassVar[str | None] = "#differences"
    BINDINGS: ClassVar[Bindings] = [
        keys.YES.does("climb", "Play the next one up the ladder.", label="Climb"),
        keys.AGAIN.does("then('rematch')", "Play the same opponent again.", label="Rematch"),
        keys.ZOOM.does("zoom", "Show or hide the hand or square that is chosen."),
        keys.DRILL.does("drill", "Practise your mistakes."),
        keys.OPTIONS.does("then('opponent')", "Choose another one.", label="Opponent"),
        keys.NEXT_PART.does("app.focus_next", "Go to the next list.", footer=False),
    ]
    FOOTER = ("climb", "then")

    def __init__(
        self, session: MatchSession, beaten: set[str], then: Callable[[str], None]
    ) -> None:
        """`then` takes the match screen's action for what comes next."""
        super().__init__()
        self._session, self._beaten, self._then = session, beaten, then
        self.review = session.review()
        self._round = len(self.review.rounds) - 1  # the one that is pictured
        self._chosen: Disagreement | None = None
        self._differences = RowPicker("differences")
        self._rounds = RowPicker("each")
        self._coached = Static(id="coached")
        self._shown = framed("", Canvas(self._paint_round, "round"), self._coached, id="shown")

    def body(self) -> ComposeResult:
        noun = self._session.game.episode_noun
        nowhere = Static("Nowhere: you made the agent's moves, and they were best.", id="nowhere")
        listed = self._differences if self.review.differences else nowhere
        with Horizontal(id="upper"):
            yield framed("Verdict", *self._verdicts(), id="verdicts")
            yield self._ladder()
        with Horizontal(id="lower"):
            with Vertical(id="reviewed"):
                yield framed("Where you differed or erred", listed, id="review")
                if len(self.review.rounds) > 1:
                    yield framed(f"{noun.capitalize()} by {noun}", self._rounds, id="rounds")
            yield self._shown

    def on_mount(self) -> None:
        review, noun = self.review, self._session.game.episode_noun
        if review.differences:
            headings = [noun, "where", "you", "agent", "best", "your cost"]
            rows = [self._cells(one) for one in review.differences]
            self._differences.show(Rows(headings, rows, names=5))
        if len(review.rounds) > 1:
            rows = [
                [str(n), pair[0].play.story(), *map(score_of, pair), *map(_cost, pair)]
                for n, pair in enumerate(review.rounds, 1)
            ]
            headings = [noun, "", "you", "agent", "your cost", "its cost"]
            self._rounds.show(Rows(headings, rows, names=2))
        self._chosen = next(iter(review.differences), None)
        self._picture(self._chosen.round if self._chosen else self._round)

    def heading(self) -> list[str]:
        return ["Result", title_of(self._session.game), f"against {self._session.opponent.name}"]

    def why_not(self, action: str) -> str:
        if action == "climb" and not self._session.climbs_to:
            return "There is a next opponent once you have beaten one on the ladder."
        if action == "drill" and self._session.on_new_maps:
            return "These maps will not come again, so there is nothing to drill."
        if action == "drill" and not any(person.mistakes for person, _ in self.review.rounds):
            return "You made no mistakes to drill."
        if action == "zoom" and self.has_class("-wide"):
            return "It is shown already, beside the list."
        return ""

    def on_resize(self) -> None:
        self.call_after_refresh(self.refresh_bindings)

    def action_then(self, action: str) -> None:
        if self.is_active:
            self.dismiss()
            self._then(action)

    def action_climb(self) -> None:
        self.action_take_on(self._session.climbs_to)

    def action_take_on(self, rung: str) -> None:
        self.action_then(f"take_on({rung!r})")

    def action_drill(self) -> None:
        self.action_then("drill")

    def action_zoom(self) -> None:
        self.toggle_class("-zoomed")

    @on(Menu.OptionSelected)
    def _rung_chosen(self, event: Menu.OptionSelected) -> None:
        self.perform(f"take_on({LADDER_ROWS[event.option_index]!r})")

    @on(RowPicker.RowHighlighted)
    @on(RowPicker.RowSelected)
    def _row_chosen(self, event: RowPicker.RowHighlighted | RowPicker.RowSelected) -> None:
        differences, row = self.review.differences, event.cursor_row
        if event.data_table is self._differences:
            self._chosen = differences[row]
            self._picture(self._chosen.round)
        elif event.data_table.has_focus:
            self._chosen = next((found for found in differences if found.round == row), None)
            self._picture(row)

    def _verdicts(self) -> ComposeResult:
        review = self.review
        yield Static(styled(("On score      ", "muted"), (review.on_score(), "bold accent")))
        yield Static(styled(("On decisions  ", "muted"), (review.on_decisions(), "bold accent")))
        yield Static(styled((review.moral(), "")), id="moral")
        its = ["–", "–", "–", "lost"] if review.times_lost else self._parts(review.agent)
        sums = [
            (_spaced("", "optimal play", "− cost", "+ luck", "= score"), "muted"),
            (_spaced("you", *self._parts(review.person)), ""),
            (_spaced("agent", *its), ""),
        ]
        yield Static(lines([*sums, self._ladder_news()]))

    def _parts(self, exact: Account) -> list[str]:
        decimals = self.review.decimals
        account = exact.rounded(decimals)
        return [
            fixed(account.expected, decimals, signed=True),
            fixed(account.cost, decimals),
            fixed(account.luck, decimals, signed=True),
            fixed(account.score, decimals, signed=True),
        ]

    def _ladder_news(self) -> Inked:
        rung, following = self._session.opponent.rung, self._session.climbs_to
        if not rung:
            return "", ""
        if why := self._session.why_not_climbed():
            return why, "muted"
        if following:
            return f"You have beaten {rung}! Press y to take on {following}.", "bold success"
        return "You have matched optimal play, at the top of the ladder!", "bold success"

    def _ladder(self) -> Vertical:
        """With its values if they have been worked out already, as they have to play a rung."""
        session, values = self._session, {}
        if session.opponent.name in LADDER_ROWS and not session.on_new_maps:
            values = {name: rung.score.brief for name, rung in ladder(session.game).items()}
        title = "Ladder, with exact values" if values else "Ladder"
        return framed(title, Menu(ladder_rows(self._beaten, values)), id="standing")

    def _cells(self, found: Disagreement) -> list[str]:
        game, mine = self.review.rounds[found.round][0].game, found.person
        where = game.describe(mine.observation) + (f" ×{found.times}" if found.times > 1 else "")
        its = game.action_name(found.agent.action) if found.agent else "not there"
        both_best = not mine.cost and found.agent and not found.agent.cost
        best = "either" if both_best else game.action_name(mine.best if mine.cost else mine.action)
        cost = number(mine.cost * found.times)
        return [str(found.round + 1), where, game.action_name(mine.action), its, best, cost]

    def _picture(self, index: int) -> None:
        self._round, (person, agent) = index, self.review.rounds[index]
        noun = person.game.episode_noun.capitalize()
        scores = f" you {score_of(person)}, agent {score_of(agent)}"
        self._shown.border_title = styled((f"{noun} {index + 1}", ""), (scores, "muted"))
        verdict = self._chosen.person.verdict(person.game) if self._chosen else ""
        self._coached.update(styled((verdict, "")))
        self.redraw("round")

    def _paint_round(self, sheet: Sheet) -> None:
        person, agent = self.review.rounds[self._round]
        game, view = person.game, view_of(person.game)
        if view.HAS_BOARD and self._chosen:
            here = [found for found in self.review.differences if found.round == self._round]
            looking = Looking(self._chosen.person.observation)
            draw_grid(sheet, sheet.box, game, _DifferenceCells(game, here), looking)
        else:
            view.draw_round(sheet, Scene(person, agent))
        sheet.targets.clear()


def score_of(*rounds: Round) -> str:
    if any(played.lost for played in rounds):
        return "lost"
    return amount(sum(played.reward for played in rounds), signed=True)


def _cost(played: Round) -> str:
    return number(played.account().cost)


def _spaced(label: str, *figures: str) -> str:
    return label.ljust(6) + "".join(figure.rjust(14) for figure in figures)
