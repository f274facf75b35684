"""What a comparison will run, checked in full before any of it starts."""

import copy
import dataclasses
import itertools
import math
import re
from collections.abc import Collection, Hashable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

from mcplay.catalog import GameLike, get_game
from mcplay.errors import McplayError, reason
from mcplay.experiments.variants import (
    OwnLearner,
    OwnVariant,
    Variant,
    as_list,
    check_used,
    differences,
    in_words,
    new_run,
    own_learners,
    settings_of,
)
from mcplay.learning.defaults import OF_A_FALLING_EPSILON, score_gamma_of, settings_for
from mcplay.learning.methods import METHODS, OF_CHAPTER_5, Method
from mcplay.learning.settings import EPISODES, OPTIONS, Settings
from mcplay.mdp.game import Game
from mcplay.mdp.recipe import read_options
from mcplay.options import Option
from mcplay.own_code.named import checked_option, split_methods
from mcplay.runs.history import thinned_checkpoints
from mcplay.words import as_typed, command_line, plural

MAX_RUNS = 100_000
SEEDS = Option("Seeds", "How many seeds each variant gets.", int, 1, MAX_RUNS)
USUAL_SEEDS = 20
_LEAST_POINTS = 30  # of a curve
_RESULTS = {
    "variant",
    "seeds",
    "episodes",
    "value",
    "regret",
    "reward",
    "optimal",
    "cut",
    "discounted",
    "undiscounted",
    "rms_error",
}


@dataclass(frozen=True)
class Plan:
    """Each variant is run with `seeds` seeds, which count up from its own."""

    game: Game
    variants: tuple[Variant, ...]
    varied: tuple[str, ...]  # the settings that tell variants of one method apart
    seeds: int
    episodes: int
    command: str | None = None

    def __post_init__(self) -> None:
        _check_size(self.size)
        if max(variant.seed for variant in self.variants) + self.seeds - 1 > OPTIONS["seed"].high:
            raise McplayError(f"The last seed would be above {OPTIONS['seed'].high:,}.")

    @property
    def size(self) -> int:
        return len(self.variants) * self.seeds

    @property
    def title(self) -> str:
        return f"{self.game.name}, {plural(self.size, 'run')}"

    @property
    def has_learners(self) -> bool:
        """Whether a person's own code is among the variants."""
        return any(isinstance(variant, OwnVariant) for variant in self.variants)

    @cached_property
    def checkpoints(self) -> list[int]:
        """The episodes after which each run is measured."""
        return thinned_checkpoints(self.episodes, _LEAST_POINTS)

    @cached_property
    def score_gamma(self) -> float | None:
        """The discount of every value and regret. None if each variant has its own."""
        gamma, *others = {variant.score_gamma for variant in self.variants}
        return None if others else gamma

    def runs(self) -> list[Variant]:
        """Seed by seed, so that a comparison that is stopped early has as much of each variant."""
        return [
            dataclasses.replace(variant, seed=variant.seed + offset)
            for offset in range(self.seeds)
            for variant in self.variants
        ]

    @cached_property
    def differing(self) -> list[dict[str, Any]]:
        """For each variant, the settings that are varied or that differ by default."""
        found = differences([settings_of(variant) for variant in self.variants])
        return [self._varied(one) | own for one, own in zip(self.variants, found, strict=True)]

    @cached_property
    def differing_names(self) -> list[str]:
        return list(dict.fromkeys(name for own in self.differing for name in own))

    def columns(self, place: int) -> dict[str, Any]:
        """What names that variant in a table. A setting that it lacks is None."""
        variant, settings = self.variants[place], self.differing[place]
        columns: dict[str, Any] = {"variant": self.label(variant), "method": variant.method}
        for name in self.differing_names:
            taken = name in _RESULTS or name == "method"  # a learner's option can have any name
            columns[f"option_{name}" if taken else name] = settings.get(name)
        return columns | ({} if self.score_gamma == 1 else {"score_gamma": variant.score_gamma})

    def label(self, variant: Variant) -> str:
        """Its name and its varied settings, which tell it from every other variant."""
        varied = self._varied(variant)
        if isinstance(variant, Settings) and variant.stretch:
            varied.pop("stretch", None)  # its name says so
        return " ".join([variant.label, *(f"{k}={as_typed(v)}" for k, v in varied.items())])

    def legend(self, place: int) -> str:
        """That variant's name, with every setting in which it differs."""
        name, settings = self.variants[place].label, in_words(self.differing[place])
        return f"{name} ({settings})" if settings else name

    def _varied(self, variant: Variant) -> dict[str, Any]:
        settings = settings_of(variant)
        return {name: settings[name] for name in self.varied if name in settings}


def tenfolds(episodes: int) -> set[int]:
    """100, 1,000, … and the end."""
    return {10**power for power in range(2, len(str(episodes)))} | {episodes}


def make_plan(
    game: GameLike,
    methods: str | Iterable[str] | None = None,
    seeds: int | None = None,
    episodes: int | float | None = None,
    vary: Mapping[str, Any] | None = None,
    learner: Any = None,
    **settings: Any,
) -> Plan:
    """Each method and learner with each combination of the varied values that it has a use for.

    A setting is varied if it is in `vary`, or is given several values.
    """
    played = unshared_game(game)
    if "method" in settings:
        raise McplayError("A comparison takes methods, not method.")
    names: list[str] = []
    plain: list[str] = []
    if methods is not None and not (learner and methods in ("", [], ())):
        names, plain = split_methods(_distinct("method", methods))
    learners = own_learners([*as_list(learner), *plain])
    taken = {name for one in learners for name in one.takes}
    fixed, grid = _sorted_out(settings, {} if vary is None else vary, taken)
    if methods is None:
        able = [m.name for m in OF_CHAPTER_5 if played.table or not m.chooses_starts]
        names = [] if learners and grid else able[:1] if learners or grid else able
    check_used((*fixed, *grid), names, [one.name for one in learners], taken)
    count = SEEDS.check("seeds", USUAL_SEEDS if seeds is None else seeds)

    entrants: list[OwnLearner | Method] = [*learners, *(METHODS[name] for name in names)]
    grids = {entrant: _applying(grid, entrant) for entrant in entrants}
    _check_size(count * sum(math.prod(map(len, own.values())) for own in grids.values()))

    def variant(entrant: OwnLearner | Method, varied: dict[str, Any]) -> Variant:
        chosen = _applying(fixed, entrant) | varied
        if isinstance(entrant, OwnLearner):
            goal = {"score_gamma": score_gamma_of(fixed | varied)}  # even if it takes no γ itself
            return OwnVariant.tried(played, entrant, chosen | goal)
        if varied.get("epsilon_half_life") == 0:
            for name in fixed.keys() & OF_A_FALLING_EPSILON:
                del chosen[name]  # it is meant for the variants that decay
        return settings_for(played, method=entrant.name, **chosen)

    variants = tuple(
        variant(entrant, dict(zip(own, values, strict=True)))
        for entrant, own in grids.items()
        for values in itertools.product(*own.values())
    )
    usual = new_run(played, variants[0]).usual_episodes
    length = EPISODES.check("episodes", usual if episodes is None else episodes)
    command = _command(played, learners, names, count, length, grid, fixed)
    return Plan(played, variants, tuple(grid), count, length, command)


def command_start(game: Game, learners: Iterable[OwnLearner]) -> list[str] | None:
    """None if the game or a learner is an object, which no command can name."""
    typed = [learner.typed for learner in learners]
    if game.recipe is None or None in typed:
        return None
    flags = [word for given in typed for word in ("--learner", str(given))]
    return ["mcplay", "compare", *game.recipe.arguments, *flags]


def unshared_game(game: GameLike) -> Game:
    """The game, such that no two runs ever step the same environment object."""
    played = get_game(game)
    if played.make_env is None or played.recipe:
        return played
    try:
        original = copy.deepcopy(played.make_env())
    except Exception as error:  # an environment can hold anything, such as a window or a socket
        raise McplayError(
            f"Each run needs its own copy of {played.name}, which cannot be copied: "
            f"{reason(error)}. Register it with Gymnasium and give its id."
        ) from None
    return dataclasses.replace(played, make_env=partial(copy.deepcopy, original))


def _sorted_out(
    settings: Mapping[str, Any], vary: Mapping[str, Any], taken: Collection[str]
) -> tuple[dict[str, Any], dict[str, list[Any]]]:
    """The settings that have one value, and those that have a list of them."""
    if not isinstance(vary, Mapping):
        raise McplayError("vary maps settings to their values, as in {'epsilon': [0, 0.1]}.")
    given = {name: value for name, value in settings.items() if value is not None}
    for name in vary.keys() & given.keys():
        raise McplayError(f"{name} is given twice. Leave out one of the two.")
    varied = {name: value for name, value in given.items() if _is_several(value)} | dict(vary)
    if "method" in varied:
        raise McplayError("To compare methods, list them under methods.")
    if "seed" in varied:
        raise McplayError("Seeds are not listed: seeds says how many, and seed is the first.")
    for name in _RESULTS & varied.keys():
        raise McplayError(f"{name} is a column of the results. Give the option another name.")
    fixed = {
        name: _clean(name, value, taken) for name, value in given.items() if name not in varied
    }
    return fixed, {name: _distinct(name, values, taken) for name, values in varied.items()}


def _clean(name: str, value: Any, taken: Collection[str]) -> Any:
    """An option that only a person's learner has is passed on as it is."""
    if name == "method":
        compiled, plain = split_methods([value])
        return (compiled or plain)[0]
    return value if name in taken and name not in OPTIONS else checked_option(name, value)


def _is_several(value: Any) -> bool:
    return (
        "," in value
        if isinstance(value, str)
        else isinstance(value, Iterable) and not isinstance(value, Mapping)
    )


def _distinct(name: str, given: Any, taken: Collection[str] = ()) -> list[Any]:
    """Clean values of one setting, from a list of them or from text with commas."""
    if isinstance(given, str):
        if re.search(r"\d,0\d", given):  # 1,000 or 0,05, which would be read as two values
            raise McplayError(
                f"In {name} {given!r} a comma separates values. Write numbers as 1000 and 0.05."
            )
        words = [word.strip() for word in given.split(",") if word.strip()]
        flags = {"true": True, "false": False} if name == "textbook" else {}
        given = [flags.get(word.lower(), word) for word in words]
        if name not in OPTIONS:  # read as a game's options are, so that 0.5 is a number
            given = [read_options([f"{name}={word}"])[name] for word in words]
    elif not isinstance(given, Iterable):
        given = [given]
    values: dict[Any, None] = {}
    for value in given:
        clean = _clean(name, value, taken)
        if not isinstance(clean, Hashable):
            raise McplayError(f"{name} cannot be varied over a {type(clean).__name__}.")
        if clean in values:
            raise McplayError(f"{name} {as_typed(clean)} is listed twice.")
        values[clean] = None
        _check_size(len(values))
    if not values:
        raise McplayError(f"Give at least one {name} to compare.")
    return list(values)


def _applying(by_setting: Mapping[str, Any], entrant: OwnLearner | Method) -> dict[str, Any]:
    return {name: value for name, value in by_setting.items() if entrant.has(name)}


def _check_size(runs: int) -> None:
    if runs > MAX_RUNS:
        raise McplayError(
            f"A comparison has at most {MAX_RUNS:,} runs, and this one would have {runs:,} or more."
        )


def _command(
    game: Game,
    learners: list[OwnLearner],
    methods: list[str],
    seeds: int,
    episodes: int,
    grid: Mapping[str, list[Any]],
    fixed: Mapping[str, Any],
) -> str | None:
    words = command_start(game, learners)
    if words is None:
        return None
    words += ["--methods", ",".join(methods)]
    words += ["--seeds", str(seeds), "--episodes", str(episodes)]
    for name, values in grid.items():
        words += ["--vary", f"{name}={','.join(map(as_typed, values))}"]
    for name, value in fixed.items():
        flag = "--" + name.replace("_", "-")
        if name not in OPTIONS:
            words += ["--vary", f"{name}={as_typed(value)}"]
        elif value is not False:
            words += [flag] if value is True else [flag, as_typed(value)]
    return command_line(words)
