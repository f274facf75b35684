"""The report on a learned table: its figures, and a word on each thing that puzzles students."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from mcplay.learning.defaults import has_rare_states
from mcplay.learning.methods import FOCUSED
from mcplay.mdp.game import Game
from mcplay.mdp.outcomes import Event
from mcplay.mdp.policy import soften
from mcplay.reports.commentary import about_stretches
from mcplay.reports.failures import failure, is_far
from mcplay.reports.report import Fact, Remedy, Report, at_gamma, score_facts
from mcplay.runs.q_table import QTable
from mcplay.runs.run import Run
from mcplay.solver.exploring import optimal_way_while_exploring
from mcplay.solver.optimum import Solution
from mcplay.solver.scoring import (
    exact_score,
    exact_value,
    expected_visits,
    mistakes,
    times_per_episode,
)
from mcplay.words import compact, number, plural, small

_SETTLED = 100  # episodes; before that, a greedy policy is mostly chance
_ENOUGH_FOR_NEAR_TIES = 10_000


class Snapshot(NamedTuple):
    """A run at one moment, for a screen. All that is slow to work out has been worked out."""

    table: QTable
    report: Report

    @classmethod
    def of(cls, run: Run, sample: bool = False) -> "Snapshot":
        """Without `sample`, a stepped game is left unscored."""
        run.score_checkpoints()
        table = run.scored_table() if sample or run.game.table else run.table()
        if table.solution:
            _ = table.met, table.lost, table.true_q
        return cls(table, run_report(table))


def run_report(table: QTable) -> Report:
    """A stepped game's score is in it only if that has been sampled."""
    notes, remedy = _remarks(table) if table.episodes else ([], None)
    if rerouted := _about_rerouting(table):
        notes.insert(0, rerouted)
    if table.settings and (caveat := about_stretches(table.settings)):
        notes.insert(0, caveat)
    facts = _run_facts(table) + (score_facts(table.score) if table.is_scored else [])
    if table.trained and table.error_measure.predicts:
        facts.append(("RMS error", f"{number(table.rms_error)}, of {table.error_measure.about}"))
    return Report(f"{table.game.name}, {table.label}", facts, notes=notes, remedy=remedy)


def _run_facts(table: QTable) -> list[Fact]:
    """What it is a table for, and where it came from."""
    game = table.game
    if not table.trained:
        return [("game", game.name), ("table", table.label)]
    textbook = ", textbook" if table.settings and table.settings.textbook else ""
    cut = f", {table.cut:,} cut" if table.cut else ""
    return [
        ("game", game.name + ("" if game.table else f" (stepped: {game.why_no_table})")),
        ("method", f"{table.label}{textbook}, seed {table.seed}"),
        ("episodes", f"{table.episodes:,} ({plural(table.steps, 'step')}{cut})"),
        *(("ε", f"{a:g} to {b:g} at episode {n:,}") for n, a, b in table.epsilon_changes),
        *(("map", f"edited at episode {change.episode:,}") for change in table.map_changes),
    ]


def brief_facts(table: QTable) -> list[Fact]:
    """For one line, the most important first."""
    episodes = f"{table.episodes:,}" if table.episodes < 1e7 else compact(table.episodes)
    facts = [("episode", episodes)] if table.trained else []
    if not table.is_scored:
        facts.append(("value", "sampled when done"))
    elif (score := table.score).exact and not score.finishes:
        facts.append((f"its best play{at_gamma(score.gamma)}", "may never finish"))
    else:
        facts.append((f"value{at_gamma(score.gamma)}", score.brief if score.exact else str(score)))
        if score.undiscounted:
            facts.append(("undiscounted", score.undiscounted.brief))
        if score.exact:
            facts.append(("regret", number(score.regret)))
    if table.gamma != table.score_gamma:
        facts.append(("γ", f"{table.gamma:g}"))
    if table.epsilon is not None:
        facts.append(("ε", f"{table.epsilon:.2g}"))
    if table.cut:
        facts.append(("unfinished", compact(table.cut)))
    return [*facts, ("seed", str(table.seed))] if table.trained else facts


def _remarks(table: QTable) -> tuple[list[str], Remedy | None]:
    solution = table.solution
    settled = solution and table.episodes >= _SETTLED and table.score.finishes
    # What exploring explains is no failure of the run, however far from the optimum it is.
    if settled and (said := [*_about_exploring(table)]):
        return said, None
    why, remedy = failure(table)
    if why or not (solution and settled):
        return [why] if why else [], remedy
    remarks = (
        *_about_the_discount(table, solution),
        *_about_slips(table, solution),
        *_about_rare_states(table),
        *_about_near_ties(table, solution),
    )
    return [*remarks], None


def has_found_a_way(table: QTable) -> bool:
    """Whether its best play gets where it is going, by more than early luck."""
    settled = table.solution is not None and table.episodes - table.changed_at >= _SETTLED
    return settled and table.score.finishes and _worth_having(table.game, table.policy)


def _about_rerouting(table: QTable) -> str:
    if not (table.map_changes and table.solution and table.score.finishes):
        return ""
    values = table.curve(since_change=True).value
    if np.isinf(values[:1]).any() and _worth_having(table.game, table.policy):
        return "The edit blocked its way, and it has found another."
    return ""


def _about_exploring(table: QTable) -> Iterator[str]:
    game, epsilon, gamma = table.game, table.epsilon, table.score_gamma
    if not (epsilon and table.settings):
        return
    played = soften(table.policy, epsilon, game.legal)
    falls = game.has_event(Event.FELL)
    if table.settings.how.on_policy and table.score.regret:
        if (not falls and epsilon < 0.2) or not _worth_having(game, table.policy):
            return
        bold = optimal_way_while_exploring(game, epsilon, gamma)
        own, optimal = exact_value(game, played, gamma), exact_value(game, bold, gamma)
        if own is None or optimal is None or own - optimal <= 0.01 * abs(optimal):
            return
        wary = falls and _falls(game, played) < _falls(game, bold)
        choice = "avoids the edge" if wary else "allows for its random moves"
        advice = " A lower ε gets nearer." if is_far(table, table.score) else ""
        yield (
            f"{table.settings.method.capitalize()} {choice}, and is right to: with "
            f"{100 * epsilon:.3g}% random moves its way averages {number(own)}{at_gamma(gamma)}, "
            f"but the optimal way at best {number(optimal)}.{advice}"
        )
    elif table.score.regret == 0 and falls and not game.has_event(Event.SLIPPED):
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


def _about_the_discount(table: QTable, solution: Solution) -> Iterator[str]:
    if table.score_gamma == 1:
        return
    perfect = exact_score(table.game, solution.policy)
    if perfect.optimal_value is not None and is_far(table, perfect):
        result = f"score {perfect} undiscounted" if perfect.finishes else "never finish"
        yield (
            f"At γ = {table.score_gamma:g} late rewards count for so little that even a perfect "
            f"learner would {result}. A γ nearer 1 looks further ahead."
        )


def _about_slips(table: QTable, solution: Solution) -> Iterator[str]:
    game, outcomes = table.game, solution.table
    if not (game.has_event(Event.SLIPPED) and game.has_event(Event.FELL)):
        return
    into_a_wall = (outcomes.event == Event.NOTHING) & (outcomes.next == outcomes.state)
    rightly_taken = (expected_visits(game, table.policy)[0] > 0) & (solution.gaps == 0)
    if rightly_taken.ravel()[outcomes.observed_pair[into_a_wall]].any():
        yield "Moves slip to either side, so an arrow into a wall can be the safest way to go."


def _about_rare_states(table: QTable) -> Iterator[str]:
    game = table.game
    if table.chooses_starts or not has_rare_states(game) or table.episodes < table.usual_episodes:
        return
    rare = table.counts.sum(axis=1)[game.live] < table.episodes / 2_000
    if table.score.regret and rare.mean() > 0.25:
        yield (
            f"{rare.mean():.0%} of states come up less than once in 2,000 {game.episode_noun}s, "
            f"so they are learned slowly. The method {FOCUSED.name} starts where it is unsure."
        )


def _about_near_ties(table: QTable, solution: Solution) -> Iterator[str]:
    game = table.game
    if solution.table.has_cycles or table.episodes < _ENOUGH_FOR_NEAR_TIES:
        return
    wrong = mistakes(game, table.policy, table.score_gamma)
    if wrong and all(mistake.gap < solution.near_tie for mistake in wrong):
        cost = f"{small(table.score.regret or 0)} per {game.episode_noun}"
        yield f"Only near ties are left: together they cost {cost}."
