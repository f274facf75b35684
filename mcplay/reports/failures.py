"""Why a run is far from the optimum, if it is, from its own numbers; and what works instead."""

from typing import Any

import numpy as np

from mcplay.learning import kernel_inputs as inputs
from mcplay.learning.defaults import settings_for
from mcplay.learning.methods import EXPLORING_STARTS, Q_LEARNING
from mcplay.learning.settings import OPTIONS, Settings
from mcplay.mdp.outcomes import END, Event
from mcplay.reports.report import Remedy
from mcplay.runs.q_table import QTable
from mcplay.solver.optimum import solve
from mcplay.solver.rounding import unit
from mcplay.solver.scoring import Score, expected_outcomes, expected_visits, mistakes
from mcplay.words import compact, number, plural

_FAR = 0.2  # of the optimum
_FEW_TRIES = 10
_PATIENCE = 1000  # episodes, after a map is edited


def failure(table: QTable) -> tuple[str, Remedy | None]:
    """One remark, on what is wrong and why, and what to try. Nothing, for a run that does well."""
    symptom = _symptom(table)
    if not symptom:
        return "", None
    if idling := _idling(table):
        return idling, None
    inherent = _of_whole_returns(table)
    if table.map_changes and not inherent and table.episodes - table.changed_at <= _PATIENCE:
        return _after_an_edit(table), None
    causes = (_no_reward, _untried_looks_best, _of_whole_returns, _cuts, _costliest_mistake)
    cause = next(filter(None, (find(table) for find in causes)), "")
    said = f"{symptom}: {cause}." if cause else f"{symptom}."
    if table.settings is None:  # a person's own learner, which only they can change
        more = table.episodes < table.usual_episodes
        usual = f"Train on: the usual is {compact(table.usual_episodes)} episodes."
        return f"{said} {usual if more else 'Try more episodes, or more exploring.'}", None
    return said, _remedy(table, table.settings, inherent=bool(cause) and cause == inherent)


def is_far(table: QTable, score: Score) -> bool:
    if score.value is None or score.optimal_value is None:
        return score.value is None
    # The optimum of a nearly fair game is about 0, so what is at stake gives the scale there.
    outcomes = table.game.require_table("A regret")
    stake = np.abs(outcomes.reward[outcomes.next == END]).max(initial=0)
    scale = max(abs(score.optimal_value), min(stake, unit(outcomes)) / 4)
    unavoidable = solve(table.game, score.gamma).shortfall
    return (score.regret or 0) - unavoidable > _FAR * scale


def _symptom(table: QTable) -> str:
    game = table.game
    if game.table is None:  # sampling a score takes time, so it is used only if it is there
        if table.is_scored and table.score.scored and not table.score.finishes:
            return "Its best play did not finish"
        if _no_reward(table):
            return "It has nothing to learn from"
        return "It seldom sees an ending" if _cuts(table) else ""
    if not table.score.finishes:
        return "Its best play may never finish" if (game.table.next == END).any() else ""
    if not is_far(table, table.score):
        return ""
    if game.time_limit and (late := expected_visits(game, table.policy)[1]) > 0.25:
        return f"{late:.0%} of its best {game.episode_noun}s run out of time"
    return "It is far off"


def _after_an_edit(table: QTable) -> str:
    one_step = table.settings and table.settings.how.one_step
    learns = "after every step" if one_step else "from the returns that follow"
    return f"Its best play is no good on the new map yet. It corrects its table {learns}."


def _idling(table: QTable) -> str:
    game, outcomes = table.game, table.game.table
    if outcomes is None or table.score.finishes or table.episodes < table.usual_episodes:
        return ""
    idle = (outcomes.next == outcomes.state) & (outcomes.reward == 0)
    for mistake in mistakes(game, table.policy):
        s, a = game.state(mistake.observation), game.actions.index(mistake.action)
        if table.q[s, a] > 0 and idle[outcomes.outcomes(outcomes.entries[s], a)].all():
            where, action, _ = mistake.names(game)
            return (
                f"Its best play never finishes: on {where} it takes action {action}, which changes "
                f"nothing and at γ = {table.gamma:g} costs too little to notice. Leave that action "
                "out of the game, or try a lower γ."
            )
    return ""


def _no_reward(table: QTable) -> str:
    outcomes = table.game.table
    # Rewards of both signs could have cancelled out, but then they have left their mark on Q.
    none_cancel = outcomes.reward.min() >= 0 if outcomes else not table.q.any()
    if table.totals[inputs.REWARD] == 0 and none_cancel:
        return f"no {table.game.episode_noun} has earned a reward yet"
    return ""


def _untried_looks_best(table: QTable) -> str:
    outcomes, settings = table.game.table, table.settings
    hopeful = outcomes and settings and settings.initial_q == 0 and outcomes.reward.max() < 0
    if hopeful and _stopped_passes(table):
        return "at Q = 0 untried moves look best, so backward passes stop almost at once"
    return ""


def _of_whole_returns(table: QTable) -> str:
    """A cause that lies in Monte Carlo itself, which judges a move by all that follows it."""
    if table.settings is None or table.settings.how.one_step:
        return ""
    return _giving_up(table) or _stopped_passes(table) or _swamped(table)


def _giving_up(table: QTable) -> str:
    game, outcomes = table.game, table.game.table
    if outcomes is None or not table.score.finishes:
        return ""
    ends = outcomes.next == END
    worst = outcomes.reward[ends].min(initial=0)
    if worst == 0 or (outcomes.reward[ends] == worst).all() or not outcomes.has_cycles:
        return ""
    if expected_outcomes(game, table.policy)[ends & (outcomes.reward == worst)].sum() < 0.9:
        return ""
    return (
        f"it gives up for {number(worst)}. Whole returns, at {_lately(table)} lately, show it no "
        "better end"
    )


def _stopped_passes(table: QTable) -> str:
    if not (table.settings and table.settings.how.weighs_returns):
        return ""
    if table.map_changes and table.is_scored and not table.score.finishes:
        return "it learns only from the greedy moves that end an episode, and so not from a loop"
    used = table.counts.sum() / table.steps
    if used > 0.5:
        return ""
    return (
        f"a backward pass stops at the last move that was not greedy, so only {100 * used:.2g}% "
        "of its steps teach it"
    )


def _swamped(table: QTable) -> str:
    """Exploring play falls so often that the falls, and not the move, decide each return."""
    game, explores = table.game, table.settings and table.settings.how.explores
    if not (explores and game.has_event(Event.FELL) and table.episodes >= table.usual_episodes):
        return ""
    return (
        f"a move is judged by its whole return, with every later fall. Its {game.episode_noun}s "
        f"average {_lately(table)} lately, so getting a little further counts for nothing"
    )


def _lately(table: QTable) -> str:
    return number(table.curve().reward[-1])


def _cuts(table: QTable) -> str:
    cut, noun = table.curve().cut[-1], table.game.episode_noun
    if cut > 0.5 and table.episodes >= 5:
        return f"lately {cut:.0%} of {noun}s are stopped at {table.max_steps:,} steps"
    return ""


def _costliest_mistake(table: QTable) -> str:
    game = table.game
    if game.table is None or table.settings is None or not table.score.finishes:
        return ""
    wrong = mistakes(game, table.policy, table.score_gamma)
    if not wrong:
        return ""
    s = game.state(wrong[0].observation)
    where, better = game.place_of(s, in_full=True), wrong[0].names(game)[2]
    both = [game.actions.index(action) for action in (wrong[0].action, wrong[0].better)]
    tries, (q_taken, q_better) = int(table.counts[s, both[1]]), table.q[s, both]
    if tries < _FEW_TRIES:
        has = f"only {plural(tries, 'result')}" if tries else "no result yet"
        return f"on {where} the best move is {better}, and it has {has} for that"
    if q_taken - q_better < 2 * np.hypot(*table.standard_errors[s, both]):
        return f"its estimates are too noisy to pick the best move, as on {where}"
    return f"on {where} the best move, {better}, has done poorly with the play that followed it"


def _remedy(table: QTable, settings: Settings, inherent: bool) -> Remedy | None:
    """The usual settings, then the usual length, then a method that needs less."""
    game = table.game
    kept: dict[str, Any] = {"method": settings.method, "seed": settings.seed}
    if settings.score_gamma != 1:  # it is the goal, so it is not ours to change
        kept["gamma"] = settings.score_gamma
    usual = settings_for(game, **kept)
    changed = [
        f"{name.replace('_', '-')} {str(getattr(usual, name)).removesuffix('.0')}"
        for name in OPTIONS
        if settings.how.has(name) and getattr(settings, name) != getattr(usual, name)
    ]
    if not inherent:
        if settings.textbook:
            return Remedy("it with textbook off", game, kept)
        if changed:
            which = " and ".join(changed) if len(changed) < 3 else "settings"
            return Remedy(f"the usual {which}", game, kept)
        if table.episodes < table.usual_episodes:
            return Remedy(f"the usual {compact(table.usual_episodes)} episodes", game, kept)
    if settings.how is not Q_LEARNING:
        name = f"{Q_LEARNING.name}, which learns from every step"
        return Remedy(name, game, kept | {"method": Q_LEARNING.name})
    if game.table:
        name = f"{EXPLORING_STARTS.name}, which sees every state"
        return Remedy(name, game, kept | {"method": EXPLORING_STARTS.name})
    return Remedy("ten times the episodes", game, kept, 10 * table.episodes)
