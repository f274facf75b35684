"""How each family of games looks in the app. A screen asks `view_of` once, and then the view."""

from mcplay.mdp.game import Game
from mcplay.tui.views.cards import CardsView, Easy21View
from mcplay.tui.views.casino import CasinoView
from mcplay.tui.views.grid import GridView
from mcplay.tui.views.plain import View
from mcplay.tui.views.racetrack import RacetrackView
from mcplay.tui.views.taxi import TaxiView

_VIEWS: dict[str, type[View]] = {
    "cards": CardsView,
    "casino": CasinoView,
    "easy21": Easy21View,
    "grid": GridView,
    "racetrack": RacetrackView,
    "taxi": TaxiView,
}


def view_of(game: Game) -> View:
    return _VIEWS.get(game.family, View)(game)
