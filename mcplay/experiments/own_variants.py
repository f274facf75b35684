"""A person's learners as variants of a comparison, each run with a learner that is new."""

import copy
import os
import random
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any

import cloudpickle
import numpy as np

from mcplay.errors import McplayError, reason
from mcplay.games.game import Game
from mcplay.learning.defaults import check_effect
from mcplay.learning.methods import METHODS, methods_with
from mcplay.learning.settings import OPTIONS, Settings
from mcplay.training.learner_code import LearnerFile, is_maker, options_of
from mcplay.training.learner_worker import OF_THE_RUN
from mcplay.training.run import Run


@dataclass(eq=False)
class OwnLearner:
    """A file, a class or an object, under a name that no other variant's method has."""

    name: str
    given: Any
    takes: tuple[str, ...]
    typed: str | None = None  # how a command line names it, if one can

    def has(self, setting: str) -> bool:
        return setting in self.takes

    def new(self, seed: int) -> Any:
        """What `Run.of_learner` takes. A file is run again, so that runs share no globals."""
        if isinstance(self.given, LearnerFile):
            return self.given.load()
        return self.given if is_maker(self.given) else _reseeded_copy(self.given, self.name, seed)

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpack, (self._packed,)

    @cached_property
    def _packed(self) -> bytes:
        # Unlike pickle, cloudpickle sends the code of a class that was defined in a notebook.
        return cloudpickle.dumps((self.name, self.given, self.takes))


def _unpack(packed: bytes) -> OwnLearner:
    return OwnLearner(*cloudpickle.loads(packed))


@dataclass(frozen=True)
class OwnVariant:
    """A learner with its options. It stands where a method has its `Settings`."""

    learner: OwnLearner
    seed: int
    max_steps: int
    chooses_starts: bool
    options: Mapping[str, Any] = field(default_factory=dict)

    @classmethod
    def tried(cls, game: Game, learner: OwnLearner, chosen: Mapping[str, Any]) -> "OwnVariant":
        """Make it now, so that what is wrong with it is said before any run starts."""
        run, other = (Run.of_learner(game, learner.new(0), **chosen) for _ in range(2))
        if run.learner.own.q is other.learner.own.q:
            raise McplayError(
                f"Every {learner.name} shares one q, so each run would go on from the last. "
                "Make self.q in __init__."
            )
        options = {name: value for name, value in chosen.items() if name not in OF_THE_RUN}
        return cls(learner, run.settings.seed, run.settings.max_steps, run.chooses_starts, options)

    @property
    def method(self) -> str:
        return self.learner.name

    @property
    def chosen(self) -> dict[str, Any]:
        return {"seed": self.seed, "max_steps": self.max_steps, **self.options}


Variant = Settings | OwnVariant


def new_run(game: Game, variant: Variant) -> Run:
    if isinstance(variant, Settings):
        return Run(game, variant)
    return Run.of_learner(game, variant.learner.new(variant.seed), **variant.chosen)


def settings_of(variant: Variant) -> dict[str, Any]:
    """Those that have an effect on it."""
    if isinstance(variant, OwnVariant):
        return variant.chosen
    return {name: value for name, value in vars(variant).items() if variant.how.has(name)}


def chooses_starts(variant: Variant) -> bool:
    return (variant if isinstance(variant, OwnVariant) else variant.how).chooses_starts


def own_learners(given: Any) -> list[OwnLearner]:
    """From one learner or a list of them. Two of one name are told apart by their files."""
    listed = given if isinstance(given, list | tuple) else [] if given is None else [given]
    learners = [_own_learner(one) for one in listed]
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
    takes = (*OF_THE_RUN, *options_of(made))
    return OwnLearner(name, file or given, takes, os.fspath(given) if file else None)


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
