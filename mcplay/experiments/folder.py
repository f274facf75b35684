"""A comparison's folder. Its settings.json spells out every default, so that it can be rerun."""

import importlib.metadata
import itertools
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

from msgspec import Meta, Struct

from mcplay.catalog import GameLike, can_come_from_a_file, get_game
from mcplay.errors import McplayError, reason, unknown
from mcplay.experiments.plan import MAX_RUNS, Plan, command_start, unshared_game
from mcplay.experiments.results import DataRow, Results
from mcplay.experiments.variants import OwnVariant, Variant, own_learners
from mcplay.learning.settings import EPISODES, OPTIONS, Settings, brought_up_to_date, checked
from mcplay.mdp.recipe import Recipe, read_options
from mcplay.own_code.named import label_of, plain_learners
from mcplay.paths import text_in
from mcplay.schemas import convert, placed
from mcplay.storage.export import csv_bytes
from mcplay.storage.writing import check_free, writing
from mcplay.words import command_line

SETTINGS, FIGURE = "settings.json", "comparison.png"
FILES = ("runs.csv", "summary.csv", SETTINGS, FIGURE)
_LARGEST = 64_000_000  # bytes; room for the most variants that a plan can have


_Name = Annotated[str, Meta(max_length=200)]
_Values = dict[_Name, bool | int | float | Annotated[str, Meta(max_length=10_000)]]


class _Learner(Struct):
    """A variant that is a person's learner. A method's variant is a table of its settings."""

    learner: _Name
    options: _Values
    not_written: list[_Name]


class _SettingsFile(Struct):
    """What a rerun takes from settings.json. The other keys are for people."""

    game: str
    seeds: Annotated[int, Meta(ge=1, le=MAX_RUNS)]
    episodes: Annotated[int, Meta(ge=1, le=int(EPISODES.high))]
    varied: list[_Name]
    variants: Annotated[list[dict[str, Any]], Meta(min_length=1, max_length=MAX_RUNS)]
    game_options: list[str] = []


def check(folder: Path, force: bool) -> None:
    for name in FILES:
        check_free(folder / name, force)


def write_numbers(results: Results, folder: Path, force: bool) -> Iterator[Path]:
    """Write all but the figure, and yield each file once it is written."""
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


def _csv(rows: Iterator[DataRow]) -> bytes:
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
    return {"learner": variant.method, "options": plain, "not_written": lacking}


def read_plan(path: Path, game: "GameLike | None" = None, learner: Any = None) -> Plan:
    """The plan in a file, or in a comparison's folder.

    `game` is needed where the file alone cannot make it, and must be the one that it names.
    The same goes for each `learner`: nothing that the file says is ever run.
    """
    try:
        path = path / SETTINGS if path.is_dir() else path
        saved = convert(_json_in(path), _SettingsFile)
        recipe = Recipe(saved.game, read_options(saved.game_options))
        methods, own = _variants_in(saved)
    except (OSError, McplayError) as error:
        raise McplayError(f"Cannot read {path}: {reason(error)}.") from None

    if game is None and not can_come_from_a_file(recipe):
        raise McplayError(f"{path} cannot make the game {recipe.name}. Give the game as well.")
    played = unshared_game(get_game(recipe.source, **recipe.options) if game is None else game)
    if game is not None and played.name != recipe.name:
        raise McplayError(f"{path} is a comparison on {recipe.name}, not on {played.name}.")
    for settings in methods:
        if settings.how.chooses_starts:
            played.require_table(f"The method {settings.method}")
    wanted = list(dict.fromkeys(one.learner for one in own))
    learners = {one.name: one for one in own_learners(learner)}
    # The textbook's learners are mcplay's own code, so a file may choose among those.
    plain = [name for name in plain_learners() if label_of(name) in wanted - learners.keys()]
    learners |= {one.name: one for one in own_learners(plain)}
    if set(wanted) != set(learners):
        raise McplayError(
            f"{path} compares {', '.join(wanted)}, and holds no code. Give each with --learner."
            if wanted
            else f"{path} compares no learner of yours, so leave it out."
        )
    for one in own:
        if one.not_written:
            lacking = f"{one.learner}'s {one.not_written[0]}"
            raise McplayError(f"{path} could not hold {lacking}, so it cannot be rerun.")
    unless_said = {"score_gamma": 1}  # as in `Settings`: a file without it was scored so
    theirs = [
        OwnVariant.tried(played, learners[one.learner], unless_said | one.options) for one in own
    ]
    words = command_start(played, learners.values())
    command = command_line([*words, "--rerun", str(path)]) if words else None
    variants: tuple[Variant, ...] = (*theirs, *methods)
    return Plan(played, variants, tuple(saved.varied), saved.seeds, saved.episodes, command)


def _json_in(path: Path) -> Any:
    text = text_in(path, _LARGEST, "comparison's settings")
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise McplayError(f"It is not JSON. {reason(error)}.") from None
    except ValueError:  # Python reads no integer of over 4,300 digits
        raise McplayError("It has a number of thousands of digits.") from None
    except RecursionError:
        raise McplayError("It is nested too deeply.") from None


def _variants_in(saved: _SettingsFile) -> tuple[list[Settings], list[_Learner]]:
    methods, own, known = [], [], set(OPTIONS)
    for number, variant in enumerate(saved.variants, 1):
        place = f"variants {number}"
        if "learner" in variant:
            own.append(convert(variant, _Learner, place))
            known.update(own[-1].options, own[-1].not_written)
            continue
        values = convert(variant, _Values, place)
        try:
            clean = {name: checked(name, value) for name, value in values.items()}
            methods.append(Settings(**brought_up_to_date(clean)))
        except McplayError as error:
            raise placed(place, error) from None
    for name in saved.varied:
        if name not in known:
            raise placed("varied", unknown("setting", name, sorted(known)))
    return methods, own
