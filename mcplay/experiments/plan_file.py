"""settings.json: a plan with every default spelled out, so that it can be run again."""

import importlib.metadata
import json
from pathlib import Path
from typing import Any

from mcplay.errors import McplayError, reason
from mcplay.experiments.plan import SEEDS, Plan, is_object, unshared_game
from mcplay.games.catalog import GameLike
from mcplay.learning.settings import EPISODES, OPTIONS, Settings
from mcplay.words import command_line

NAME = "settings.json"
_LARGEST = 64_000_000  # bytes; room for the most variants that a plan can have


def as_dict(plan: Plan) -> dict[str, Any]:
    return {
        "mcplay": importlib.metadata.version("mcplay"),
        "command": plan.command,
        "game": plan.game.name,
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
        name = str(saved["game"])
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

    if game is None and (is_object(name) or ":" in name):  # `module:Id` would import the module
        raise McplayError(f"{path} cannot make the game {name}. Give the game as well.")
    played = unshared_game(name if game is None else game)
    if game is not None and played.name != name:
        raise McplayError(f"{path} is a comparison on {name}, not on {played.name}.")
    for variant in variants:
        if variant.how.chooses_starts:
            played.require_table(f"The method {variant.method}")
    command = command_line(["mcplay", "compare", played.name, "--rerun", str(path)])
    return Plan(played, variants, varied, seeds, episodes, None if is_object(name) else command)
