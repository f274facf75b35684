"""Whether an agent's choice in one state is right, and how much that matters, in words."""

import numpy as np

from mcplay.explanations.costs import small
from mcplay.explanations.snapshot import Snapshot
from mcplay.solver.exploring import best_while_exploring
from mcplay.solver.optimum import TIE
from mcplay.solver.scoring import NEAR_TIE
from mcplay.training.run import Run

_QUICKLY_SOLVED = 2_000  # states


def verdict(snapshot: Snapshot, observation: int) -> str:
    if snapshot.solution is None:
        return "The true values are not known for this game."
    run, game = snapshot.run, snapshot.game
    gaps, chosen = snapshot.lost.gaps[observation], int(run.actions[observation])
    best = int(snapshot.solution.actions[observation])

    def name(action: int) -> str:
        return f"“{game.action_name(action)}”"  # or "right" would read as "correct"

    if not run.visited[observation]:
        return f"Never visited, so the agent knows nothing here. The best choice is {name(best)}."
    if not gaps[chosen]:
        rivals = [
            a for a in np.argsort(gaps).tolist() if a != chosen and game.legal[observation, a]
        ]
        if not rivals:
            return f"{name(chosen)} is the only choice here."
        return (
            f"Correct: nothing beats {name(chosen)}. {_runner_up(name(rivals[0]), gaps[rivals[0]])}"
        )

    gap, cost = float(gaps[chosen]), float(snapshot.costs[observation])
    finishes = bool(snapshot.score and snapshot.score.finishes)
    if gap == np.inf:
        return f"Wrong: after {name(chosen)} the agent may never finish. {name(best)} is better."
    if max(gap, cost if finishes else 0) < NEAR_TIE:
        text = f"A near tie: {name(best)} is better, but only by {small(gap)}."
    elif _suits_an_explorer(snapshot, observation):
        text = (
            f"Correct while it explores, at ε = {run.epsilon:.2g}. "
            f"With no random moves, {name(best)} is better by {small(gap)}."
        )
    else:
        text = f"Wrong: {name(best)} is better, by {small(gap)} each time."
    met = float(snapshot.met[observation])
    if not met:
        return f"{text} Its best play never comes here, so it costs nothing."
    if not finishes:
        return text
    often = f"once in {1 / met:,.0f} episodes" if met < 0.5 else f"{small(met)} times an episode"
    often = "once an episode" if f"{met:.2g}" == "1" else often
    discounted = "" if run.gamma == 1 else ", discounted"
    return f"{text} It comes up {often}, and costs {small(cost)} an episode{discounted}."


def _runner_up(action: str, gap: float) -> str:
    if not gap:
        return f"{action} is as good."
    if gap == np.inf:
        return f"After {action} it might never finish."
    if gap < NEAR_TIE:
        return f"It is a near tie, though: {action} is worse by only {small(gap)}."
    return f"Choosing {action} would cost {small(gap)} each time."


def explores_on_policy(snapshot: Snapshot) -> bool:
    """Whether the agent's Q is of a policy that goes on making random moves."""
    run = snapshot.run
    return isinstance(run, Run) and bool(run.epsilon) and run.settings.how.values_its_exploring


def _suits_an_explorer(snapshot: Snapshot, observation: int) -> bool:
    """Whether the choice is truly the best for an on-policy agent that goes on exploring."""
    run, table = snapshot.run, snapshot.game.require_table("A verdict")
    if not explores_on_policy(snapshot) or table.n_states > _QUICKLY_SOLVED:
        return False
    q = best_while_exploring(run.game, run.epsilon, run.gamma)[1]
    here = q[table.entries[observation]]
    return bool(here[run.actions[observation]] >= here.max() - TIE)
