"""Whether an agent's choice in one state is right, and how much that matters, in words."""

import numpy as np

from mcplay.runs.q_table import QTable
from mcplay.solver.exploring import best_while_exploring
from mcplay.solver.rounding import tie
from mcplay.words import small

_QUICKLY_SOLVED = 2_000  # states


def verdict(table: QTable, observation: int) -> str:
    if table.solution is None:
        return "The true values are not known for this game."
    game, near_tie = table.game, table.solution.near_tie
    gaps, chosen = table.lost.gaps[observation], int(table.actions[observation])
    best = int(table.solution.actions[observation])

    def name(action: int) -> str:
        return f"“{game.action_name(action)}”"  # or "right" would read as "correct"

    if not table.visited[observation]:
        return f"Never visited, so the agent knows nothing here. The best choice is {name(best)}."
    if not gaps[chosen]:
        rivals = [
            a for a in np.argsort(gaps).tolist() if a != chosen and game.legal[observation, a]
        ]
        if not rivals:
            return f"{name(chosen)} is the only choice here."
        runner_up = _runner_up(name(rivals[0]), gaps[rivals[0]], near_tie)
        return f"Correct: nothing beats {name(chosen)}. {runner_up}"

    gap, cost = float(gaps[chosen]), float(table.costs[observation])
    finishes = table.score.finishes
    if gap == np.inf:
        return f"Wrong: after {name(chosen)} the agent may never finish. {name(best)} is better."
    if max(gap, cost if finishes else 0) < near_tie:
        text = f"A near tie: {name(best)} is better, but only by {small(gap)}."
    elif _suits_an_explorer(table, observation):
        text = (
            f"Correct while it explores, at ε = {table.epsilon:.2g}. "
            f"With no random moves, {name(best)} is better by {small(gap)}."
        )
    else:
        text = f"Wrong: {name(best)} is better, by {small(gap)} each time."
    met = float(table.met[observation])
    if not met:
        return f"{text} Its best play never comes here, so it costs nothing."
    if not finishes:
        return text
    often = f"once in {1 / met:,.0f} episodes" if met < 0.5 else f"{small(met)} times an episode"
    often = "once an episode" if f"{met:.2g}" == "1" else often
    discounted = "" if table.score_gamma == 1 else ", discounted"
    return f"{text} It comes up {often}, and costs {small(cost)} an episode{discounted}."


def _runner_up(action: str, gap: float, near_tie: float) -> str:
    if not gap:
        return f"{action} is as good."
    if gap == np.inf:
        return f"After {action} it might never finish."
    if gap < near_tie:
        return f"It is a near tie, though: {action} is worse by only {small(gap)}."
    return f"Choosing {action} would cost {small(gap)} each time."


def explores_on_policy(table: QTable) -> bool:
    """Whether the agent's Q is of a policy that goes on making random moves."""
    return bool(table.epsilon and table.settings and table.settings.how.values_its_exploring)


def _suits_an_explorer(table: QTable, observation: int) -> bool:
    """Whether the choice is truly the best for an on-policy agent that goes on exploring."""
    outcomes = table.game.require_table("A verdict")
    if not explores_on_policy(table) or outcomes.n_states > _QUICKLY_SOLVED:
        return False
    q = best_while_exploring(table.game, table.epsilon, table.gamma)[1]
    here = q[outcomes.entries[observation]]
    return bool(here[table.actions[observation]] >= here.max() - tie(outcomes, here.max()))
