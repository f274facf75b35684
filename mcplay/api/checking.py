"""Is my code right? See docs/checking.md."""

from typing import Any

from mcplay.checking import report
from mcplay.checking.given import Stated, readings
from mcplay.checking.recorder import Recorder
from mcplay.checking.report import CheckResult

__all__ = ["CheckResult", "Recorder", "check"]


def check(
    env: Any,
    table: Any,
    gamma: float = 1.0,
    *,
    method: str | None = None,
    n: int | None = None,
    lam: float | None = None,
    alpha: Any = None,
    target: Any = None,
    behavior: Any = None,
    epsilon: Any = None,
    n0: float | None = None,
    initial: Any = None,
) -> CheckResult:
    """Say which rules, correct or mistaken, give `table` from the episodes that `env` recorded.

    `env` is a `Recorder`, and `table` is Q or V as a dict or an array. Pass the rest where your
    code has them:

    method     the rule that your code is meant to follow, such as "first-visit" or "sarsa"
    n, lam     the n of n-step Sarsa, and the λ of Sarsa(λ)
    alpha      the step size: a number, a list, or a function of the episode's number or the count
    target     the policy that off-policy code values, or "greedy" for off-policy control
    behavior   the policy that played: a function, a table or a name such as "random"
    epsilon    of ε-greedy play, in the same forms
    n0         in place of epsilon, where ε is n0 / (n0 + visits to the state)
    initial    what the table held at first, if it began at random
    """
    stated = Stated(gamma, alpha, target, behavior, epsilon, n0, initial, method, n, lam)
    return report.first_explained(readings(env, table, stated))
