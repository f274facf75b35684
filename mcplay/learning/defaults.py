"""The settings that a game gets unless told otherwise. docs/defaults.md says why.

They follow from the game's traits and the method's declaration, never from a name.
"""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from mcplay.errors import McplayError
from mcplay.games.game import Game
from mcplay.learning.methods import METHODS, Method, Starts, methods_with
from mcplay.learning.settings import OPTIONS, Settings, checked
from mcplay.learning.traits import Traits, traits_of

# Where the book leaves a number open, --textbook takes the tuned one.
_OPEN_IN_THE_BOOK = ("epsilon", "max_steps", "even_share")
OF_A_FALLING_EPSILON = ("epsilon_floor", "epsilon_decay")
_STRETCHES = {"stretch": 4, "visits": "every"}
_LOOPING = {"recency": 10, "cuts": "estimate", "alpha": 0.05}
_RANDOM_REACH = 45  # random play seldom gets farther from its start before it is cut
_LONGEST_TAIL = 16  # with random moves, off-policy passes seldom get farther back than this
_MOST_STEPS = 100_000_000  # in a default run that goes well: a second or two


def default_episodes(game: Game) -> int:
    if game.table is None:
        return 20_000
    traits = traits_of(game.table)
    if traits.brief:
        wanted = 3_000_000 if game.table.has_cycles else 1_000_000
    elif traits.long_odds:  # its episodes soon become short, and its prize is rare
        wanted = max(1_000_000, 400 * traits.pairs)
    elif traits.perilous:  # a rare, heavy penalty takes many samples to weigh
        wanted = max(300_000, 2000 * traits.pairs)
    else:
        wanted = max(300_000 if traits.varied else 50_000, 100 * traits.pairs)
    return int(_roughly(min(wanted, _MOST_STEPS / traits.width, 5_000_000)))


def _roughly(number: float) -> float:
    """To one significant figure."""
    return float(f"{number:.1g}")


def _tuned(game: Game, method: Method) -> dict[str, Any]:
    """It may hold settings that the method does not have."""
    if game.table is None:
        return _LOOPING | _STRETCHES | {"gamma": 0.99}  # safe whatever its rules are
    traits = traits_of(game.table)
    if traits.brief:
        return _when_episodes_are_brief(traits, method) | {
            "max_steps": max(Settings.max_steps, game.table.longest or 0)
        }
    # An episode that may begin anywhere need not have time to find its way across.
    cap = max(200, 2 * traits.width) if method.chooses_starts else max(1000, 5 * traits.width)
    usual = _LOOPING | {"max_steps": cap}
    if traits.long_odds:
        return usual | _against_the_odds(method)
    if traits.step_cost:
        return usual | _when_steps_cost(traits, method, cap)
    return usual | _when_steps_are_free(traits, method, game.time_limit)


def _when_episodes_are_brief(traits: Traits, method: Method) -> dict[str, Any]:
    """As in Blackjack: returns are short and noisy, so precision matters more than forgetting."""
    if method.one_step:
        if method.on_policy:
            return {"epsilon": 0.2, "alpha": 0.003}
        return {"epsilon": 0.6, "alpha": 0.002}
    if method.weighs_returns:
        return {"epsilon": _for_greedy_tails(traits, 0.5)}
    if method.starts == Starts.FOCUSED:
        return {"recency": 0.2, "even_share": 0.03}
    return {"recency": 0.3 if method.chooses_starts else 1}


def _against_the_odds(method: Method) -> dict[str, Any]:
    """Every further bet is a further loss, so a strong discount costs nothing.

    It is needed, too. The best of many noisy estimates is too high, and with γ near 1 that error
    adds up along the longest way, until the smallest stake, or none, looks best.
    """
    tuned = _STRETCHES | {"epsilon": 0.2, "alpha": 0.005, "recency": 3, "max_steps": 100}
    if method.weighs_returns:  # a lucky stake would hand its large weight to the one before it
        return tuned | {"gamma": 0.8, "stretch": 1}
    return tuned | {"gamma": 0.9, "stretch": 2}


def _when_steps_cost(traits: Traits, method: Method, cap: int) -> dict[str, Any]:
    """A loop loses by itself, so there is no need of a discount."""
    if traits.perilous or traits.fatal_penalty:
        return _among_dangers(traits, method, cap)
    # Then good returns are above 0, as in Taxi, and Q = 0 is no longer the best that can be.
    pays_well = not traits.random and traits.prize > 2 * traits.width * traits.step_cost
    if method.one_step:
        if not method.on_policy and not traits.random:
            return {"alpha": 0.5}  # its targets have no noise to average out
        return {"alpha": 0.02} if traits.heavy_penalty and traits.varied else {}
    if method.weighs_returns:
        if pays_well:
            return {}
        if traits.random and traits.width > _LONGEST_TAIL:
            return dict(_STRETCHES)
        lowest = max(_roughly(-cap * traits.step_cost), OPTIONS["initial_q"].low)
        # A random action that turns out greedy multiplies W by actions / ε. Where moves are random
        # too, one unlucky return of that weight can make standing still look best.
        cautious = min(max(_roughly(0.025 * traits.actions), 0.1), 0.3)
        epsilon = _for_greedy_tails(traits, cautious if traits.random else 0.3)
        tuned = {"epsilon": epsilon, "recency": 8, "initial_q": lowest}
        # Once luck has made a loop greedy, no greedy tail ever passes through it again to correct
        # it. A stretch that is longer than any good episode does, and leaves those episodes whole.
        return tuned | {"stretch": 2 * traits.width} if traits.random else tuned
    if pays_well and traits.varied and method.explores:
        # Some episodes begin near the prize, so it is found without the estimate's help.
        return {"gamma": 0.99, "cuts": "end"}
    return {"recency": 5} if traits.varied else {}


def _among_dangers(traits: Traits, method: Method, cap: int) -> dict[str, Any]:
    """Whole returns would nearly all hold a fall, and teach that it is best not to set out."""
    tuned: dict[str, Any] = dict(_STRETCHES)
    if traits.random:
        tuned |= {"epsilon": 0.03 if method.on_policy else 0.1, "alpha": 0.005}
        tuned["max_steps"] = cap // 5
    if method.explores and traits.fatal_penalty:
        tuned |= _hopeful(traits)
    elif method.explores:
        # Pacing a safe corner looks best until its Q has sunk below that of a crossing.
        tuned["recency"] = min(_roughly(traits.pairs), 1000) if method.on_policy else 50
    return tuned


def _when_steps_are_free(traits: Traits, method: Method, time_limit: int | None) -> dict[str, Any]:
    """Only a discount makes progress better than dawdling."""
    tuned: dict[str, Any] = {"gamma": 0.99, "recency": 6 if method.chooses_starts else 10}
    if not (traits.random and traits.endings_differ):
        # The prize must be sought if it is too far to stumble on, or if a penalty comes first.
        hidden = traits.width > _RANDOM_REACH or traits.fatal_penalty
        if hidden and method.explores:  # high recency lets a false hope fade soon
            tuned |= _STRETCHES | _hopeful(traits) | {"recency": 100}
        return tuned
    if method.one_step or method.weighs_returns:
        tuned |= _STRETCHES | _hopeful(traits) | {"alpha": 0.02}
    if time_limit is None:  # so the safest way is the best, however long it takes
        gamma = round(1 - _roughly(1 / min(max(traits.pairs, 1000), 10_000)), 4)
        tuned |= _STRETCHES | {"gamma": gamma, "epsilon": 0.03, "alpha": 0.01}
        if method.chooses_starts:
            tuned["recency"] = 20
        if traits.actions > 10:  # a wrong one among so many soon spoils a return
            tuned |= {"stretch": 2} if method.weighs_returns else {"stretch": 1, "recency": 60}
    return tuned


def _hopeful(traits: Traits) -> dict[str, float]:
    """An untried action is taken to win the prize, which draws play to where it has not been."""
    return {"initial_q": min(traits.prize, OPTIONS["initial_q"].high)}


def _for_greedy_tails(traits: Traits, highest: float) -> float:
    """An ε at which an off-policy pass can still get from one side of the game to the other."""
    return min(highest, _roughly(5 / traits.width))


def check_effect(names: Iterable[str], *methods: str) -> None:
    """Refuse a setting that none of these methods has."""
    for name in names:
        if not set(methods) & set(methods_with(name)):
            users = ", ".join(methods_with(name))
            raise McplayError(
                f"{name} has no effect on {' or '.join(methods)}. It is a setting of {users}."
            )


def settings_for(game: Game, **chosen: Any) -> Settings:
    """The defaults for this game and method, overridden by what is `chosen` and not None."""
    chosen = {name: checked(name, value) for name, value in chosen.items() if value is not None}
    method = chosen.get("method", Settings.method)
    check_effect(chosen, method)
    for name in () if chosen.get("epsilon_half_life") else OF_A_FALLING_EPSILON:
        if name in chosen and chosen[name] != getattr(Settings, name):
            raise McplayError(f"{name} has no effect on a constant ε. Set epsilon_half_life too.")
    if METHODS[method].chooses_starts:
        *others, last = (name for name, other in METHODS.items() if not other.chooses_starts)
        game.require_table(f"The method {method}", f"Use {', '.join(others)} or {last}.")

    tuned = _tuned(game, METHODS[method])
    cap = game.time_limit or tuned.get("max_steps", Settings.max_steps)
    tuned["max_steps"] = min(cap, OPTIONS["max_steps"].high)
    if chosen.get("textbook"):
        tuned = {name: value for name, value in tuned.items() if name in _OPEN_IN_THE_BOOK}
    if METHODS[method].weighs_returns:
        tuned["visits"] = "every"  # as in section 5.7
    if not METHODS[method].one_step:  # Monte Carlo averages, unless a person asks for an α
        tuned.pop("alpha", None)
        if chosen.get("alpha"):
            tuned.pop("recency", None)
    tuned = {name: value for name, value in tuned.items() if METHODS[method].has(name)}
    if "gamma" in chosen:  # a person's γ is the goal, where ours is only a means
        tuned["score_gamma"] = chosen["gamma"]
    return Settings(**tuned | chosen)


def command_options(game: Game, settings: Settings) -> list[str]:
    """The shortest command-line options that give these settings."""
    usual = settings_for(game, method=settings.method, textbook=settings.textbook)
    if settings.constant_steps:
        usual = replace(usual, recency=0)
    if settings.gamma != usual.gamma:
        usual = replace(usual, score_gamma=settings.gamma)
    words = ["--method", settings.method] + (["--textbook"] if settings.textbook else [])
    for name in OPTIONS:
        value = getattr(settings, name)
        if settings.how.has(name) and value != getattr(usual, name):
            words += ["--" + name.replace("_", "-"), str(value).removesuffix(".0")]
    return words
