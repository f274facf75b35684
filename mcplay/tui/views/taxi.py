"""The view of Taxi."""

from mcplay.games.taxi import ABOARD, STOPS, parts
from mcplay.mdp.episode import Playthrough
from mcplay.mdp.outcomes import END, Event
from mcplay.mdp.panels import PASSENGER
from mcplay.tui.pictures.sheet import Inked
from mcplay.tui.pictures.walkers import Look, Piece
from mcplay.tui.views.board import BoardView
from mcplay.tui.views.plain import MoveKey, Scene
from mcplay.words import number, plural

_SOUTH, _NORTH, _EAST, _WEST, _PICK_UP, _DROP_OFF = range(6)


class TaxiView(BoardView):
    @property
    def move_keys(self) -> list[MoveKey]:
        return [
            MoveKey(_WEST, "left", "←", ""),
            MoveKey(_NORTH, "up", "↑", ""),
            MoveKey(_SOUTH, "down", "↓", ""),
            MoveKey(_EAST, "right", "→", ""),
            MoveKey(_PICK_UP, "p", "p", "Take the passenger aboard."),
            MoveKey(_DROP_OFF, "d", "d", "Let the passenger out."),
        ]

    def move_label(self, action: int, scene: Scene) -> str:
        return super().move_label(action, scene) if action >= _PICK_UP else ""

    def policy_legend(self, has_paths: bool) -> list[Inked]:
        return [("P", "bold"), ("ick up ", "muted"), ("D", "bold"), ("rop ", "muted")]

    def round_legend(self, scene: Scene) -> list[Inked]:
        return [(f"{PASSENGER} passenger  ", "bold"), ("▐ wall  ", ""), ("R G Y B stops", "muted")]

    def walker(self, look: Look, played: Playthrough, unshown: int = 0) -> Piece:
        shown = played.moves[: len(played.moves) - unshown]
        here = shown[-1].following if shown else played.first_observation
        aboard = here != END and parts(here)[1] == ABOARD
        return super().walker(look, played, unshown)._replace(load=PASSENGER if aboard else "")

    def news(self, scene: Scene) -> Inked:
        person = scene.person
        last = person.play.moves[-1] if person.play.moves else None
        if last and Event.ARRIVED in last.event:
            steps = plural(len(person.decisions), "step")
            return f"Delivered in {steps}: {number(person.reward)}.", "success"
        if person.done:
            return super().news(scene)
        if last and last.action >= _PICK_UP and last.following == last.observation:
            return (
                f"You cannot {self.game.action_name(last.action)} here: {number(last.reward)}.",
                "error",
            )
        _, passenger, destination = parts(person.observation)
        stops = list(STOPS)
        if passenger == ABOARD:
            return f"The passenger is aboard. Drop them off at {stops[destination]}.", ""
        return f"Pick up the passenger at {stops[passenger]}.", ""
