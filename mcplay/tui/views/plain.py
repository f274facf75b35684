"""The view of a game with no picture of its own: labelled panels, and moves in words.

Every other view replaces parts of it.
"""

from collections.abc import Sequence
from typing import ClassVar, NamedTuple

import numpy as np

from mcplay.match.round import Round
from mcplay.mdp.episode import Playthrough
from mcplay.mdp.game import Game
from mcplay.mdp.panels import Panel, Slices
from mcplay.reports.grid import Mark
from mcplay.tui.pictures.sheet import Box, Inked, Sheet, window
from mcplay.words import number

UNSEEN: Inked = ("· ", "faint on surface")
CURSOR = "bold background on foreground"
MARK_INKS = {Mark.WRONG: "error", Mark.EXPLORING: "success"}
ROWS_ABOVE_A_CHART = 11  # in the smallest terminal
_WIDEST_CELL = 7
_ACTION_PAPERS = ("cool", "warm", "surface/success/0.35", "surface/secondary/0.4", "faint", "panel")


class CellStyle:
    """One way of looking at a table: what each observation's cell shows."""

    paths: Sequence[Sequence[int]] = ()  # of squares, to be drawn on a board
    least_width = 2  # of a cell that shows all there is to show

    def cell(self, observation: int, width: int) -> Inked:
        raise NotImplementedError

    def action_values(self, observation: int) -> Sequence[str]:
        """For a cell that has room to show each action's value too."""
        return ()

    def figure(self, observation: int) -> str:
        """A number to go under the cell's sign or beside it, if there is room."""
        return ""

    def legend(self, width: int) -> list[Inked]:
        """For cells of that width."""
        return []


class Looking(NamedTuple):
    """Where a person is looking in a table, and what else there is to see on it."""

    cursor: int | None = None
    slice: int | None = None  # None leaves the choice to the view
    walker: Playthrough | None = None  # the agent, following its policy
    visits: np.ndarray | None = None  # (observations,)
    numbered: bool = True  # whether a board has the numbers of its rows and columns


class MoveKey(NamedTuple):
    """How a person takes an action."""

    action: int
    keys: str  # as Textual names them, with commas between
    shown_as: str
    tip: str


class Scene(NamedTuple):
    """A round as the person may see it."""

    person: Round
    agent: Round | None = None
    unshown: int = 0  # the last cards or steps, which are played already but have not appeared yet
    heading: Inked | None = None  # in place of the view's news, as a drill judges and does not pay


class View:
    BEAT: ClassVar[float] = 0.1  # seconds between two things that are shown one by one
    HAS_STAGE: ClassVar[bool] = False  # whether an episode can be drawn
    HAS_BOARD: ClassVar[bool] = False  # on which the agent can be seen to move
    COUNTS_WINS: ClassVar[bool] = False  # whether a round is won, drawn or lost
    SHOWS_NEWS: ClassVar[bool] = False  # whether `draw_round` includes `news`
    HAS_CHART: ClassVar[bool] = False  # whether the game has a strategy chart
    BANKROLL: ClassVar[int] = 0  # the bets that a person sits down with, if they play for a stake

    def __init__(self, game: Game) -> None:
        self.game = game

    # A table of the whole game

    @property
    def is_tall(self) -> bool:
        """Whether the table is better beside a chart than above one."""
        return False

    def rows_wanted(self, width: int, share: int) -> int:
        """How many rows the table can put to use: about its `share`, or more if it must."""
        panels, most = self.game.panels, max(share, ROWS_ABOVE_A_CHART)
        if not panels:
            return min(len(self.game.live) + 1, most) if self.game.table else most
        shown, is_board = self.panels_shown(Looking()), bool(panels[0].tiles)
        rows, columns = max(len(p.rows) for p in shown), sum(len(p.columns) for p in shown)
        labels = (not is_board) + bool(panels[0].wind) + isinstance(panels, Slices)
        cell_width = (width - (0 if is_board else 6 * len(shown))) // columns
        height = max((share - labels) // rows, min((most - labels) // rows, 2))
        height = max(min(height, cell_width // 2, 6 if is_board else 3), 1)
        return min(rows * height + labels + is_board, most)  # a board has numbers if they fit

    def slice_shown(self, looking: Looking) -> int | None:
        """Which of the game's slices is in view, if it has any."""
        panels, table = self.game.panels, self.game.table
        if not isinstance(panels, Slices):
            return None
        if looking.cursor is not None:
            return int(panels.locate(looking.cursor)[0])
        if looking.slice is not None:
            return looking.slice
        if looking.walker:
            return int(panels.locate(looking.walker.last_observation)[0])
        return int(panels.locate(table.observed[table.start.argmax()])[0]) if table else 0

    def slice_title(self, looking: Looking) -> str:
        return self.panels_shown(looking)[0].title

    def panels_shown(self, looking: Looking) -> Sequence[Panel]:
        shown = self.slice_shown(looking)
        return self.game.panels if shown is None else [self.game.panels[shown]]

    def draw_cells(self, sheet: Sheet, box: Box, style: CellStyle, looking: Looking) -> int:
        """Draw a game that has panels, and return how wide its cells came out."""
        panels = self.panels_shown(looking)
        places = draw_panels(sheet, box, panels, looking.cursor, style.least_width)
        return self.fill_cells(sheet, places, style, looking.cursor)

    def fill_cells(
        self, sheet: Sheet, places: dict[int, Box], style: CellStyle, cursor: int | None
    ) -> int:
        live = np.isin(list(places), self.game.live).tolist()
        for (observation, place), is_live in zip(places.items(), live, strict=True):
            if is_live:
                text, ink = style.cell(observation, place.width)
                ink = CURSOR if observation == cursor else ink
                sheet.fill(place, ink)
                write_cell(sheet, place, text, ink, style.figure(observation))
                sheet.targets.append((place, f"select({observation})"))
        return place.width

    def policy_cell(self, action: int, mark: Mark, on_path: bool) -> Inked:
        if not self.game.panels:
            return f"{self.game.action_name(action)}{mark:1}", MARK_INKS.get(mark, "")
        paper = "bold error on chasm" if mark == Mark.WRONG else paper_of(action)
        return f"{self.game.symbol(action)}{mark:1}", paper

    def policy_legend(self, has_paths: bool) -> list[Inked]:
        """Each action's letter in its colour, as part of its name."""
        game, legend = self.game, []
        for action, name in enumerate(game.action_names if game.panels else ()):
            letter = game.symbol(action)
            rest = name[1:] if name.upper().startswith(letter) else f" {name}"
            legend += [(letter, paper_of(action)), (f"{rest} ", "")]
        return legend if len(game.action_names) <= len(_ACTION_PAPERS) else []

    def policy_in_words(self, name: str) -> str:
        known = {"optimal": "optimal play", "random": "random play"}
        return known.get(name, f"the policy {name}")

    # One episode

    @property
    def move_keys(self) -> list[MoveKey]:
        actions = range(self.game.actions.size)
        return [MoveKey(action, str(action + 1), str(action + 1), "") for action in actions]

    def move_label(self, action: int, scene: Scene) -> str:
        return self.game.action_name(action).capitalize()

    def hint(self, played: Round) -> str:
        """The best move and why. Following it earns no credit."""
        return played.hint()

    def refusal(self, action: int, scene: Scene) -> str:
        """What to say to a move that is not legal."""
        return f"You cannot {self.game.action_name(action)} now."

    @property
    def again(self) -> str:
        """The label of the key that begins another round."""
        return f"Next {self.game.episode_noun}"

    def left_to_show(self, scene: Scene) -> int:
        """How many things happen after the person's last move."""
        return 0

    def draw_round(self, sheet: Sheet, scene: Scene) -> None:
        """With no picture, the latest moves in words."""
        game, played = self.game, scene.person
        lines = [
            f"In {game.describe(move.observation)} you chose {game.action_name(move.action)}, "
            f"and earned {number(move.reward)}."
            for move in played.play.moves[-max(sheet.height - 3, 1) :]
        ]
        for y, line in enumerate(lines, 1):
            sheet.put(1, y, line, "muted")
        if not played.done:
            sheet.put(1, len(lines) + 1, f"You are in {game.describe(played.observation)}.", "bold")

    def draw_episode(self, sheet: Sheet, played: Playthrough) -> None:
        """An agent's episode so far, with no person there."""

    def news(self, scene: Scene) -> Inked:
        """One sentence on how things stand."""
        played = scene.person
        if played.out_of_time:
            return f"Out of time after {played.play.story()}: {number(played.reward)}.", "error"
        if played.done:
            return f"Over after {played.play.story()}: {number(played.reward)}.", ""
        return "Choose a move.", ""


def write_cell(sheet: Sheet, box: Box, text: str, ink: str, figure: str) -> None:
    """A figure is left out unless a space would stand between it and the next cell's."""
    ink = ink.partition("on ")[0]
    if figure and box.height > 1 and len(figure) < box.width:
        sheet.centre(box._replace(y=box.y + 1), [(figure, quiet(ink))])
    elif figure and len(text) + len(figure) + 1 < box.width:
        text = f"{text} {figure}".ljust(box.width - 1)
    sheet.centre(box, [(text[: box.width], ink)])


def quiet(ink: str) -> str:
    """For figures beside a sign in that ink. The cursor's and the path's suit their paper."""
    return "background" if "background" in ink else "foreground" if "bold" in ink else "muted"


def paper_of(action: int) -> str:
    return f"on {_ACTION_PAPERS[action % len(_ACTION_PAPERS)]}"


# Tables with labelled rows and columns, side by side


def draw_panels(
    sheet: Sheet, box: Box, panels: Sequence[Panel], focus: int | None, least_width: int = 2
) -> dict[int, Box]:
    """Draw their labels, and return the place of each observation's cell.

    A panel that is too large is shown around the observation `focus`. So are panels whose
    cells would be narrower than `least_width`.
    """
    rows, columns = max(len(p.rows) for p in panels), max(len(p.columns) for p in panels)

    def cell_width(least: int) -> int:
        room = box.width - sum(_margin(panel) + 1 for panel in panels)
        return min(max(room // (len(panels) * columns), least), _WIDEST_CELL)

    width = cell_width(2)
    if focus is not None and width < least_width:
        panels = [panel for panel in panels if focus in panel.cells]
        width = cell_width(least_width)
    share, spare = divmod(box.width - sum(map(_margin, panels)), len(panels))  # for their cells
    height = max(min((box.height - 1) // rows, width // 2), 1)
    places, edge = {}, box.x
    for index, panel in enumerate(panels):
        margin = _margin(panel)
        found = np.argwhere(panel.cells == focus).tolist() or [[0, 0]]
        down = window(len(panel.rows), (box.height - 1) // height, found[0][0])
        across = window(len(panel.columns), share // width, found[0][1])
        left = edge + margin + (share - len(across) * width) // 2
        edge += margin + share + (index < spare)
        top = box.y + 1 + max(box.height - 1 - rows * height, 0) // 2
        sheet.put(left - margin, top - 1, _corner(panel), "bold")
        _draw_column_labels(sheet, Box(left, top - 1, width, 1), [panel.columns[c] for c in across])
        for y, row in enumerate(down):
            label = Box(left - margin, top + y * height, margin - 1, height)
            sheet.centre(label, [(panel.rows[row].rjust(label.width), "muted")])
            for x, column in enumerate(across):
                place = Box(left + x * width, top + y * height, width, height)
                places[int(panel.cells[row, column])] = place
        if len(panel.rows) < rows:
            key = f"{panel.down} ↓, {panel.across} →"
            sheet.put(left - 3, top + (rows - 1) * height, key, "muted")
    return places


def _margin(panel: Panel) -> int:
    return max(len(label) for label in (*panel.rows, _corner(panel))) + 1


def _corner(panel: Panel) -> str:
    """A panel among several is named by its title's first word, and a lone one by its axes."""
    word = panel.title.partition(",")[0]
    return word if word.isalpha() else f"{panel.down}↓ {panel.across}→"


def _draw_column_labels(sheet: Sheet, first: Box, labels: Sequence[str]) -> None:
    """As many as can stand apart. One may move to the right within its column, as A does by 10."""
    free = first.x
    for column, label in enumerate(labels):
        left = first.x + column * first.width
        x = max(left + (first.width - max(len(label), 2) + 1) // 2, left, free)
        if x + len(label) <= left + max(first.width, len(label)):
            free = sheet.put(x, first.y, label, "muted") + 1
