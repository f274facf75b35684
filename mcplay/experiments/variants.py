"""What is compared or raced: a method with its settings, or a person's learner with its options."""

import copy
import inspect
import os
import random
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any

import cloudpickle
import numpy as np

from mcplay.errors import McplayError, reason
from mcplay.learning.defaults import OF_A_FALLING_EPSILON, check_effect
from mcplay.learning.methods import METHODS, methods_with
from mcplay.learning.settings import OPTIONS, Settings
from mcplay.mdp.game import Game
from mcplay.own_code.loading import LearnerFile, is_maker, options_of
from mcplay.own_code.named import LEARNER_OPTIONS, label_of
from mcplay.own_code.plain_learner import OF_THE_RUN, learner_run
from mcplay.runs.run import Run
from mcplay.words import as_typed


@dataclass(eq=False)
class OwnLearner:
    """A file, a class or an object, under a name that no other variant's method has."""

    name: str
    given: Any
    takes: tuple[str, ...]
    defaults: Mapping[str, Any]  # of its options, where they are plain numbers or text
    typed: str | None = None  # how a command line names it, if one can

    def has(self, setting: str) -> bool:
        return setting in self.takes

    def new(self, seed: int) -> Any:
        """What `learner_run` takes. A file is run again, so that runs share no globals."""
        if isinstance(self.given, LearnerFile):
            return self.given
        return self.given if is_maker(self.given) else _reseeded_copy(self.given, self.name, seed)

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpack, (self._packed,)

    @cached_property
    def _packed(self) -> bytes:
        # Unlike pickle, cloudpickle sends the code of a class that was defined in a notebook.
        return cloudpickle.dumps((self.name, self.given, self.takes, self.defaults))


def _unpack(packed: bytes) -> OwnLearner:
    return OwnLearner(*cloudpickle.loads(packed))


@dataclass(frozen=True)
class OwnVariant:
    """A learner with its options. It stands where a method has its `Settings`."""

    learner: OwnLearner
    seed: int
    max_steps: int
    chooses_starts: bool
    score_gamma: float
    options: Mapping[str, Any] = field(default_factory=dict)

    @classmethod
    def tried(cls, game: Game, learner: OwnLearner, chosen: Mapping[str, Any]) -> "OwnVariant":
        """Make it now, so that what is wrong with it is said before any run starts."""
        run, other = (learner_run(game, learner.new(0), **chosen) for _ in range(2))
        if run.learner.own.q is other.learner.own.q:
            raise McplayError(
                f"Every {learner.name} shares one q, so each run would go on from the last. "
                "Make self.q in __init__."
            )
        options = {name: value for name, value in chosen.items() if name not in OF_THE_RUN}
        of_the_run = {name: getattr(run.settings, name) for name in OF_THE_RUN}
        starts = run.settings.how.chooses_starts
        return cls(learner, chooses_starts=starts, options=options, **of_the_run)

    @property
    def method(self) -> str:
        return self.learner.name

    @property
    def label(self) -> str:
        return self.learner.name

    @property
    def chosen(self) -> dict[str, Any]:
        return {**{name: getattr(self, name) for name in OF_THE_RUN}, **self.options}


Variant = Settings | OwnVariant


def new_run(game: Game, variant: Variant) -> Run:
    if isinstance(variant, Settings):
        return Run(game, variant)
    return learner_run(game, variant.learner.new(variant.seed), **variant.chosen)


def settings_of(variant: Variant) -> dict[str, Any]:
    """Those that it has, defaults included."""
    if isinstance(variant, OwnVariant):
        return {**variant.learner.defaults, **variant.chosen}
    return {name: value for name, value in vars(variant).items() if variant.how.has(name)}


def differences(rivals: Sequence[Mapping[str, Any]]) -> list[dict[str, Any]]:
    """For each rival's settings, those that some other rival has with another value."""
    in_effect = [_in_effect(settings) for settings in rivals]
    values = defaultdict(set)
    for settings in in_effect:
        for name, value in settings.items():
            values[name].add(as_typed(value))
    differing = {name for name in values if len(values[name]) > 1} - {"method"}
    if all(one.get("score_gamma") == one.get("gamma") for one in rivals):
        differing.discard("score_gamma")  # it would only repeat γ
    return [{name: one[name] for name in one if name in differing} for one in in_effect]


def _in_effect(settings: Mapping[str, Any]) -> dict[str, Any]:
    idle = OF_A_FALLING_EPSILON if settings.get("epsilon_half_life") == 0 else ()
    return {name: value for name, value in settings.items() if name not in idle}


def in_words(settings: Mapping[str, Any]) -> str:
    """For a legend: "ε=0.1, recency=3"."""
    return ", ".join(f"{spoken(name)}={as_typed(value)}" for name, value in settings.items())


def spoken(name: str) -> str:
    """What a setting is called in a sentence."""
    option = OPTIONS.get(name) or LEARNER_OPTIONS.get(name)
    label = option.label if option else name
    return label[0].lower() + label[1:]


def chooses_starts(variant: Variant) -> bool:
    return (variant if isinstance(variant, OwnVariant) else variant.how).chooses_starts


def as_list(learner: Any) -> list[Any]:
    """None, one or several, as a list."""
    if learner is None:
        return []
    return list(learner) if isinstance(learner, list | tuple) else [learner]


def own_learners(given: Any) -> list[OwnLearner]:
    """From one learner or a list of them. Two of one name are told apart by their files."""
    learners = [_own_learner(one) for one in as_list(given)]
    names = Counter([*METHODS, *(learner.name for learner in learners)])
    for learner in learners:
        if names[learner.name] > 1 and isinstance(learner.given, LearnerFile):
            learner.name = f"{learner.given.path.name}:{learner.name}"
    names = Counter([*METHODS, *(learner.name for learner in learners)])
    for place, learner in enumerate(learners, 1):
        if names[learner.name] > 1:
            learner.name += f" #{place}"
    return learners


def _own_learner(given: Any) -> OwnLearner:
    file = LearnerFile.read(given) if isinstance(given, str | os.PathLike) else None
    made = file.load() if file else given
    inner = made.func if isinstance(made, partial) else made
    name = getattr(inner, "__name__", type(inner).__name__)
    if file and file.plain_name:
        name = label_of(file.plain_name)
    options = options_of(made)
    defaults = {option: inspect.signature(made).parameters[option].default for option in options}
    plain = {k: v for k, v in defaults.items() if isinstance(v, str | int | float)}
    takes = (*OF_THE_RUN, *options)
    return OwnLearner(name, file or given, takes, plain, os.fspath(given) if file else None)


def check_used(
    settings: Iterable[str], methods: Sequence[str], learners: Sequence[str], taken: Collection[str]
) -> None:
    """Refuse a setting that no method has, and that is not among those `taken` by the learners."""
    for name in settings:
        if name in taken:
            continue
        if learners and not (name in OPTIONS and set(methods) & set(methods_with(name))):
            raise McplayError(
                f"{name} has no effect on {' or '.join([*learners, *methods])}. "
                f"A learner gets it if its __init__ has an argument called {name}."
            )
        if name in LEARNER_OPTIONS:
            raise McplayError(f"{name} has no effect on {' or '.join(methods)}.")
        check_effect([name], *methods)


def _reseeded_copy(learner: Any, name: str, seed: int) -> Any:
    """Copies that drew the same random numbers would be one run, passing for many."""
    copies: dict[int, Any] = {}
    try:
        twin = copy.deepcopy(learner, copies)
    except Exception as error:  # an object can hold anything, such as an open file
        raise McplayError(
            f"Each run needs its own {name}, which cannot be copied: {reason(error)}. "
            "Give its class."
        ) from None
    seeds = np.random.default_rng([seed, 1])
    for part in copies.values():
        if isinstance(part, np.random.Generator):
            part.bit_generator.state = type(part.bit_generator)(seeds.integers(2**63)).state
        elif isinstance(part, np.random.RandomState | random.Random):
            part.seed(int(seeds.integers(2**32)))
    return twin
