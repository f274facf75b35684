"""The game in a save: a built-in one by its recipe, and any other whole, to outlive its code."""

import dataclasses
import hashlib
import json
from functools import partial
from typing import TYPE_CHECKING, Any
from weakref import WeakValueDictionary

import numpy as np

from mcplay.errors import McplayError
from mcplay.files.save_parts import Parts, require, whole
from mcplay.games import sameness
from mcplay.games.catalog import get_game, make_registered
from mcplay.games.game import Game
from mcplay.games.options import read_options
from mcplay.games.recipe import Recipe
from mcplay.games.registry import BUILT_IN
from mcplay.games.saved_forms import saved_form
from mcplay.games.space import MOST_PARTS, Space
from mcplay.games.table import MAX_OUTCOMES, OutcomeTable

if TYPE_CHECKING:
    import gymnasium

_TABLE = {"start": "f", "observed": "i", "pair": "i", "chance": "f", "next": "i", "reward": "f"}
_EVENTS = {"event": "u", "place": "i"}

# A class's saves are mostly of one game. As one object, it is built and solved only once.
_OPEN: WeakValueDictionary[bytes, Game] = WeakValueDictionary()


def write(game: Game) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    """What goes in `about`, and the arrays."""
    recipe = game.recipe and {"source": game.recipe.source, "options": game.recipe.pairs}
    about: dict[str, Any] = {"game": game.name, "recipe": recipe}
    if game.recipe and game.recipe.source in BUILT_IN:
        return about, {}
    about["outside_game"] = {
        "observations": dataclasses.asdict(game.observations),
        "actions": dataclasses.asdict(game.actions),
        "time_limit": game.time_limit,
        "action_names": game.action_names,
        "why_no_table": game.why_no_table,
        "family": game.family,
        "details": saved_form(game.family).details(game),
        "fingerprint": None if game.table else sameness.fingerprint(game),
    }
    if game.table is None or saved_form(game.family).makes_table:
        return about, {}
    arrays = {f"table_{name}": getattr(game.table, name) for name in _TABLE}
    if game.table.event.any() or (game.table.place >= 0).any():
        arrays["table_event"] = game.table.event.astype(np.uint8)
        arrays["table_place"] = game.table.place.astype(np.int32)
    return about, arrays


def read(parts: Parts) -> Game:
    name, recipe = parts.about["game"], _read_recipe(parts.about["recipe"])
    require(isinstance(name, str) and name.isprintable(), "game")
    if recipe and recipe.source in BUILT_IN:
        return get_game(recipe.source, **recipe.options)

    outside, columns = parts.about["outside_game"], _columns(parts)
    digest = hashlib.sha256(json.dumps([name, parts.about["recipe"], outside]).encode())
    for column in columns.values():
        digest.update(hashlib.sha256(column.data).digest())
    game = _OPEN.get(digest.digest()) or _outside_game(name, recipe, outside, columns)
    if game.table:
        _OPEN[digest.digest()] = game
    return game


def _outside_game(
    name: str, recipe: Recipe | None, outside: dict[str, Any], columns: dict[str, np.ndarray]
) -> Game:
    observations, actions = read_space(outside["observations"]), read_space(outside["actions"])
    game = Game(
        name,
        observations,
        actions,
        _table(columns, observations, actions) if columns else None,
        time_limit=None if outside["time_limit"] is None else whole(outside["time_limit"], 1),
        action_names=tuple(map(str, outside["action_names"])),
        why_no_table=str(outside["why_no_table"]),
        recipe=recipe,
    )
    require("".join((*game.action_names, game.why_no_table)).isprintable(), "game")
    require(len(game.action_names) in (0, actions.size) and all(game.action_names), "game")
    form = saved_form(str(outside["family"]))
    if game.table or form.makes_table:
        return form.restore(game, outside["details"])

    fingerprint = None if outside["fingerprint"] is None else whole(outside["fingerprint"], 0)
    stepped = dataclasses.replace(game, make_env=partial(_environment, game))
    sameness.FINGERPRINTS[game] = sameness.FINGERPRINTS[stepped] = fingerprint
    return stepped


def why_changed(before: Game, now: Game) -> str:
    """The refusal to resume on `now` a run of `before`, or nothing if they are the same."""
    if difference := sameness.difference(before, now):
        return f"The game has changed since this run was saved: {difference}. Train a new agent."
    return ""


def _environment(saved: Game) -> "gymnasium.Env":
    recipe = saved.recipe or Recipe(saved.name)
    env = make_registered(recipe.source, **recipe.options)  # which refuses to import anything
    if refusal := why_changed(saved, get_game(recipe.source, **recipe.options)):
        raise McplayError(refusal)
    return env


def _read_recipe(written: dict[str, Any] | None) -> Recipe | None:
    if written is None:
        return None
    require(isinstance(written["source"], str), "recipe")
    return Recipe(written["source"], read_options(written["options"]))


def _columns(parts: Parts) -> dict[str, np.ndarray]:
    if "table_start" not in parts:
        return {}
    kinds = _TABLE | _EVENTS if "table_event" in parts else _TABLE
    columns = {
        name: parts.array(f"table_{name}", kind, None, 8 * 2 * MAX_OUTCOMES)
        for name, kind in kinds.items()
    }
    if "event" in columns:
        columns["event"] = columns["event"].astype(np.uint8)
    return columns


def _table(columns: dict[str, np.ndarray], observations: Space, actions: Space) -> OutcomeTable:
    table = OutcomeTable(actions.size, **columns)
    require(np.all((table.observed >= 0) & (table.observed < observations.size)), "table")
    require(np.all((table.place >= -1) & (table.place < observations.size)), "table")
    return table


def read_space(saved: dict[str, Any]) -> Space:
    space = Space(**{name: _tuples(value) for name, value in saved.items()})
    for count, start in zip(space.shape, space.starts, strict=True):
        whole(count, 1)
        whole(start, -(2**62))
    require(0 < len(space.shape) <= MOST_PARTS and space.size < 2**62, "game")
    for index in (0, space.size - 1):  # whatever else describes it must agree with its shape
        require(space.index(space.value(index)) == index, "game")
    return space


def _tuples(value: Any) -> Any:
    return tuple(map(_tuples, value)) if isinstance(value, list) else value
