"""Every setting, declared once with its range and help, for the CLI, the form and the save."""

from dataclasses import dataclass, field, fields
from typing import Any

from mcplay.errors import McplayError, unknown
from mcplay.learning.methods import METHODS, ON_POLICY, Method
from mcplay.options import Option

ESTIMATORS = ("weighted", "ordinary", "per-decision", "discount-aware", "discount-aware-weighted")
DECAYS = ("harmonic", "linear", "exponential", "per-state")
_BOOKS_ALPHA = 0.5  # of the one-step methods


EPISODES = Option("Episodes", "How many episodes to play.", int, 1, 10**12)
ESTIMATOR = Option("Estimator", "How off-policy returns are averaged.", choices=ESTIMATORS)


def _setting(
    default: Any,
    label: str,
    help: str,
    kind: type = float,
    low: float = 0,
    high: float = 1,
    **more: Any,
) -> Any:
    return field(default=default, metadata={"option": Option(label, help, kind, low, high, **more)})


@dataclass(frozen=True)
class Settings:
    """How an agent learns. The defaults here are the book's; `defaults.py` has each game's."""

    method: str = _setting(
        ON_POLICY.name, "Method", "How the agent learns.", choices=tuple(METHODS)
    )
    textbook: bool = _setting(
        False, "Textbook", "Sutton & Barto's own version: plain averages from Q = 0.", bool
    )
    seed: int = _setting(0, "Seed", "The same seed gives the same run.", int, 0, 2**64 - 1)
    gamma: float = _setting(1.0, "γ", "Discount: what a reward one step later is worth.")
    score_gamma: float = _setting(
        1.0, "Score at γ", "The discount of the value and regret that are reported. It follows γ."
    )
    epsilon: float = _setting(0.1, "ε", "Chance of a random action instead of the greedy one.")
    epsilon_half_life: int = _setting(
        0,
        "ε half-life",
        "Episodes until ε is halfway to its floor. 0 keeps ε constant.",
        int,
        high=10**12,
    )
    epsilon_floor: float = _setting(0.0, "ε floor", "What a decaying ε falls towards.")
    epsilon_decay: str = _setting(
        DECAYS[0],
        "ε decay",
        "How ε falls. per-state is harmonic in the visits to each state, not in episodes.",
        choices=DECAYS,
    )
    visits: str = _setting(
        "first",
        "Visits",
        "Learn from a pair's first visit in an episode, or from every visit.",
        choices=("first", "every"),
    )
    recency: float = _setting(
        0.0,
        "Recency",
        "Favour later targets: w in the step size (w+1)/(n+w). 0 is the plain average.",
        high=1000,
    )
    alpha: float = _setting(None, "α", "A constant step size. At 0 it falls, as recency says.")
    even_share: float = _setting(
        0.5,
        "Even share",
        "The part of focused starts that is spread evenly, in case the estimates mislead.",
    )
    initial_q: float = _setting(
        0.0, "First Q", "The value of an action not yet tried.", low=-1e9, high=1e9
    )
    max_steps: int = _setting(
        1000, "Step cap", "An episode is stopped after this many steps.", int, 1, 1_000_000
    )
    cuts: str = _setting(
        "end",
        "At the cap",
        "Treat the step cap as the end, or let the current estimate stand in for the rest.",
        choices=("end", "estimate"),
    )
    stretch: int = _setting(
        0,
        "Stretch",
        "Let the estimate stand in for the rest every so many steps. 0 is pure Monte Carlo.",
        int,
        high=1_000_000,
    )

    @property
    def how(self) -> Method:
        """The declaration of the method."""
        return METHODS[self.method]

    @property
    def label(self) -> str:
        """The method's name, and how the run departs from it: "on-policy, 4-step returns"."""
        return f"{self.method}, {self.stretch}-step returns" if self.stretch else self.method

    def __post_init__(self) -> None:
        if vars(self)["alpha"] is None:  # its default depends on the method
            one_step = METHODS[checked("method", self.method)].one_step
            object.__setattr__(
                self, "alpha", _BOOKS_ALPHA if one_step and not self.recency else 0.0
            )
        for name, option in OPTIONS.items():
            object.__setattr__(self, name, option.check(name, getattr(self, name)))
        if self.epsilon_half_life and self.epsilon_floor > self.epsilon:
            raise McplayError(
                f"epsilon_floor ({self.epsilon_floor:g}) is above epsilon ({self.epsilon:g})."
            )
        if self.alpha and self.recency:
            raise McplayError("recency has no effect when α sets the step size. Leave one at 0.")


OPTIONS: dict[str, Option] = {f.name: f.metadata["option"] for f in fields(Settings)}


def brought_up_to_date(saved: dict[str, Any]) -> dict[str, Any]:
    """Settings from before ε's decay could be chosen gave Monte Carlo an α that it did not use."""
    if "epsilon_decay" in saved:
        return saved
    one_step = METHODS[checked("method", saved.get("method", Settings.method))].one_step
    return saved if one_step else saved | {"alpha": 0.0}


def checked(name: str, value: Any) -> Any:
    """A clean value for the setting `name`."""
    if name not in OPTIONS:
        raise unknown("setting", name, OPTIONS)
    return OPTIONS[name].check(name, value)
