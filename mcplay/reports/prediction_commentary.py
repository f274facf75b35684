"""A prediction's episode in words: what was played, and what each step did to V and why."""

import math

from mcplay.mdp.game import Game
from mcplay.mdp.outcomes import END
from mcplay.reports.commentary import finely
from mcplay.reports.places import place_of
from mcplay.runs.prediction_trace import PredictionStep, PredictionTrace
from mcplay.words import number


def value(v: float) -> str:
    return finely(v) if math.isfinite(v) else "none"


def played(game: Game, trace: PredictionTrace, step: PredictionStep) -> str:
    action, where = game.action_name(step.action), place_of(game, step.observation, in_full=True)
    text = f"On {where} the player takes {action}, which had chance {step.chance:.3g}"
    if step.chance != step.target_chance:
        text += f"; the policy being valued gives it {step.target_chance:.3g}"
    text += f". The reward is {number(step.reward)}."
    if step is not trace.steps[-1]:
        return text
    return (
        f"{text} The episode is {'over' if step.following == END else 'stopped here, unfinished'}."
    )


def learned(trace: PredictionTrace, step: PredictionStep) -> str:
    sentences = [_return(trace, step)]
    if trace.off_policy:
        sentences.append(_weight(trace, step))
    sentences.append(_update(trace, step))
    return " ".join(sentences)


def _return(trace: PredictionTrace, step: PredictionStep) -> str:
    if step is trace.steps[-1]:
        return f"G starts as the last reward, {number(step.G)}."
    later = number(trace.steps[step.t + 1].G)
    return f"G = {number(step.reward)} + {trace.how.gamma:g} × {later} = {number(step.G)}."


def _weight(trace: PredictionTrace, step: PredictionStep) -> str:
    ratio = f"{step.target_chance:.3g}/{step.chance:.3g}"
    if trace.how.stop:
        return (
            f"The ratio is {ratio}. Each reward is weighed by its own ratios, which gives "
            f"{step.weighted_G:z.4g}."
        )
    later = "" if step is trace.steps[-1] else f" × {trace.steps[step.t + 1].W:.4g}"
    return f"Its weight is W = {ratio}{later} = {step.W:.4g}."


def _update(trace: PredictionTrace, step: PredictionStep) -> str:
    if not (step.first_visit or trace.how.every_visit):
        return "The state was visited earlier in the episode, so V is left alone."
    if trace.how.weighted and step.W == 0:
        return "With no weight, V is left alone."
    if not trace.off_policy:
        joins = "G joins the average"
    elif trace.how.weighted:
        joins = f"It joins the average with weight {step.W:.4g}"
    else:
        joins = f"The weighted return, {step.weighted_G:z.4g}, joins a plain average"
    if math.isnan(step.before):
        return f"{joins}, and V is first estimated: {value(step.after)}."
    return f"{joins}, and V goes from {value(step.before)} to {value(step.after)}."
