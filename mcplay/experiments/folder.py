"""A comparison's folder. Its settings.json spells out every default, so that it can be rerun."""

import importlib.metadata
import itertools
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from mcplay.errors import McplayError, reason
from mcplay.experiments.plan import SEEDS, Plan, command_start, unshared_game
from mcplay.experiments.results import Results, Row
from mcplay.experiments.variants import OwnVariant, Variant, own_learners
from mcplay.files.spreadsheet import csv_bytes
from mcplay.files.writing import check_free, writing
from mcplay.games.catalog import GameLike, can_come_from_a_file, get_game
from mcplay.games.options import read_options
from mcplay.games.recipe import Recipe
from mcplay.learning.settings import EPISODES, OPTIONS, Settings, brought_up_to_date
from mcplay.words import command_line

SETTINGS, PICTURE = "settings.json", "comparison.png"
FILES = ("runs.csv", "summary.csv", SETTINGS, PICTURE)
_LARGEST = 64_000_000  # bytes; room for the most variants that a plan can have


def check(folder: Path, force: bool) -> None:
    for name in FILES:
        check_free(folder / name, force)


def write_numbers(results: Results, folder: Path, force: bool) -> Iterator[Path]:
    """Write all but the picture, and yield each file once it is written."""
    check(folder, force)
    runs, summary, settings, _ = (folder / name for name in FILES)
    about = plan_as_dict(results.plan) | {"complete": results.complete}
    for path, content in (
        (runs, _csv(results.each_run())),
        (summary, _csv(iter(results.summary))),
        (settings, json.dumps(about, indent=2).encode() + b"\n"),
    ):
        with writing(path, force) as file:
            file.write(content)
        yield path


def _csv(rows: Iterator[Row]) -> bytes:
    first = next(rows)
    cells = ([*row.values()] for row in itertools.chain([first], rows))
    return csv_bytes(itertools.chain([[*first]], cells))


def plan_as_dict(plan: Plan) -> dict[str, Any]:
    recipe = plan.game.recipe or Recipe(plan.game.name)
    return {
        "mcplay": importlib.metadata.version("mcplay"),
        "command": plan.command,
        "game": recipe.source,
        "game_options": recipe.pairs,
        "seeds": plan.seeds,
        "episodes": plan.episodes,
        "varied": list(plan.varied),
        "variants": [_written(variant) for variant in plan.variants],
    }


def _written(variant: Variant) -> dict[str, Any]:
    """Of a person's learner only the name, and those options that JSON can hold."""
    if isinstance(variant, Settings):
        return vars(variant)
    plain = {k: v for k, v in variant.chosen.items() if isinstance(v, str | int | float)}
    lacking = sorted(variant.chosen.keys() - plain.keys())
    plain["score_gamma"] = variant.score_gamma
    return {"learner": variant.method, "options": plain, "not_written": lacking}


def read_plan(path: Path, game: "GameLike | None" = None, learner: Any = None) -> Plan:
    """The plan in a file, or in a comparison's folder.

    `game` is needed where the file alone cannot make it, and must be the one that it names.
    The same goes for each `learner`: nothing that the file says is ever run.
    """
    try:
        path = path / SETTINGS if path.is_dir() else path
        with path.open("rb") as file:
            saved = json.loads(file.read(_LARGEST))
        recipe = Recipe(str(saved["game"]), read_options(map(str, saved.get("game_options", ()))))
        methods = [
            Settings(**brought_up_to_date(one)) for one in saved["variants"] if "learner" not in one
        ]
        own = [
            (str(one["learner"]), dict(one["options"]), [*map(str, one["not_written"])])
            for one in saved["variants"]
            if "learner" in one
        ]
        known = {*OPTIONS, *(name for _, kept, lacking in own for name in (*kept, *lacking))}
        varied = tuple(saved["varied"])
        seeds = SEEDS.check("seeds", saved["seeds"])
        episodes = EPISODES.check("episodes", saved["episodes"])
        if not (methods or own) or not set(varied) <= known:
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
    for settings in methods:
        if settings.how.chooses_starts:
            played.require_table(f"The method {settings.method}")
    learners = {one.name: one for one in own_learners(learner)}
    wanted = list(dict.fromkeys(name for name, _, _ in own))
    if set(wanted) != set(learners):
        raise McplayError(
            f"{path} compares {', '.join(wanted)}, and holds no code. Give each with --learner."
            if wanted
            else f"{path} compares no learner of yours, so leave it out."
        )
    for name, _, lacking in own:
        if lacking:
            raise McplayError(
                f"{path} could not hold {name}'s {lacking[0]}, so it cannot be rerun."
            )
    variants = [OwnVariant.tried(played, learners[name], options) for name, options, _ in own]
    words = command_start(played, learners.values())
    command = command_line([*words, "--rerun", str(path)]) if words else None
    return Plan(played, (*variants, *methods), varied, seeds, episodes, command)
