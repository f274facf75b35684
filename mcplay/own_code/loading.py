"""A person's code: loading `mine.py:Mine`, making the learner, and telling of its errors."""

import hashlib
import inspect
import os
import sys
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Any

from mcplay.errors import LearnerError, McplayError, named, reason, unknown
from mcplay.own_code.named import checked_options, label_of, plain_learners, plain_name
from mcplay.paths import expanded

THEIR_ERRORS = (Exception, SystemExit)


def guarded(function: Callable[..., Any], what: str) -> Callable[..., Any]:
    """`function`, raising a `LearnerError` in the place of any other."""

    def call(*arguments: Any, **options: Any) -> Any:
        try:
            return function(*arguments, **options)
        except THEIR_ERRORS as error:
            raise explained(error, what) from error

    return call


def explained(error: BaseException, what: str) -> LearnerError:
    """For an error that was caught in the very function that called the person's code."""
    assert error.__traceback__ is not None
    error.with_traceback(error.__traceback__.tb_next)  # so that it begins in their code
    frames = traceback.extract_tb(error.__traceback__)
    own = [frame for frame in frames if frame.filename == frames[0].filename]  # not a library's
    where = f" at line {own[-1].lineno} of {Path(own[-1].filename).name}" if own else ""
    told = LearnerError(f"{what} failed{where}. {named(error)}.")
    told.traceback = "".join(traceback.format_exception(error))
    return told


@dataclass(frozen=True)
class LearnerFile:
    """A file's text as it was when it was read, and the name of the class that is wanted."""

    path: Path
    whole_path: Path
    name: str  # empty for the only learner in the file
    source: bytes
    plain_name: str = ""  # if it is one of the textbook's, given by its name

    @classmethod
    def read(cls, given: str | os.PathLike[str]) -> "LearnerFile":
        """Of `mine.py:Mine`, `mine.py` or `td0`. Give what a person typed, never a file's text."""
        if plain := plain_name(given):
            path = Path(inspect.getfile(plain_learners()[plain]))
            return cls(path, path, "", b"", plain)
        text = os.fspath(given)
        file, colon, name = text.rpartition(":")
        if not colon or not name.isidentifier():  # the colon may be a Windows drive's
            file, name = text.removesuffix(":"), ""
        path = expanded(file)
        if path.suffix.lower() != ".py":
            raise unknown(
                "learner", text, plain_learners(), ", or give your file, as in mine.py:Mine"
            )
        try:
            return cls(path, path.resolve(), name, path.read_bytes())
        except OSError as error:
            raise McplayError(f"Cannot read {path}: {reason(error)}.") from None

    def load(self) -> type:
        """Run the text afresh, and return its class."""
        if self.plain_name:
            return plain_learners()[self.plain_name]
        module, path, name = self._run(), self.path, self.name
        classes = {key: value for key, value in vars(module).items() if inspect.isclass(value)}
        if name in classes:
            return classes[name]
        if name in vars(module):
            raise McplayError(f"{name} in {path} is not a class.")
        learners = [
            key
            for key, value in classes.items()
            if hasattr(value, "act") and value.__module__ == module.__name__
        ]
        if not learners:
            raise McplayError(f"{path} has no learner: no class in it has a method act.")
        if name:
            raise unknown("learner", name, learners)
        if len(learners) > 1:
            raise McplayError(f"{path} has {', '.join(learners)}. Name one: {path}:{learners[0]}.")
        return classes[learners[0]]

    def _run(self) -> ModuleType:
        """Not by import, which keeps the old module, and trusts bytecode from the same second."""
        whole = self.whole_path
        code = guarded(compile, f"Reading {self.path.name}")(self.source, str(whole), "exec")
        # A name of its own, so that a file called random.py replaces no module.
        module = ModuleType(f"learner_{hashlib.sha256(bytes(whole)).hexdigest()[:8]}")
        module.__file__ = str(whole)
        sys.modules[module.__name__] = module  # dataclasses and pickle look for it there
        if str(whole.parent) not in sys.path:
            sys.path.append(str(whole.parent))  # last, so that its neighbours hide no package
        guarded(exec, f"Running {self.path.name}")(code, vars(module))
        return module


def is_maker(given: Any) -> bool:
    """Whether it is a class or a function that makes learners, and not a learner itself."""
    return inspect.isclass(given) or (callable(given) and not hasattr(given, "act"))


def options_of(given: Any) -> tuple[str, ...]:
    """The options that it names after `env` and `rng`."""
    try:
        parameters = [*inspect.signature(given).parameters.values()] if is_maker(given) else []
    except (TypeError, ValueError):  # some built-in classes have no signature
        return ()
    return tuple(p.name for p in parameters[2:] if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD))


def make_learner(given: Any, env: Any, rng: Any, options: dict[str, Any]) -> tuple[Any, str]:
    """A learner and its name: from its file or name, its class, a maker, or the object itself."""
    label = ""
    if isinstance(given, str | os.PathLike):
        given = LearnerFile.read(given)
    if isinstance(given, LearnerFile):
        if given.plain_name:
            label = label_of(given.plain_name)
            options = checked_options(label, options)
        given = given.load()
    name = label or getattr(given, "__name__", type(given).__name__)
    if is_maker(given):
        _check_arguments(given, name, options)
        given = guarded(given, f"Making {name}")(env, rng, **options)
    elif options:
        raise McplayError(f"{', '.join(options)} has no effect on a learner that is already made.")
    name, has = type(given).__name__, set(dir(given))
    for needed in ("act", "q", "learn_step" if "learn_step" in has else "learn"):
        if needed not in has:
            raise McplayError(
                f"{name} has no {needed}. A learner has q, act(observation) and learn(episode)."
            )
    return given, label or name


def _check_arguments(make: Callable[..., Any], name: str, options: dict[str, Any]) -> None:
    try:
        inspect.signature(make).bind("env", "rng", **options)
    except (TypeError, ValueError) as error:
        call = ", ".join(["env", "rng", *(f"{key}={value!r}" for key, value in options.items())])
        raise McplayError(f"Cannot call {name}({call}): {reason(error)}.") from None
