"""Why a run is far from the optimum, if it is, and what to try."""

import numpy as np

from mcplay.games.squares import place_of
from mcplay.games.table import END, OutcomeTable
from mcplay.learning import kernel_inputs as inputs
from mcplay.learning.defaults import settings_for
from mcplay.learning.methods import METHODS
from mcplay.learning.settings import OPTIONS
from mcplay.learning.traits import traits_of
from mcplay.solver.optimum import solution_if_any
from mcplay.solver.scoring import exact_value, expected_visits, mistakes
from mcplay.training.run import Run
from mcplay.words import compact, number, plural

_FAR = 0.2  # of the optimum
_FEW_TRIES = 10


def far_off(run: Run) -> list[str]:
    """One remark: what is wrong, why if that can be told, and what to try. Or none."""
    symptom = _symptom(run)
    if not symptom:
        return []
    if about_gamma := _too_impatient(run) or _too_patient(run):
        return [about_gamma]
    causes = (_no_reward, _giving_up, _stopped_passes, _cuts, _costliest_mistake)
    cause = next(filter(None, (find(run) for find in causes)), "")
    said = f"{symptom}: {cause}." if cause else f"{symptom}."
    return [f"{said} {_advice(run)}".rstrip()]


def _symptom(run: Run) -> str:
    game = run.game
    if game.table is None:  # sampling a score takes time, so it is used only if it is there
        score = run.known_score
        if score and score.scored and not score.finishes:
            return "Its best play did not finish"
        if _no_reward(run):
            return "It has nothing to learn from"
        return "It seldom sees an ending" if _cuts(run) else ""
    score = run.score()
    if not score.finishes:
        return "Its best play may never finish" if _can_end(game.table) else ""
    if not is_far(run, score.value):
        return ""
    if game.time_limit and (late := expected_visits(game, run.policy)[1]) > 0.25:
        return f"{late:.0%} of its best {game.episode_noun}s run out of time"
    return "It is far off"


def _can_end(table: OutcomeTable) -> bool:
    return bool((table.next == END).any())


def is_far(run: Run, value: float | None) -> bool:
    score, table = run.score(), run.game.require_table("A regret")
    if value is None or score.optimal_value is None:
        return value is None
    # The optimum of a nearly fair game is about 0, so what is at stake gives the scale there.
    stake = np.abs(table.reward[table.next == END]).max(initial=0)
    scale = max(abs(score.optimal_value), min(stake, 1) / 4)
    return bool(score.optimal_value - score.clock_regret - value > max(_FAR * scale, 1e-9))


def _too_impatient(run: Run) -> str:
    solution = solution_if_any(run.game, run.gamma) if run.gamma < 1 else None
    if solution is None or run.score().optimal_value is None:
        return ""
    value = exact_value(run.game, solution.policy)
    if not is_far(run, value):
        return ""
    result = "never finish" if value is None else f"score {number(value)}"
    return (
        f"At γ = {run.gamma:g} late rewards count for so little that even a perfect learner would "
        f"{result}. Try a γ nearer 1."
    )


def _too_patient(run: Run) -> str:
    game, table = run.game, run.game.table
    if table is None or run.gamma <= 0.99 or run.score().finishes:
        return ""
    idle = (table.next == table.state) & (table.reward == 0)
    for mistake in mistakes(game, run.policy):
        s, a = game.state(mistake.observation), game.actions.index(mistake.action)
        learned = run.q[s, a] > 0 and run.episodes >= run.usual_episodes
        if learned and idle[table.outcomes(table.entries[s], a)].all():
            where, action, _ = mistake.names(game)
            return (
                f"Its best play never finishes: on {where} it takes action {action}, which changes "
                f"nothing and at γ = {run.gamma:g} costs too little to notice. Leave that action "
                "out of the game, or try a lower γ."
            )
    return ""


def _no_reward(run: Run) -> str:
    table = run.game.table
    # Rewards of both signs could have cancelled out, but then they have left their mark on Q.
    none_cancel = table.reward.min() >= 0 if table else not run.q.any()
    if run.totals[inputs.REWARD] == 0 and none_cancel:
        return f"no {run.game.episode_noun} has earned a reward yet"
    return ""


def _giving_up(run: Run) -> str:
    game, table = run.game, run.game.table
    if table is None or not run.score().finishes:
        return ""
    traits = traits_of(table)
    if not (traits.step_cost and traits.fatal_penalty and traits.endings_differ):
        return ""
    ends = table.next == END
    worst = table.reward[ends].min()
    visits = expected_visits(game, run.policy)[0][table.observed].ravel()[table.pair]
    share = (visits * table.chance)[ends & (table.reward == worst)].sum()
    if share < 0.9:
        return ""
    return f"it gives up for {number(worst)}, as that beats wandering and it knows no better end"


def _stopped_passes(run: Run) -> str:
    if not (run.learner.compiled and run.settings.how.weighs_returns):
        return ""
    used = run.counts.sum() / run.steps
    if used > 0.1:
        return ""
    table = run.game.table
    if table and run.settings.initial_q == 0 and table.reward.max() < 0:
        return "at Q = 0 untried moves look best, so backward passes stop almost at once"
    return f"backward passes stop so soon that only {100 * used:.2g}% of steps teach it"


def _cuts(run: Run) -> str:
    cut = run.curve().cut[-1]
    if cut > 0.5 and run.episodes >= 5:
        return f"lately {cut:.0%} of {run.game.episode_noun}s are stopped at {run.cap:,} steps"
    return ""


def _costliest_mistake(run: Run) -> str:
    game = run.game
    if game.table is None or not run.learner.compiled or not run.score().finishes:
        return ""
    wrong = mistakes(game, run.policy)
    if not wrong:
        return ""
    s = game.state(wrong[0].observation)
    where, better = place_of(game, s, in_full=True), wrong[0].names(game)[2]
    both = [game.actions.index(action) for action in (wrong[0].action, wrong[0].better)]
    tries, (q_taken, q_better) = int(run.counts[s, both[1]]), run.q[s, both]
    if tries < _FEW_TRIES:
        has = f"only {plural(tries, 'result')}" if tries else "no result yet"
        return f"on {where} the best move is {better}, and it has {has} for that"
    if q_taken - q_better < 2 * np.hypot(*run.standard_errors[s, both]):
        return f"its estimates are too noisy to pick the best move, as on {where}"
    return f"on {where} the best move, {better}, has done poorly with the play that followed it"


def _advice(run: Run) -> str:
    """The likeliest remedy: the usual settings, the usual length, then a method that needs less."""
    settings, game = run.settings, run.game
    if run.learner.compiled:
        if settings.textbook:
            return "Try it with textbook off."
        usual = settings_for(game, method=settings.method, seed=settings.seed)
        changed = [
            f"{name.replace('_', '-')} {_written(getattr(usual, name))}"
            for name in OPTIONS
            if settings.how.has(name) and getattr(settings, name) != getattr(usual, name)
        ]
        if changed:
            return f"Try the usual {' and '.join(changed) if len(changed) < 3 else 'settings'}."
    if run.episodes < run.usual_episodes:
        return f"Train on: the usual is {compact(run.usual_episodes)} episodes."
    if not run.learner.compiled:
        return "Try more episodes, or more exploring."
    others = [method for method in METHODS.values() if method is not settings.how]
    # A one-step method learns from every step, and one that chooses its starts sees every state.
    helpful = [m for m in others if m.one_step and not m.on_policy]
    helpful += [m for m in others if m.chooses_starts and game.table]
    return f"Try more episodes, or {helpful[0].name if helpful else 'a higher ε'}."


def _written(value: float | str) -> str:
    return str(value).removesuffix(".0")
