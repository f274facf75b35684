"""Reports on exact values: a game's solution, and a prediction beside the truth."""

from typing import Any

from mcplay.reports.report import Report, Table
from mcplay.runs.estimates import Doubt, Estimates
from mcplay.runs.prediction import Prediction
from mcplay.solver.optimum import Solution
from mcplay.solver.rounding import decimals
from mcplay.words import number

_STATES_SHOWN = 20


def solution_report(solution: Solution) -> Report:
    game = solution.game
    within = f" within {game.time_limit:,} steps" if game.time_limit else ""
    value = round(solution.value, decimals(solution.tie) - 2)
    optimum = f"{value:.10g}{within}, at γ = {solution.gamma:g}"
    facts = [("game", game.name), ("optimum", optimum)]
    if solution.gamma == 1 and (edge := game.house_edge(solution.value)):
        facts.append(("edge", f"{edge} to the house"))
    if solution.shortfall:
        proved = "; the optimum takes a player who sees the clock"
        why = proved if solution.clock_regret else ", the best table that was found"
        facts.append(("policy", number(solution.value - solution.shortfall) + why))
    return Report(game.name, facts)


def prediction_report(
    prediction: Prediction,
    policy: str = "the policy",
    behavior: str | None = "another's play",
    everything: bool = False,
) -> Report:
    """`policy` and `behavior` are their names. With `everything` it lists every state, and Q."""
    game, v, q = prediction.game, prediction.flat_v, prediction.flat_q
    met = v.samples.nonzero()[0].tolist()
    shown = met if everything else sorted(met, key=lambda s: -v.samples[s])[:_STATES_SHOWN]
    rows, doubts = [], set()

    def add_row(state: str, what: str, estimates: Estimates, at: Any) -> None:
        doubts.add(Doubt(estimates.doubt[at]))
        rows.append([state, what, *estimates.cells(at), f"{estimates.samples[at]:,}"])

    for s in shown:
        add_row(game.describe(s), "V", v, s)
        for action in q.samples[s].nonzero()[0] if everything or s == prediction.start else ():
            add_row("", f"Q {game.action_name(action)}", q, (s, action))
    states = Table(("state", "", "estimate", "± s.e.", "exact", "episodes"), rows, "<<>>>>")

    how = f"{policy} on {game.name}, γ = {prediction.gamma:g}"
    if (prediction.behavior != prediction.target).any():
        how += f", from {behavior or 'its own ε-soft play'} by {prediction.estimator} sampling"
    facts = [
        ("policy", how),
        ("from", "the start" if prediction.start is None else game.describe(prediction.start)),
        ("episodes", f"{prediction.episodes:,}"),
        ("estimate", prediction.estimate_text),
        ("exact", number(prediction.exact)),
    ]
    notes = [*prediction.notes]
    notes += [
        f"{d.label}: no standard error, as {d.reason}." for d in sorted(doubts - {Doubt.NONE})
    ]
    if len(shown) < len(met):
        notes.append(f"These are the most visited of {len(met):,} states.")
    return Report(game.name, facts, [states], notes)
