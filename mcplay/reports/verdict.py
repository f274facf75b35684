"""Whether an agent's choice in one state is right, and how much that matters, in words."""

from collections.abc import Callable

import numpy as np

from mcplay.reports.grid import Mark, exploring_gaps, marks_of
from mcplay.runs.q_table import QTable
from mcplay.words import small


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
    mark = marks_of(table)[observation]
    if mark == Mark.NEAR_TIE:
        text = f"A near tie: {name(best)} is better, but only by {small(gap)}."
    elif mark == Mark.EXPLORING:
        text = _while_exploring(table, observation, name)
        text += f" With no random moves, {name(best)} is better by {small(gap)}."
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


def _while_exploring(table: QTable, observation: int, name: Callable[[int], str]) -> str:
    all_gaps = exploring_gaps(table)
    assert all_gaps is not None and table.solution is not None
    gaps, chosen = all_gaps[observation], int(table.actions[observation])
    exploring = f"while it explores, at ε = {table.epsilon:.2g}"
    if gaps[chosen] <= table.solution.tie:
        return f"Correct {exploring}."
    optimal = np.flatnonzero(table.game.legal[observation] & (table.lost.gaps[observation] == 0))
    boldest, best = int(optimal[gaps[optimal].argmax()]), int(gaps.argmin())
    return (
        f"Wary: {exploring}, it beats {name(boldest)}, "
        f"but {name(best)} is better by {small(float(gaps[chosen]))}."
    )
