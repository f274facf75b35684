"""An episode's trace in words: what was played, and what each update did and why."""

from mcplay.learning.settings import Settings
from mcplay.mdp.game import Game
from mcplay.mdp.outcomes import END
from mcplay.reports.places import place_of
from mcplay.runs.trace import EpisodeTrace, Step
from mcplay.words import number, plural


def finely(q: float) -> str:
    """With the digits that a late, small update changes, in eight characters."""
    whole = len(f"{abs(q):.0f}")
    return f"{q:z.{max(6 - whole, 0)}f}" if whole < 8 and q != round(q) else number(q)


def about_stretches(settings: Settings) -> str:
    """Nothing, for a run that follows each return to the episode's end, or uses none."""
    if not (settings.stretch and settings.how.has("stretch")):
        return ""
    every = "step" if settings.stretch == 1 else f"{settings.stretch:,} steps"
    return f"Not pure Monte Carlo: every {every}, an estimate stands in for the rest."


def played(game: Game, trace: EpisodeTrace, step: Step) -> str:
    action, where = game.action_name(step.action), place_of(game, step.observation, in_full=True)
    how = f"an action that had chance {step.chance:.2g}"
    if step.t == 0 and trace.settings.how.chooses_starts:
        how = "as the episode was made to start"
    text = f"On {where} the agent plays {action}, {how}. The reward is {number(step.reward)}."
    if step is not trace.steps[-1]:
        return text
    return text + (
        " The episode is over."
        if step.following == END
        else " The episode is stopped here, unfinished."
    )


def learned(game: Game, trace: EpisodeTrace, step: Step) -> str:
    settings, gamma = trace.settings, f"{trace.settings.gamma:g}"
    moves = f"Q goes from {finely(step.before)} to {finely(step.after)}"
    if step.before != step.after and finely(step.before) == finely(step.after):
        moves = f"Q barely moves from {finely(step.before)}"
    if settings.how.one_step:
        last = step.following == END
        onward = settings.how.next_value
        target = "the reward alone" if last else f"reward + {gamma} × {onward} in the next state"
        share = f"α = {settings.alpha:g}" if settings.alpha else f"1/C = {1 / step.C:.3g}"
        return (
            f"The target is {target}: {number(step.G)}. {moves}, by {share} of the "
            "difference. This was done during the episode, not after it."
        )

    begins = step.t - step.t % settings.stretch if settings.stretch else 0  # this step's stretch
    if step is trace.steps[-1] and trace.cut and settings.cuts == "estimate":
        text = f"G = {number(step.G)}: the reward, and the estimate of what was left unplayed."
    elif step is trace.steps[-1]:
        text = f"G starts as the last reward, {number(step.G)}."
    elif step.t + 1 == begins + settings.stretch:
        text = (
            f"A stretch of {plural(settings.stretch, 'step')} ends here, so G starts afresh: "
            f"reward + {gamma} × the next state's best Q = {number(step.G)}."
        )
    else:
        later = number(trace.steps[step.t + 1].G)
        text = f"G = {number(step.reward)} + {gamma} × {later} = {number(step.G)}."
    if step.updated:
        share = "W/C" if settings.how.weighs_returns else "α" if settings.alpha else "1/C"
        text += f" {moves}, by {share} = {step.W / step.C:.3g} of the way to G."
    else:
        text += " The pair was visited earlier in the episode, so Q is left alone."

    if step.t == 0:
        return f"{text} The pass ends, as this was the first step."
    if step.t == begins or not settings.how.weighs_returns:
        return text
    if step.action == step.greedy:
        return f"{text} The action is greedy, so W is divided by its chance, {step.chance:.2g}."
    greedy, action = game.action_name(step.greedy), game.action_name(step.action)
    earlier = "every earlier step of the stretch" if begins else "every earlier step"
    return (
        f"{text} The pass stops here: the greedy policy would play {greedy}, not {action}, "
        f"so {earlier} has weight 0."
    )
