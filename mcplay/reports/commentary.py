"""An episode's trace in words and figures: what was played, and what each update did and why."""

import math

from mcplay.learning.methods import Q_LEARNING, Target
from mcplay.learning.settings import Settings
from mcplay.learning.tallies import Estimator
from mcplay.mdp.game import Game
from mcplay.runs.trace import Trace, Update
from mcplay.words import compact, number, plural


def finely(value: float) -> str:
    """With the digits that a late, small update changes, in eight characters."""
    if not math.isfinite(value):
        return "none"
    whole = len(f"{abs(value):.0f}")
    if whole >= 8 or value == round(value):
        return number(value)
    return f"{value:z.{max(6 - whole, 0)}f}"


def about_stretches(rule: Settings | Estimator) -> str:
    """Nothing, for a rule that follows each return to the episode's end, or uses none."""
    if not (isinstance(rule, Settings) and rule.stretch and rule.how.has("stretch")):
        return ""
    every = "step" if rule.stretch == 1 else f"{rule.stretch:,} steps"
    return f"Not pure Monte Carlo: every {every}, an estimate stands in for the rest."


def figures(trace: Trace, update: Update) -> dict[str, str]:
    """An update as a row of a table, by heading. All rows of a trace have the same headings."""
    control = isinstance(trace.rule, Settings)
    if isinstance(trace.rule, Settings) and trace.rule.how.one_step:
        row = {"target": number(update.G)}
    else:
        row = {"G": number(update.G), "first": "yes" if update.first_visit else "no"}
        if trace.off_policy:
            row["W"] = _weight(update.W)
        if control:
            row["C"] = _weight(update.C)
    letter = "Q" if control else "V"
    row[f"old {letter}"] = finely(update.before)
    row[f"new {letter}"] = finely(update.after) if update.counted else "same"
    return row


def _weight(weight: float) -> str:
    return compact(weight) if weight < 1e14 else f"{weight:.0e}".replace("+", "")


def played(game: Game, trace: Trace, t: int) -> str:
    step, rule = trace.steps[t], trace.rule
    action, where = game.action_name(step.action), game.place_of(step.observation, in_full=True)
    how = f"an action that had chance {step.chance:.3g}"
    if isinstance(rule, Estimator):
        if (target_chance := rule.target[step.observation, step.action]) != step.chance:
            how += f"; the policy being valued gives it {target_chance:.3g}"
    elif t == 0 and rule.how.chooses_starts:
        how = "as the episode was made to start"
    text = f"On {where} the agent plays {action}, {how}. The reward is {number(step.reward)}."
    if t + 1 < len(trace.steps):
        return text
    return f"{text} The episode is {'stopped here, unfinished' if trace.cut else 'over'}."


def learned(game: Game, trace: Trace, update: Update) -> str:
    rule = trace.rule
    if isinstance(rule, Estimator):
        ratio = _ratio(trace, rule, update) if trace.off_policy else ""
        sentences = [_return(trace, update), ratio, _change_to_v(trace, rule, update)]
    elif rule.how.one_step:
        sentences = [_one_step(trace, rule, update)]
    else:
        onward = _rest_of_the_pass(game, trace, rule, update)
        sentences = [_return(trace, update), _change_to_q(rule, update), onward]
    return " ".join(filter(None, sentences))


def _return(trace: Trace, update: Update) -> str:
    rule, t, G = trace.rule, update.t, number(update.G)
    if t + 1 == len(trace.steps):
        if isinstance(rule, Settings) and trace.cut and rule.cuts == "estimate":
            return f"G = {G}: the reward, and the estimate of what was left unplayed."
        return f"G starts as the last reward, {G}."
    if isinstance(rule, Settings) and rule.stretch and (t + 1) % rule.stretch == 0:
        return (
            f"A stretch of {plural(rule.stretch, 'step')} ends here, so G starts afresh: "
            f"reward + {rule.gamma:g} × the next state's best Q = {G}."
        )
    later = number(trace.update_at[t + 1].G)
    return f"G = {number(trace.steps[t].reward)} + {rule.gamma:g} × {later} = {G}."


def _q_moves(update: Update) -> str:
    before, after = finely(update.before), finely(update.after)
    if update.before != update.after and before == after:
        return f"Q barely moves from {before}"
    return f"Q goes from {before} to {after}"


def _one_step(trace: Trace, settings: Settings, update: Update) -> str:
    last, how = update.t + 1 == len(trace.steps), settings.how
    if last and how.target == Target.NEXT_Q:
        how = Q_LEARNING  # at a cut there is no next action, so the best one stands in
    target = f"reward + {settings.gamma:g} × {how.next_value} in the next state"
    if last and not trace.cut:
        target = "the reward alone"
    share = f"α = {settings.alpha:g}" if settings.alpha else f"1/C = {1 / update.C:.3g}"
    return (
        f"The target is {target}: {number(update.G)}. {_q_moves(update)}, by {share} of the "
        "difference. This was done during the episode, not after it."
    )


def _change_to_q(settings: Settings, update: Update) -> str:
    if not update.counted:
        return "The pair was visited earlier in the episode, so Q is left alone."
    share = "W/C" if settings.how.weighs_returns else "α" if settings.alpha else "1/C"
    return f"{_q_moves(update)}, by {share} = {update.W / update.C:.3g} of the way to G."


def _rest_of_the_pass(game: Game, trace: Trace, settings: Settings, update: Update) -> str:
    t, step = update.t, trace.steps[update.t]
    begins = t - t % settings.stretch if settings.stretch else 0  # this step's stretch
    if t == 0:
        return "The pass ends, as this was the first step."
    if t == begins or not trace.off_policy:
        return ""
    if step.action == update.greedy:
        return f"The action is greedy, so W is divided by its chance, {step.chance:.3g}."
    greedy, action = game.action_name(update.greedy), game.action_name(step.action)
    earlier = "every earlier step of the stretch" if begins else "every earlier step"
    return (
        f"The pass stops here: the greedy policy would play {greedy}, not {action}, "
        f"so {earlier} has weight 0."
    )


def _ratio(trace: Trace, estimator: Estimator, update: Update) -> str:
    step = trace.steps[update.t]
    ratio = f"{estimator.target[step.observation, step.action]:.3g}/{step.chance:.3g}"
    if estimator.stop:
        return (
            f"The ratio is {ratio}. Each reward is weighed by its own ratios, which gives "
            f"{update.weighted_G:z.4g}."
        )
    if later := trace.update_at.get(update.t + 1):
        ratio += f" × {later.W:.4g}"
    return f"Its weight is W = {ratio} = {update.W:.4g}."


def _change_to_v(trace: Trace, estimator: Estimator, update: Update) -> str:
    if not update.counted:
        return "The state was visited earlier in the episode, so V is left alone."
    if estimator.weighted and update.W == 0:
        return "With no weight, V is left alone."
    if not trace.off_policy:
        joins = "G joins the average"
    elif estimator.weighted:
        joins = f"It joins the average with weight {update.W:.4g}"
    else:
        joins = f"The weighted return, {update.weighted_G:z.4g}, joins a plain average"
    if math.isnan(update.before):
        return f"{joins}, and V is first estimated: {finely(update.after)}."
    return f"{joins}, and V goes from {finely(update.before)} to {finely(update.after)}."
