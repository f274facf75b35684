"""The result of a match: its two verdicts, and a review of where the sides differed."""

from collections.abc import Callable
from typing import ClassVar

from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical

from mcplay.match import levels
from mcplay.match.contest import Contest
from mcplay.match.ladder import rung_values
from mcplay.match.review import Difference
from mcplay.match.round import Account, Round
from mcplay.mdp.game import Game
from mcplay.tui.page import Page
from mcplay.tui.pictures.facts import hundredths
from mcplay.tui.pictures.sheet import Box, Part, Sheet, clip, wrapped
from mcplay.tui.pictures.windows import window
from mcplay.tui.play.ladder import draw_ladder
from mcplay.tui.surface import Bindings, key, quiet_key
from mcplay.tui.views import view_of
from mcplay.tui.views.cells import draw_grid
from mcplay.tui.views.plain import CellStyle, Looking, Scene
from mcplay.tui.widgets.pane import Pane
from mcplay.words import amount, number

_ROOM_FOR_PLACES = 32  # columns of the review, besides those of the three moves


class _DifferenceCells(CellStyle):
    """The person's move, wherever it is under review."""

    def __init__(self, game: Game, differences: list[Difference]) -> None:
        self._game = game
        self._moves = {found.person.observation: found.person for found in differences}

    def cell(self, observation: int, width: int) -> Part:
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
    DEFAULT_CSS = """
    Result #upper { height: 11; }
    Result #standing, Result #shown { display: none; width: 2fr; }
    Result #verdicts, Result #reviewed { width: 3fr; }
    Result.-wide #upper { height: 12; }
    Result.-wide #standing, Result.-wide #shown, Result.-showing #shown { display: block; }
    Result.-narrow.-showing #upper { display: none; }
    Result.-narrow.-showing #lower { layout: vertical; }
    Result.-narrow.-showing #reviewed { width: 100%; height: 5; }
    Result.-narrow.-showing #shown { width: 100%; }
    Result.-narrow #rounds { display: none; }
    """
    BINDINGS: ClassVar[Bindings] = [
        key("c", "climb", "Climb", "Play the next one up the ladder."),
        key("r", "then('rematch')", "Rematch", "Play the same opponent again."),
        key("down", "point(1)", "Review", "Move through the differences.", "↑↓"),
        quiet_key("up", "point(-1)"),
        key("s", "show", "Show", "Show or hide the hand or square that is chosen."),
        key("t", "drill", "Drill", "Practise your mistakes."),
        key("o", "then('opponent')", "Opponent", "Choose another opponent or length."),
        key("b", "then('leave')", "Leave", "Leave the match."),
    ]

    def __init__(self, contest: Contest, beaten: set[str], then: Callable[[str], None]) -> None:
        """`then` takes the name of the match screen's action for what comes next."""
        super().__init__()
        self._contest, self._beaten, self._then = contest, beaten, then
        self.review, self.chosen = contest.review(), 0

    def body(self) -> ComposeResult:
        with Horizontal(id="upper"):
            yield Vertical(Pane(self._paint_verdicts, "summary"), id="verdicts")
            yield Vertical(Pane(self._paint_ladder, "ladder"), id="standing")
        with Horizontal(id="lower"):
            with Vertical(id="reviewed"):
                yield Pane(self._paint_review, "review")
                if len(self.review.rounds) > 1:
                    yield Pane(self._paint_rounds, "rounds")
            yield Vertical(Pane(self._paint_chosen, "chosen"), id="shown")

    def heading(self) -> list[str]:
        return ["Result", self._contest.game.name, f"against {self._contest.opponent.name}"]

    @property
    def _climbs_to(self) -> str:
        """The rung above the one that this match has beaten, if any."""
        rung = self._contest.opponent.rung
        if rung in levels.RUNGS[:-1] and not self._contest.why_not_climbed():
            return levels.next_rung([rung])
        return ""

    def why_not(self, action: str) -> str:
        if action == "climb" and not self._climbs_to:
            return "There is a next opponent once you have beaten one on the ladder."
        if action == "drill" and self._contest.on_new_maps:
            return "These maps will not come again, so there is nothing to drill."
        if action == "drill" and not any(person.mistakes for person, _ in self.review.rounds):
            return "You made no mistakes to drill."
        if action in ("point", "show") and not self.review.differences:
            return "There are no differences to review."
        if action == "show" and self.has_class("-wide"):
            return "It is shown already, beside the list."
        return ""

    def on_resize(self) -> None:
        self.call_after_refresh(self.refresh_bindings)

    def action_then(self, action: str) -> None:
        if self.is_active:
            self.dismiss()
            self._then(action)

    def action_climb(self) -> None:
        self.action_then("climb")

    def action_drill(self) -> None:
        self.action_then("drill")

    def action_point(self, by: int) -> None:
        self.action_choose((self.chosen + by) % len(self.review.differences))

    def action_choose(self, index: int) -> None:
        self.chosen = index
        self.redraw("review", "rounds", "chosen")

    def action_show(self) -> None:
        self.toggle_class("-showing")

    def _paint_verdicts(self, sheet: Sheet) -> None:
        review = self.review
        sheet.put(0, 0, "Verdict", "bold primary")
        sheet.line(0, 1, [("On score      ", "muted"), (review.on_score(), "bold accent")])
        sheet.line(0, 2, [("On decisions  ", "muted"), (review.on_decisions(), "bold accent")])
        y = sheet.wrap(0, 3, sheet.width, review.moral())
        y += sheet.height > y + 4
        widths = [-7, 14, 12, 12, 12]
        sheet.row(0, y, ["", "optimal play", "− cost", "+ luck", "= score"], widths, "muted")
        sheet.row(0, y + 1, ["you", *_parts(review.person)], widths)
        its = ["–", "–", "–", "lost"] if review.times_lost else _parts(review.agent)
        sheet.row(0, y + 2, ["agent", *its], widths)
        sheet.put(0, sheet.height - 1, *self._ladder_news())

    def _ladder_news(self) -> Part:
        rung = self._contest.opponent.rung
        if not rung:
            return "", ""
        if why := self._contest.why_not_climbed():
            return why, "muted"
        if self._climbs_to:
            return f"You have beaten {rung}! Press c to take on {self._climbs_to}.", "bold success"
        return "You have matched optimal play, at the top of the ladder!", "bold success"

    def _paint_ladder(self, sheet: Sheet) -> None:
        sheet.put(0, 0, "Your place on the ladder", "bold primary")
        contest, values = self._contest, None
        if contest.opponent.name in levels.RUNGS and not contest.on_new_maps:
            values = rung_values(contest.game)
            sheet.put(13, 1, "exact value", "muted")
        draw_ladder(sheet, 2, self._beaten, values=values)

    def _paint_review(self, sheet: Sheet) -> None:
        differences = self.review.differences
        sheet.put(0, 0, "Where you differed or erred", "bold primary")
        if not differences:
            sheet.put(0, 1, "Nowhere: you made the agent's moves, and they were the best.", "muted")
            return
        count = f"{self.chosen + 1:,} of {len(differences):,}"
        sheet.put(sheet.width - len(count), 0, count, "muted")
        longest = max(map(len, ("not there", *self._contest.game.action_names)))
        move = min(longest + 2, max((sheet.width - _ROOM_FOR_PLACES) // 3, 8))
        widths = [-6, 15 + 3 * move - sheet.width, -move, -move, -move, 9]
        noun = self._contest.game.episode_noun[:4]
        sheet.row(0, 1, [noun, "where", "you", "agent", "best", "your cost"], widths, "muted")
        for y, index in enumerate(window(len(differences), sheet.height - 2, self.chosen), 2):
            ink = "accent" if differences[index].person.wrong else "foreground"
            ink = f"bold {ink} on panel" if index == self.chosen else ink
            *words, cost = self._cells(differences[index])
            apart = [clip(word, -width - 1) for word, width in zip(words, widths, strict=False)]
            sheet.row(0, y, [*apart, cost], widths, ink)
            sheet.targets.append((Box(0, y, sheet.width, 1), f"choose({index})"))

    def _cells(self, found: Difference) -> list[str]:
        game, mine = self.review.rounds[found.round][0].game, found.person
        where = game.describe(mine.observation) + (f" ×{found.times}" if found.times > 1 else "")
        its = game.action_name(found.agent.action) if found.agent else "not there"
        both_best = not mine.cost and found.agent and not found.agent.cost
        best = "either" if both_best else game.action_name(mine.best if mine.cost else mine.action)
        cost = number(mine.cost * found.times)
        return [str(found.round + 1), where, game.action_name(mine.action), its, best, cost]

    @property
    def _round(self) -> int:
        """That of the chosen difference, or else the last."""
        differences = self.review.differences
        return differences[self.chosen].round if differences else len(self.review.rounds) - 1

    def _paint_rounds(self, sheet: Sheet) -> None:
        rounds, noun = self.review.rounds, self._contest.game.episode_noun
        sheet.put(0, 0, f"{noun.capitalize()} by {noun}", "bold primary")
        widths = [-5, 41 - sheet.width, 8, 8, 10, 10]
        sheet.row(0, 1, ["", "", "you", "agent", "your cost", "its cost"], widths, "muted")
        for y, index in enumerate(window(len(rounds), sheet.height - 2, self._round), 2):
            pair = rounds[index]
            cells = [str(index + 1), pair[0].play.story(), *map(_score, pair)]
            cells += [number(played.account().cost) for played in pair]
            sheet.row(0, y, cells, widths, "bold" if index == self._round else "muted")

    def _paint_chosen(self, sheet: Sheet) -> None:
        differences, index = self.review.differences, self._round
        person, agent = self.review.rounds[index]
        game, view = person.game, view_of(person.game)
        verdict = differences[self.chosen].person.verdict(game) if differences else ""
        lines = len(wrapped(verdict, sheet.width))
        x = sheet.put(0, 0, f"{game.episode_noun.capitalize()} {index + 1}", "bold primary")
        sheet.put(x + 1, 0, f"you {_score(person)}, agent {_score(agent)}", "muted")
        picture = Sheet(sheet.width, max(sheet.height - 1 - lines, 1))
        if view.HAS_BOARD and differences:
            style = _DifferenceCells(game, [found for found in differences if found.round == index])
            looking = Looking(differences[self.chosen].person.observation)
            draw_grid(picture, picture.box, game, style, looking._replace(numbered=True))
        else:
            view.draw_round(picture, Scene(person, agent))
        picture.targets.clear()
        sheet.paste(picture, 0, 1)
        sheet.wrap(0, sheet.height - lines, sheet.width, verdict)


def _score(played: Round) -> str:
    return "lost" if played.lost else amount(played.reward, signed=True)


def _parts(account: Account) -> list[str]:
    parts = account.in_hundredths()
    luck, score = hundredths(parts.luck, True), hundredths(parts.score, True)
    return [hundredths(parts.expected, True), hundredths(parts.cost), luck, score]
