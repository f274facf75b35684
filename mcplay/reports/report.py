"""What is said of a result, written once for the CLI, notebooks, figures and the app to render."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

from mcplay.words import command_line, number

if TYPE_CHECKING:  # a small command prints a report without loading NumPy
    from mcplay.mdp.game import Game
    from mcplay.solver.scoring import Score

Fact = tuple[str, str]
"""A label, and its figure in words."""


class Table(NamedTuple):
    columns: Sequence[str]
    rows: Sequence[Sequence[str]]  # one with fewer cells lets its last one run on
    alignment: str = ""  # < or > for each column; by default the first is < and the others >


@dataclass(frozen=True)
class Remedy:
    """A new run that should do better. Each front end offers it in its own way."""

    name: str  # as it follows "Try": "q-learning", "the usual settings"
    game: "Game"
    settings: Mapping[str, Any]  # as `mcplay.train` takes them
    episodes: int | None = None  # if not the usual number

    @property
    def options(self) -> dict[str, Any]:
        """All that a person would have to give."""
        given = {**self.settings, "episodes": self.episodes}
        return {name: value for name, value in given.items() if value or name == "gamma"}

    def as_command(self) -> str:
        if self.game.recipe is None:  # no command line can name the game
            return self.as_call()
        flags = {"--" + name.replace("_", "-"): str(value) for name, value in self.options.items()}
        options = [word for pair in flags.items() for word in pair]
        return command_line(["mcplay", "train", *self.game.recipe.arguments, *options])

    def as_call(self) -> str:
        options = ", ".join(f"{name}={value!r}" for name, value in self.options.items())
        recipe = self.game.recipe
        game = repr(recipe.source) if recipe and not recipe.pairs else "game"
        return f"mcplay.train({game}, {options})"


@dataclass(frozen=True)
class Report:
    """All of it is plain text, and never markup."""

    title: str = ""
    facts: Sequence[Fact] = ()
    tables: Sequence[Table] = ()
    notes: Sequence[str] = ()  # whole sentences, the most pressing first
    remedy: Remedy | None = None


def at_gamma(gamma: float) -> str:
    """To follow a figure that is discounted."""
    return "" if gamma == 1 else f" at γ = {gamma:g}"


def score_facts(score: "Score") -> list[Fact]:
    at = at_gamma(score.gamma)
    if score.interval and score.interval[0] == score.interval[1]:  # a rare event may be unseen
        facts = [("value", f"{score}{at}, the same in every episode played")]
    elif not score.exact:
        facts = [("value", f"{score}{at}, 95% interval" if score.finishes else str(score))]
    else:
        never = "none: the greedy policy may never finish"
        facts = [
            ("value", f"{score} (exact){at}" if score.finishes else never),
            ("optimum", number(score.optimal_value) + at),
            ("regret", number(score.regret) + at),
        ]
    if score.clock_regret:
        whose = "only a player who sees the clock could avoid"
        facts.append(("clock", f"{number(score.clock_regret)} of the regret {whose}"))
    if score.undiscounted:
        facts.append(("undiscounted", str(score.undiscounted)))
    return facts
