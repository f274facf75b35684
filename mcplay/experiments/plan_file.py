"""settings.json: a plan with every default spelled out, so that it can be run again."""

import importlib.metadata
import json
from pathlib import Path
from typing import Any

from mcplay.errors import McplayError, reason
from mcplay.experiments.plan import SEEDS, Plan, unshared_game
from mcplay.games.catalog import GameLike, can_come_from_a_file, get_game
from mcplay.games.options import read_options
from mcplay.games.recipe import Recipe
from mcplay.learning.settings import EPISODES, OPTIONS, Settings
from mcplay.words import command_line

NAME = "settings.json"
_LARGEST = 64_000_000  # bytes; room for the most variants that a plan can have


def as_dict(plan: Plan) -> dict[str, Any]:
    recipe = plan.game.recipe or Recipe(plan.game.name)
    return {
        "mcplay": importlib.metadata.version("mcplay"),
        "command": plan.command,
        "game": recipe.source,
        "game_options": recipe.pairs,
        "seeds": plan.seeds,
        "episodes": plan.episodes,
        "varied": list(plan.varied),
        "variants": [vars(variant) for variant in plan.variants],
    }


def read(path: Path, game: "GameLike | None" = None) -> Plan:
    """The plan in a file, or in a comparison's folder.

    `game` is needed where the file alone cannot make it, and must be the one that it names.
    """
    try:
        path = path / NAME if path.is_dir() else path
        with path.open("rb") as file:
            saved = json.loads(file.read(_LARGEST))
        recipe = Recipe(str(saved["game"]), read_options(map(str, saved.get("game_options", ()))))
        variants = tuple(Settings(**variant) for variant in saved["variants"])
        varied = tuple(saved["varied"])
        seeds = SEEDS.check("seeds", saved["seeds"])
        episodes = EPISODES.check("episodes", saved["episodes"])
        if not variants or not set(varied) <= set(OPTIONS):
            raise ValueError
    except (OSError, McplayError) as error:
        raise McplayError(f"Cannot read {path}: {reason(error)}.") from None
    except json.JSONDecodeError as error:
        raise McplayError(f"Cannot read {path}: it is not JSON. {reason(error)}.") from None
    except (ValueError, TypeError, KeyError, RecursionError):
        raise McplayError(f"Cannot read {path}: it is not a comparison's settings.") from None

    if game is None and not can_come_from_a_file(recipe):
        raise McplayError(f"{path} cannot make the game {recipe.name}. Give the game as well.")
    played = unshared_game(get_game(recipe.source, **recipe.options) if game is None else game)
    if game is not None and played.name != recipe.name:
        raise McplayError(f"{path} is a comparison on {recipe.name}, not on {played.name}.")
    for variant in variants:
        if variant.how.chooses_starts:
            played.require_table(f"The method {variant.method}")
    if played.recipe is None:  # no command can name an object
        return Plan(played, variants, varied, seeds, episodes)
    command = command_line(["mcplay", "compare", *played.recipe.arguments, "--rerun", str(path)])
    return Plan(played, variants, varied, seeds, episodes, command)
