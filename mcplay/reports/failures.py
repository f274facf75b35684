"""Why a run is far from the optimum, if it is, from its own numbers; and what works instead."""

from functools import lru_cache
from typing import Any

import numpy as np

from mcplay.learning import kernel_inputs as inputs
from mcplay.learning.defaults import settings_for, step_cost
from mcplay.learning.methods import EXPLORING_STARTS, Q_LEARNING
from mcplay.learning.settings import OPTIONS, Settings
from mcplay.mdp.game import Game
from mcplay.mdp.outcomes import END, Event, OutcomeTable
from mcplay.mdp.policy import uniform
from mcplay.reports.report import Remedy
from mcplay.runs.q_table import QTable
from mcplay.solver.optimum import solve
from mcplay.solver.rounding import unit
from mcplay.solver.scoring import (
    Score,
    exact_score,
    expected_outcomes,
    expected_visits,
    mistakes,
)
from mcplay.words import as_typed, compact, number, plural

_FAR = 0.2  # of the optimum
_FEW_TRIES = 10
_RARE = 1e-3  # times in an episode
_PATIENCE = 1000  # episodes, after a map is edited
_HURRY = 0.9  # a γ


def failure(table: QTable) -> tuple[str, Remedy | None]:
    """One remark, on what is wrong and why, and what to try. Nothing, for a run that does well."""
    symptom = _symptom(table)
    if not symptom:
        return "", None
    inherent = _of_whole_returns(table)
    if table.map_changes and not inherent and table.episodes - table.changed_at <= _PATIENCE:
        return _after_an_edit(table), None
    causes = (
        _no_reward,
        _untried_looks_best,
        _short_sight,
        _of_whole_returns,
        _idling,
        _cuts,
        _costliest_mistake,
    )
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
    can_lose = outcomes.reward.min() < 0
    stake = np.abs(outcomes.reward[outcomes.next == END]).max(initial=0) if can_lose else 0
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
                f"on {where} it takes action {action}, which changes nothing and at "
                f"γ = {table.gamma:g} costs too little to notice"
            )
    return ""


def _short_sight(table: QTable) -> str:
    if table.score_gamma != 1 or not _loses_most(table, table.gamma):
        return ""
    perfect = _perfect_score(table.game, table.gamma)
    result = f"score only {perfect}" if perfect.finishes else "never finish"
    return f"it learns at γ = {table.gamma:g}, where a perfect learner would {result}"


def _loses_most(table: QTable, gamma: float) -> bool:
    """Whether a perfect learner at that discount would have over half of this run's regret."""
    if gamma == 1 or not table.score.finishes or not table.solution:
        return False
    perfect, unavoidable = _perfect_score(table.game, gamma), table.solution.shortfall
    if perfect.regret is None:
        return True
    return perfect.regret - unavoidable > ((table.score.regret or 0) - unavoidable) / 2


@lru_cache(maxsize=16)
def _perfect_score(game: Game, gamma: float) -> Score:
    """Undiscounted, of the best policy at `gamma`."""
    return exact_score(game, solve(game, gamma).policy)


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
    if table.settings is None or table.settings.how.one_step or table.settings.stretch:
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
    had_time = table.map_changes or table.episodes >= table.usual_episodes
    if had_time and table.is_scored and not table.score.finishes and not _cuts(table):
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
    among_falls = game.table and step_cost(game.table) and game.has_event(Event.FELL)
    if not (explores and among_falls and table.episodes >= table.usual_episodes):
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
    """The usual settings, then the usual length, then a discount or a method that suits better."""
    game = table.game
    kept: dict[str, Any] = {"method": settings.method, "seed": settings.seed}
    usual_gamma = settings_for(game, **kept).gamma
    if settings.score_gamma != 1:  # it is the goal, so it is not ours to change
        kept["gamma"] = settings.score_gamma
    elif settings.gamma > usual_gamma and _loses_most(table, usual_gamma):
        kept |= {"gamma": settings.gamma, "score_gamma": 1}
    same = kept | {"stretch": settings.stretch} if settings.stretch else kept
    if not inherent and (remedy := _as_usual(table, settings, same)):
        return remedy

    # One-step methods learn most from a run, but only once play has stumbled on a reward.
    hidden = bool(_no_reward(table)) or _prize_is_rare(game)
    better = EXPLORING_STARTS if hidden and game.table else Q_LEARNING
    if _short_sight(table):
        return _looking_further(table, kept | {"method": better.name})
    if game.table and _can_wait(game.table) and not table.score.finishes and not hidden:
        return _hurrying(table, kept)
    if hidden and not game.table:
        hopeful = {"method": Q_LEARNING.name, "initial_q": 1}
        return Remedy(f"{Q_LEARNING.name} with hope in untried moves", game, kept | hopeful)
    if settings.how is Q_LEARNING and game.table:
        better = EXPLORING_STARTS
    if settings.how is better or (hidden and settings.how.chooses_starts):
        return Remedy("ten times the episodes", game, same, 10 * table.episodes)
    why = "sees every state" if better.chooses_starts else "learns from every step"
    return Remedy(f"{better.name}, which {why}", game, kept | {"method": better.name})


def _as_usual(table: QTable, settings: Settings, kept: dict[str, Any]) -> Remedy | None:
    game = table.game
    if settings.textbook:
        return Remedy("it with textbook off", game, kept)
    usual = settings_for(game, **kept)
    changed = [
        f"{name.replace('_', '-')} {as_typed(getattr(usual, name))}"
        for name in OPTIONS
        if settings.how.has(name) and getattr(settings, name) != getattr(usual, name)
    ]
    if changed:
        which = " and ".join(changed) if len(changed) < 3 else "settings"
        return Remedy(f"the usual {which}", game, kept)
    if table.episodes < table.usual_episodes:
        return Remedy(f"the usual {compact(table.usual_episodes)} episodes", game, kept)
    return None


def _looking_further(table: QTable, kept: dict[str, Any]) -> Remedy | None:
    """The strongest discount that is weak enough, as noise adds up the more under a weak one."""
    if table.game.table and _can_wait(table.game.table):
        return None  # any nearer to 1 than the usual, and waiting would look best
    gammas = [gamma for gamma in (0.99, 0.999, 0.9999) if not _loses_most(table, gamma)]
    return _at_gamma(table, kept, gammas[0]) if gammas and gammas[0] > table.gamma else None


def _hurrying(table: QTable, kept: dict[str, Any]) -> Remedy | None:
    """A discount under which waiting costs more than the noise in the other estimates."""
    if table.score_gamma != 1 or table.gamma <= _HURRY:
        return None
    return _at_gamma(table, kept | {"method": EXPLORING_STARTS.name}, _HURRY)


def _at_gamma(table: QTable, kept: dict[str, Any], gamma: float) -> Remedy:
    """With that discount as a means, so that the reports stay undiscounted."""
    chosen = kept | {"gamma": gamma, "score_gamma": 1}
    return Remedy(f"{kept['method']} at γ = {gamma:g}", table.game, chosen)


@lru_cache(maxsize=16)
def _prize_is_rare(game: Game) -> bool:
    """Whether steps are free, and random play hardly ever earns anything."""
    if game.table is None or step_cost(game.table):
        return False
    return bool(expected_outcomes(game, uniform(game))[game.table.reward > 0].sum() < _RARE)


def _can_wait(table: OutcomeTable) -> bool:
    """Whether every state has an action that is sure to change nothing."""
    matters = (table.next != table.state) | (table.reward != 0)
    waits = np.bincount(table.pair, matters, table.legal.size).reshape(table.legal.shape) == 0
    return bool((waits & table.legal).any(axis=1).all())
