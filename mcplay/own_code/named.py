"""The textbook's plain learners by name, and the settings that only they have.

The textbook is imported only when it is needed, so that help loads at once.
"""

from collections.abc import Iterable
from typing import Any

from mcplay.errors import McplayError, unknown
from mcplay.learning.methods import METHODS
from mcplay.learning.settings import OPTIONS, checked
from mcplay.options import Option

LEARNER_OPTIONS = {
    "n": Option("n", "For n-step-sarsa: how many rewards it waits for.", int, 1, 1_000_000),
    "lam": Option("λ", "For sarsa-lambda: λ, by which its traces fade.", low=0, high=1),
    "traces": Option("Traces", "For sarsa-lambda.", choices=("replacing", "accumulating")),
}


def plain_learners() -> dict[str, type]:
    from mcplay.textbook import LEARNERS

    return LEARNERS


def plain_name(given: object) -> str | None:
    """`given` as the name of a plain learner, if it is one."""
    name = _tidied(given) if isinstance(given, str) else None
    return name if name in plain_learners() else None


def label_of(name: str) -> str:
    """What a run of that plain learner is called. It must not pass for the compiled method."""
    return f"plain {name}" if name in METHODS else name


def split_methods(names: Iterable[Any]) -> tuple[list[str], list[str]]:
    """Those that are compiled methods, and those that exist only as plain learners."""
    compiled, plain = [], []
    for given in names:
        if (name := _tidied(given)) in METHODS:
            compiled.append(name)
        elif name in plain_learners():
            plain.append(name)
        else:
            raise unknown("method", given, dict.fromkeys([*METHODS, *plain_learners()]))
    return compiled, plain


def checked_option(name: str, value: Any) -> Any:
    """A clean value for a method's setting, or for one of `LEARNER_OPTIONS`."""
    if name in LEARNER_OPTIONS:
        return LEARNER_OPTIONS[name].check(name, value)
    return checked(name, value)


def checked_options(learner: str, options: dict[str, Any]) -> dict[str, Any]:
    """The plain learners check nothing, to stay short. So a named one is checked here."""
    clean = {
        name: checked_option(name, value) if name in OPTIONS or name in LEARNER_OPTIONS else value
        for name, value in options.items()
        if value is not None
    }
    if clean.get("alpha") == 0:
        raise McplayError(f"{learner} would learn nothing with alpha 0. Give one above 0.")
    return clean


def _tidied(given: object) -> str:
    return str(given).strip().lower().replace("_", "-")
