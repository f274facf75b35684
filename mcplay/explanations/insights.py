"""One sentence each on the things that puzzle students about a run, when they apply."""

from collections.abc import Iterator

from mcplay.games.table import Event
from mcplay.solver.scoring import NEAR_TIE, expected_visits, mistakes
from mcplay.training.run import Run
from mcplay.words import number


def insights(run: Run) -> list[str]:
    """The most pressing first."""
    return list(_insights(run)) if run.episodes else []


def _insights(run: Run) -> Iterator[str]:
    game, curve = run.game, run.curve()
    if curve.cut[-1] > 0.5 and run.episodes >= 5:
        yield (
            f"Most episodes ({curve.cut[-1]:.0%} lately) are being cut at {run.cap:,} steps, "
            "so the agent seldom learns how one ends."
        )
    if game.table is None:
        return

    score = run.score()
    if not score.finishes:
        if run.settings.how.weighs_returns and run.settings.initial_q == 0 and game.board:
            yield (
                "The greedy policy loops: at Q = 0, untried moves look better than any tried "
                "one, so each backward pass stops at its first step."
            )
        else:
            yield "The greedy policy loops: it may never reach the end, so it has no value."
    elif game.time_limit and (late := expected_visits(game, run.policy)[1]) > 0.25:
        yield f"The greedy policy loops or dawdles: {late:.0%} of its episodes run out of time."
    elif game.name == "cliff":
        yield from _about_the_edge(run)
    elif game.has_event(Event.SLIPPED):
        yield "Moves slip to either side, so an arrow into a wall can be the safest way to go."
    elif game.rules and score.regret and run.episodes >= 10_000:
        wrong = mistakes(game, run.policy)
        if all(mistake.gap < NEAR_TIE for mistake in wrong):
            yield f"Only near ties are left: together they cost {number(score.regret)} a hand."
        elif run.settings.how.values_its_exploring and (run.epsilon or 0) >= 0.2:
            yield "On-policy values include the random moves, so a high ε makes hitting look worse."


def _about_the_edge(run: Run) -> Iterator[str]:
    if not run.epsilon or run.episodes < 100:
        return
    width = len(run.game.board[0])
    (path,) = run.game.paths(run.actions)
    on_the_edge = sum(s // width == 2 and 0 < s % width < width - 1 for s in path)
    if run.settings.how.values_its_exploring and on_the_edge <= 3:
        yield (
            f"On-policy avoids the edge, and is right to: with ε = {run.epsilon:.2g}, "
            "exploring there means falling."
        )
    elif not run.settings.how.on_policy and run.score().regret == 0:
        yield "Learning off-policy finds the edge path, but it falls while it explores."
