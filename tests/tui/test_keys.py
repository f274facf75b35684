"""One key has one meaning, and Esc goes back one step."""

import importlib
import pkgutil
from collections import defaultdict

import pytest
from textual.binding import Binding
from textual.dom import DOMNode

import mcplay.tui
from mcplay.catalog import get_game
from mcplay.games.registry import LISTED
from mcplay.tui import keys
from mcplay.tui.play.blind import Blind
from mcplay.tui.play.match import Match
from mcplay.tui.play.play import Play
from mcplay.tui.surface import Surface, name_of
from mcplay.tui.views import view_of
from tests.tui.test_mouse import SCREENS, reach

MEANINGS = {name: key.label for key in keys.ALL for name in key.keys.split(",")}


def classes():
    """Every screen, dialog and widget of the app, and the app itself."""
    for found in pkgutil.walk_packages(mcplay.tui.__path__, "mcplay.tui."):
        for value in vars(importlib.import_module(found.name)).values():
            is_node = isinstance(value, type) and DOMNode in value.__mro__
            if is_node and value.__module__ == found.name:
                yield value


def declared(kind):
    """Its bindings and those that it inherits, apart from Textual's own."""
    ours = (one for one in kind.__mro__ if one.__module__.startswith("mcplay"))
    return list(Binding.make_bindings(b for one in ours for b in vars(one).get("BINDINGS", ())))


def strays(bindings):
    """With shift, a key may do more of what it means, as an arrow draws while it moves."""
    return [
        (one.key, one.action)
        for one in bindings
        if (one.id or "?")
        not in (MEANINGS.get(one.key), MEANINGS.get(one.key.removeprefix("shift+")))
    ]


def test_no_key_is_declared_twice():
    assert len(MEANINGS) == sum(len(key.keys.split(",")) for key in keys.ALL)


def test_every_class_binds_declared_keys_and_each_to_one_action():
    kinds = list(classes())
    assert {"Home", "Watch", "Form", "Menu", "McplayApp"} <= {kind.__name__ for kind in kinds}
    assert not {kind.__name__: found for kind in kinds if (found := strays(declared(kind)))}
    for kind in kinds:
        actions = defaultdict(set)
        for binding in Binding.make_bindings(vars(kind).get("BINDINGS", ())):
            actions[binding.key].add(name_of(binding))
        assert not {key: both for key, both in actions.items() if len(both) > 1}, kind
        if issubclass(kind, Surface):
            escapes = {binding.action for binding in declared(kind) if binding.key == "escape"}
            assert escapes <= {"back", "close"}, kind


@pytest.mark.parametrize("name", [one.source for one in LISTED if one.playable])
def test_a_games_moves_hide_no_key_of_the_screens_that_play_it(name):
    moves = [key for move in view_of(get_game(name)).move_keys for key in move.keys.split(",")]
    assert len(set(moves)) == len(moves)
    for kind in (Play, Match, Blind) if name == "cliff" else (Play, Match):
        assert not {binding.key for binding in declared(kind)} & set(moves), kind


@pytest.mark.parametrize("screen", [name for name in SCREENS if name != "Home"])
async def test_an_open_screen_has_declared_keys_and_esc_goes_back_one_step(app, screen):
    async with reach(app, screen) as seat:
        added = [one for one in seat.screen._own_keys.values() if name_of(one) != "move"]
        assert not strays(added)
        stack = list(seat.app.screen_stack)
        await seat.press("escape")
        await seat.until(lambda: seat.app.screen_stack != stack)
        if seat.app.screen_stack[:-1] == stack:  # something would be lost, so it asks first
            await seat.on("Question")
            await seat.press("y")
        await seat.until(lambda: stack[-1] not in seat.app.screen_stack)
        await seat.settled()
        if screen == "RulesForm":  # it took the place of the dialog that led to it
            await seat.on("RulesDialog")
            await seat.press("escape")
        assert seat.app.screen_stack == stack[:-1]
