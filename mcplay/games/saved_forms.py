"""Each family's saved form. A save can choose only among these, so it brings no code of its own."""

from mcplay.games import taxi
from mcplay.games.grid import saved_form as grid
from mcplay.games.racetrack import saved_form as racetrack
from mcplay.games.saved_form import PLAIN, SavedForm

SAVED_FORMS: dict[str, SavedForm] = {
    "grid": grid.FORM,
    "racetrack": racetrack.FORM,
    "taxi": taxi.FORM,
}


def saved_form(family: str) -> SavedForm:
    """A game of a family with no form of its own comes back plain: the same table, no picture."""
    return SAVED_FORMS.get(family, PLAIN)
