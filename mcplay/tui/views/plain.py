"""The view of a game that has no picture of its own, and what every other view may replace."""

from collections.abc import Collection
from typing import ClassVar, NamedTuple

from mcplay.games.game import Game
from mcplay.games.playthrough import Playthrough
from mcplay.match.round import Round
from mcplay.tui.pictures.panels import draw_panels
from mcplay.tui.pictures.sheet import Box, Part, Sheet
from mcplay.words import number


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


class View:
    BEAT: ClassVar[float] = 0.1  # seconds between two things that are shown one by one
    HAS_STAGE: ClassVar[bool] = False  # whether an episode can be drawn
    FITS_IN_A_LANE: ClassVar[bool] = False  # whether a race has room for each racer's policy
    COUNTS_WINS: ClassVar[bool] = False  # whether a round is won, drawn or lost
    UNVISITED: ClassVar[Part] = ("·", "faint on surface")

    def __init__(self, game: Game) -> None:
        self.game = game

    # A table of the whole game

    def place_cells(self, sheet: Sheet, box: Box) -> dict[int, Box]:
        """Draw what surrounds the cells of the game's panels, and return each observation's."""
        return draw_panels(sheet, box, self.game.panels)

    def policy_cell(self, action: int, mark: str, on_path: bool, width: int) -> Part:
        """`mark` is * for a wrong action, ~ for a near tie, and else a space."""
        return self.game.action_name(action) + mark, "error" if mark == "*" else ""

    def policy_legend(self, path: Collection[int]) -> list[Part]:
        return []

    # One episode

    @property
    def move_keys(self) -> list[MoveKey]:
        actions = range(min(self.game.actions.size, 9))
        return [MoveKey(action, str(action + 1), str(action + 1), "") for action in actions]

    @property
    def again(self) -> str:
        """The label of the key that begins another round."""
        return f"Next {self.game.episode_noun}"

    def left_to_show(self, scene: Scene) -> int:
        """How many things happen after the person's last move."""
        return 0

    def draw_round(self, sheet: Sheet, scene: Scene) -> None:
        if not scene.person.done:
            sheet.centre(sheet.box, [(self.game.describe(scene.person.observation), "bold")])

    def draw_episode(self, sheet: Sheet, played: Playthrough) -> None:
        """An agent's episode so far, with no person there."""

    def news(self, scene: Scene) -> Part:
        """One sentence on how things stand."""
        played = scene.person
        if played.done:
            return f"Over after {played.play.story()}: {number(played.reward)}.", ""
        return "Choose a move.", ""
