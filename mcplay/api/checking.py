"""Is my code right? See docs/reference/checking.md."""

import dataclasses
from typing import Any

from mcplay.catalog import GameLike, get_game
from mcplay.checking import own_tables, report
from mcplay.checking.arguments import Stated, readings
from mcplay.checking.environment import GameCheck, check_game
from mcplay.checking.recorder import tape_of
from mcplay.checking.report import CheckResult
from mcplay.errors import McplayError


def check(
    env: Any,
    table: Any = None,
    gamma: float = 1.0,
    *,
    game: "GameLike | None" = None,
    method: str | None = None,
    n: int | None = None,
    lam: float | None = None,
    alpha: Any = None,
    target: Any = None,
    behavior: Any = None,
    epsilon: Any = None,
    n0: float | None = None,
    initial: Any = None,
) -> CheckResult | GameCheck:
    """Say which rules, correct or mistaken, give `table` from the episodes that `env` recorded.

    `env` is a `Recorder`, and `table` is Q or V as a dict or an array. Pass the rest where your
    code has them:

    game       the game that your own environment is meant to be; this needs no table
    method     the rule that your code is meant to follow, such as "first-visit" or "sarsa"
    n, lam     the n of n-step Sarsa, and the λ of Sarsa(λ)
    alpha      the step size: a number, a list, or a function of the episode's number or the count
    target     the policy that off-policy code values, or "greedy" for off-policy control
    behavior   the policy that played: a function, a table or a name such as "random"
    epsilon    of ε-greedy play, in the same forms
    n0         in place of epsilon, where ε is n0 / (n0 + visits to the state)
    initial    what the table held at first, if it began at random
    """
    meant = None if game is None else get_game(game)
    if table is None:
        tape = tape_of(env)
        if meant is None:
            raise McplayError('Give check your table, or the game that you wrote: game="easy21".')
        reading = next(own_tables.readings(tape, None, 1.0))
        return check_game(meant, reading.game, reading.words, reading.played)

    stated = Stated(gamma, alpha, target, behavior, epsilon, n0, initial, method, n, lam)
    result = report.first_explained(readings(env, table, stated))
    if meant is None:
        return result
    found = check_game(meant, result.work.game, result.work.words, result.work.episodes)
    return dataclasses.replace(
        result,
        ok=result.ok if found.ok else False,
        verdict=f"{result.verdict} {found.verdict}",
        environment=found.environment,
        notes=result.notes + found.notes,
    )
