"""A sentence or two on each thing that puzzles students about a run, when its numbers show it."""

from collections.abc import Iterator

import numpy as np

from mcplay.explanations.costs import small
from mcplay.explanations.far_off import far_off, is_far
from mcplay.games.game import Game
from mcplay.games.policy import soften
from mcplay.games.table import Event
from mcplay.learning.defaults import has_rare_states
from mcplay.learning.methods import FOCUSED
from mcplay.solver.optimum import Solution, solution_if_any
from mcplay.solver.scoring import NEAR_TIE, exact_value, expected_visits, mistakes
from mcplay.training.run import Run
from mcplay.words import number

_SETTLED = 100  # episodes; before that, a greedy policy is mostly chance
_ENOUGH_FOR_NEAR_TIES = 10_000


def insights(run: Run) -> list[str]:
    """The most pressing first."""
    if not run.episodes:
        return []
    solution = solution_if_any(run.game)
    if solution is None or run.episodes < _SETTLED or not run.score().finishes:
        return far_off(run)
    # What exploring explains is no failure of the run, however far from the optimum it is.
    said = list(_about_exploring(run, solution)) or far_off(run)
    return said or [*_about_slips(run, solution), *_about_rare_states(run), *_about_near_ties(run)]


def _about_exploring(run: Run, solution: Solution) -> Iterator[str]:
    game, epsilon, score = run.game, run.epsilon, run.score()
    if not epsilon:
        return
    played = soften(run.policy, epsilon, game.legal)
    falls = game.has_event(Event.FELL)
    if run.settings.how.on_policy and score.regret:
        if not falls and epsilon < 0.2:
            return
        bold = soften(solution.policy, epsilon, game.legal)
        own, optimal = exact_value(game, played), exact_value(game, bold)
        if own is None or optimal is None or own - optimal <= 0.01 * abs(optimal):
            return
        if not _worth_having(game, run.policy):
            return
        wary = falls and _falls(game, played) < _falls(game, bold)
        choice = "avoids the edge" if wary else "allows for its random moves"
        advice = " A lower ε gets nearer." if is_far(run, score.value) else ""
        yield (
            f"On-policy {choice}, and is right to: with {100 * epsilon:.3g}% random moves its way "
            f"averages {number(own)}, but the optimal way {number(optimal)}.{advice}"
        )
    elif score.regret == 0 and falls and not game.has_event(Event.SLIPPED):
        count = _falls(game, played)
        if count >= 0.05:
            yield (
                f"It has found the best way, but it falls while it explores: {count:.2g} times "
                f"per {game.episode_noun}, with ε = {epsilon:.2g}."
            )


def _worth_having(game: Game, policy: np.ndarray) -> bool:
    """Whether the policy mostly gets where it is going. Giving up is safe too, but is not wise."""
    return not game.has_event(Event.ARRIVED) or times_per_episode(game, policy, Event.ARRIVED) > 0.5


def _falls(game: Game, policy: np.ndarray) -> float:
    return times_per_episode(game, policy, Event.FELL)


def times_per_episode(game: Game, policy: np.ndarray, event: Event) -> float:
    """How often it happens in an episode, on average."""
    table = game.require_table("Counting events")
    visits = expected_visits(game, policy)[0][table.observed].ravel()[table.pair]
    return float((visits * table.chance)[table.event & event > 0].sum())


def _about_slips(run: Run, solution: Solution) -> Iterator[str]:
    game, table = run.game, solution.table
    if not (game.has_event(Event.SLIPPED) and game.has_event(Event.FELL)):
        return
    into_a_wall = (table.event == Event.NOTHING) & (table.next == table.state)
    rightly_taken = (expected_visits(game, run.policy)[0] > 0) & (solution.gaps == 0)
    if rightly_taken[table.observed].ravel()[table.pair[into_a_wall]].any():
        yield "Moves slip to either side, so an arrow into a wall can be the safest way to go."


def _about_rare_states(run: Run) -> Iterator[str]:
    game = run.game
    if run.chooses_starts or not has_rare_states(game) or run.episodes < run.usual_episodes:
        return
    rare = run.counts.sum(axis=1)[game.live] < run.episodes / 2_000
    if run.score().regret and rare.mean() > 0.25:
        yield (
            f"{rare.mean():.0%} of states come up less than once in 2,000 {game.episode_noun}s, "
            f"so they are learned slowly. The method {FOCUSED.name} starts where it is unsure."
        )


def _about_near_ties(run: Run) -> Iterator[str]:
    game, score = run.game, run.score()
    if game.require_table("Near ties").has_cycles or run.episodes < _ENOUGH_FOR_NEAR_TIES:
        return
    wrong = mistakes(game, run.policy)
    if wrong and all(mistake.gap < NEAR_TIE for mistake in wrong):
        cost = f"{small(score.regret or 0)} per {game.episode_noun}"
        yield f"Only near ties are left: together they cost {cost}."
