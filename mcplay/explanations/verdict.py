"""Whether an agent's choice in one state is right, and how much that matters, in words."""

import numpy as np

from mcplay.explanations.snapshot import Snapshot
from mcplay.solver.exploring import best_while_exploring
from mcplay.solver.optimum import TIE
from mcplay.solver.scoring import NEAR_TIE
from mcplay.words import number

_QUICKLY_SOLVED = 2_000  # states


def verdict(snapshot: Snapshot, observation: int) -> str:
    if snapshot.solution is None:
        return "The true values are not known for this game."
    name, gaps = snapshot.game.action_name, snapshot.solution.gaps[observation]
    chosen = int(snapshot.run.actions[observation])
    best = " or ".join(map(name, np.flatnonzero(gaps == 0)[:3].tolist()))
    if not snapshot.run.visited[observation]:
        return f"Never visited, so the agent knows nothing here. The best action is {best}."
    if not gaps[chosen]:
        rivals = [action for action in np.argsort(gaps).tolist() if action != chosen]
        runners_up = (_runner_up(name(rival), gaps[rival]) for rival in rivals[:1])
        return f"Right: {name(chosen)} is best." + "".join(runners_up)

    gap, met = float(gaps[chosen]), float(snapshot.met[observation])
    if gap < NEAR_TIE:
        text = f"A near tie: {best} is better, but only by {number(gap)}."
    elif snapshot.game.board and _suits_an_explorer(snapshot, observation):
        epsilon = f"ε = {snapshot.run.epsilon:.2g}"
        text = f"Right while it explores, at {epsilon}. At 0, {best} would gain {number(gap)}."
    else:
        text = f"Wrong: {best} is better, by {number(gap)} each time."
    if not met:
        return f"{text} The greedy policy never comes here, so it costs nothing."
    if not (snapshot.score and snapshot.score.finishes):
        return text
    often = f"once in {1 / met:,.0f} episodes" if met < 0.5 else f"{met:.2g} times an episode"
    often = "once an episode" if f"{met:.2g}" == "1" else often
    return f"{text} It comes up {often}, so it costs {small(gap * met)} an episode."


def small(cost: float) -> str:
    """Two significant digits, however many zeros come first."""
    if cost >= 2:
        return number(cost)
    return np.format_float_positional(cost, 2, fractional=False, trim="-")


def _runner_up(action: str, gap: float) -> str:
    if not gap:
        return f" So is {action}."
    if gap < NEAR_TIE:
        return f" It is a near tie, though: {action} is worse by only {number(gap)}."
    return f" Choosing {action} would cost {number(gap)} each time."


def _suits_an_explorer(snapshot: Snapshot, observation: int) -> bool:
    """Whether the choice is truly the best for an on-policy agent that goes on exploring."""
    run, table = snapshot.run, snapshot.game.require_table("A verdict")
    if not run.epsilon or not run.settings.how.values_its_exploring:
        return False
    if table.n_states > _QUICKLY_SOLVED:
        return False
    q = best_while_exploring(run.game, run.epsilon, run.settings.gamma)[1]
    here = q[table.entries[observation]]
    return bool(here[run.actions[observation]] >= here.max() - TIE)
