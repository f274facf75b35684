"""Where a table goes wrong, shown on the smallest case and worked out as by hand."""

import numpy as np

from mcplay.checking.fitting import Attempt, Fitter
from mcplay.checking.replay import Log
from mcplay.checking.student_work import StudentWork
from mcplay.checking.variants import Ratio, StepSize, Traces, Visits
from mcplay.words import plural

_SHOWN = 4  # visits of an entry, or rewards of a return


def of_mistake(fitter: Fitter, attempt: Attempt) -> list[str]:
    """The simplest visits that the mistake reads wrongly, or else the simplest wrong entry."""
    work, played, correct = fitter.work, fitter.work.episodes, attempt.rule.instead_of
    assert correct is not None
    right, theirs = fitter.new_log(), fitter.new_log()
    fitter.run(attempt._replace(rule=correct), right)
    fitter.run(attempt, theirs)
    if correct.bootstraps:
        how = attempt.rule.how
        in_update = how.step != correct.how.step or how.whole_numbers or how.keeps_traces
        shown = [] if in_update else _first_wrong_target(work, right, theirs)
        return shown or worked_entry(fitter, attempt._replace(rule=correct))
    keys = played.episode_of * work.table.size + work.entries
    cases, firsts, counts = np.unique(keys, return_index=True, return_counts=True)
    alike = np.isclose(_sums(work, right, cases), _sums(work, theirs, cases), 1e-5, 0)
    differ = np.flatnonzero(~alike.all(axis=0))
    if len(differ) == 0 or theirs.entry.max() < 0:
        return worked_entry(fitter, attempt._replace(rule=correct))

    to_go = played.bounds[played.episode_of[firsts] + 1] - firsts
    step = firsts[differ[np.lexsort((to_go[differ], counts[differ]))[0]]]
    episode = played.episode_of[step]
    entry, steps = work.entries[step], np.arange(*played.bounds[episode : episode + 2])
    visits = steps[work.entries[steps] == entry]
    where = f"In episode {episode + 1:,}, {work.name_of(entry)}"
    if len(visits) > 1:
        where += f" is visited {'twice' if len(visits) == 2 else plural(len(visits), 'time')}"
    else:
        where += f" is followed by {_rewards(work, step)}"
    used, kept = (steps[log.entry[steps] == entry] for log in (right, theirs))
    weighed = correct.how.ratio in (Ratio.WEIGHTED, Ratio.CONTROL)
    if len(used) == 0:
        wanted = "no return counts"
    elif len(used) > 1:
        wanted = f"the returns are {_returns(right, used, weighed)}"
    else:
        first = "first " if len(visits) > 1 and correct.how.visits == Visits.FIRST else ""
        scaled = "scaled " if correct.how.ratio != Ratio.NONE and not weighed else ""
        wanted = f"the {first}{scaled}return is {_returns(right, used, weighed)}"
    return [f"{where}: {wanted} and you kept {_returns(theirs, kept, weighed) or 'none'}."]


def _first_wrong_target(work: StudentWork, right: Log, theirs: Log) -> list[str]:
    played = work.episodes
    differ = np.flatnonzero((right.entry != theirs.entry) | ~np.isclose(right.g, theirs.g, 1e-5, 0))
    if len(differ) == 0 or theirs.entry.max() < 0:
        return []
    step = differ[0]
    episode = played.episode_of[step]
    where = f"In episode {episode + 1:,}, at t = {step - played.bounds[episode]:,}"
    used = _figure(theirs.g[step]) if theirs.entry[step] >= 0 else "none"
    return [
        f"{where}, {work.name_of(work.entries[step])} earns {_figure(played.rewards[step])}: its "
        f"target is {_figure(right.g[step])} and you used {used}."
    ]


def _sums(work: StudentWork, log: Log, cases: np.ndarray) -> np.ndarray:
    """What was learned for each case, which is an entry in one episode: its returns and weights."""
    keys = work.episodes.episode_of * work.table.size + log.entry
    places = np.minimum(np.searchsorted(cases, keys), len(cases) - 1)
    used = (log.entry >= 0) & (cases[places] == keys)
    return np.array([np.bincount(places[used], x[used], len(cases)) for x in (log.g, log.w)])


def worked_entry(fitter: Fitter, attempt: Attempt) -> list[str]:
    """Of the entries that differ from a correct rule's, the one with the least arithmetic."""
    work, played, log = fitter.work, fitter.work.episodes, fitter.log
    table, differs, _ = fitter.replayed(attempt)
    wrong = np.flatnonzero(differs & ~fitter.ignored)
    if len(wrong) == 0:
        return []
    used = played.steps_of(attempt.selection.chosen)
    used = used[log.entry[used] >= 0]
    to_go = played.bounds[played.episode_of[used] + 1] - used
    rewards = np.bincount(log.entry[used], to_go, len(table.q))[wrong]
    visits, updates = np.bincount(work.entries, minlength=len(table.q))[wrong], table.updates[wrong]
    entry = wrong[np.lexsort((rewards, visits, updates, updates == 0))[0]]

    steps, given = used[log.entry[used] == entry], fitter.theirs[entry]
    yours = "no number for it" if np.isnan(given) else _figure(given)
    lines = [f"The simplest entry that differs is {work.name_of(entry)}."]
    if len(steps) == 0:
        return [*lines, f"No return counts for it, so it should not change. You have {yours}."]
    worked = _worked_target if attempt.rule.bootstraps else _worked_return
    lines += [worked(work, log, step) for step in steps[:_SHOWN]]
    if len(steps) > _SHOWN:
        lines.append(f"  and {len(steps) - _SHOWN:,} more.")
    if attempt.rule.how.traces != Traces.NONE:
        method = "With the errors of later steps, by its trace, that gives"
    elif attempt.rule.how.step == StepSize.AVERAGE:
        method = "The weighted average" if (log.w[steps] != 1).any() else "The average"
        noun = "target" if attempt.rule.bootstraps else "return"
        method += f" of {plural(len(steps), noun)} is"
    else:
        began = np.broadcast_to(attempt.start.values, table.q.shape)[entry]
        size = "1/N" if work.alpha is None else "α"
        method = (
            f"From {_figure(began)}, {plural(len(steps), 'step')} of {size} (G - {work.letter})"
        )
        method += " gives" if len(steps) == 1 else " give"
    return [*lines, f"{method} {_figure(table.q[entry])}. You have {yours}."]


def _when(work: StudentWork, step: int) -> str:
    episode = work.episodes.episode_of[step]
    return f"  Episode {episode + 1:,}, t = {step - work.episodes.bounds[episode]:,}"


def _worked_target(work: StudentWork, log: Log, step: int) -> str:
    reward, target = _figure(work.episodes.rewards[step]), _figure(log.g[step])
    return f"{_when(work, step)}: R = {reward}, and the target G = {target}."


def _worked_return(work: StudentWork, log: Log, step: int) -> str:
    played = work.episodes
    episode = played.episode_of[step]
    rewards = played.rewards[step : played.bounds[episode + 1]]
    discounts = work.gamma ** np.arange(len(rewards))
    shown = np.flatnonzero(rewards) if len(rewards) > _SHOWN else np.arange(len(rewards))
    terms = [
        _figure(reward) if discount == 1 else f"{_figure(discount)} × {_figure(reward)}"
        for reward, discount in zip(rewards[shown[:_SHOWN]], discounts[shown], strict=False)
    ]
    total = float(rewards @ discounts)
    text = " + ".join(terms + (["…"] if len(shown) > _SHOWN else [])) or "0"
    if text != _figure(total):
        text += f" = {_figure(total)}"
    if not np.isclose(log.g[step], total):
        text += f", which counts as {_figure(log.g[step])}"
    if log.w[step] != 1:
        text += f", with weight {_figure(log.w[step])}"
    return f"{_when(work, step)}: G = {text}."


def _rewards(work: StudentWork, step: int) -> str:
    played = work.episodes
    rewards = played.rewards[step : played.bounds[played.episode_of[step] + 1]]
    noun = "the reward" if len(rewards) == 1 else "the rewards"
    return f"{noun} {_some([_figure(reward) for reward in rewards[: _SHOWN + 1]])}"


def _returns(log: Log, steps: np.ndarray, weighed: bool) -> str:
    return _some(
        [
            _figure(log.g[t]) + (f" with weight {_figure(log.w[t])}" if weighed else "")
            for t in steps[: _SHOWN + 1]
        ]
    )


def _some(texts: list[str]) -> str:
    return ", ".join(texts[:_SHOWN] + (["…"] if len(texts) > _SHOWN else []))


def _figure(value: float) -> str:
    return f"{value:z.7g}"
