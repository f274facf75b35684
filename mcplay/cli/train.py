"""`mcplay train`, `predict` and `starter`."""

import contextlib
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from mcplay.cli import learners, options, output, progress
from mcplay.cli.options import POLICY_HELP, with_game_options
from mcplay.errors import McplayError, named
from mcplay.learning.settings import OPTIONS
from mcplay.words import command_line, compact

if TYPE_CHECKING:
    from mcplay.mdp.game import Game
    from mcplay.runs.estimates import Estimates
    from mcplay.runs.prediction import Prediction
    from mcplay.runs.run import Run
    from mcplay.storage.saves import Origin

_WORTH_KEEPING = 10  # seconds; a quicker run is as easy to repeat from its seed as to load


@click.command()
@click.argument("game", required=False)
@options.episodes_option
@options.setting_options()
@options.resume_option
@learners.learner_option
@click.option("--save", metavar="SAVE", help="Keep the result there.")
@options.force_option
@options.saves_option
@options.json_option
@with_game_options
def train(
    game: "Game | None",
    episodes: int | None,
    resume: str | None,
    learner: tuple[str, ...],
    save: str | None,
    force: bool,
    as_json: bool,
    **settings: Any,
) -> int:
    """Train an agent, and score it against the exact solution.

    Settings that you leave out get values that suit the game. A resumed run is saved where it came
    from. Ctrl+C keeps the work so far, and a run of over ten seconds is saved even without --save.
    """
    from mcplay.errors import LearnerError
    from mcplay.storage import places, writing
    from mcplay.storage.autosave import OpenRun

    offer_recovered()
    if len(learner) > 1:
        raise click.UsageError("Train one learner at a time. mcplay compare takes several.")
    run, origin = requested_run(game, resume, settings, *learner)
    goal = run.goal(episodes)
    folder = options.chosen_folder()
    path = origin.path if origin else None
    if save is not None:
        path = places.save_path(save, folder)
    if path:
        writing.check_free(path, force or (origin is not None and origin.still_at(path)))

    progress.prepare(run)
    steps_before, failures = run.steps, []
    open_run = OpenRun(run, origin, folder, output.warn)
    open_run.goal = goal
    with progress.stoppable() as stop:
        try:
            label = f"{run.game.name}, {run.label}"
            with contextlib.suppress(KeyboardInterrupt), stop.at_once(bool(learner)):
                progress.play(run, episodes, label, stop, open_run.keep_copy)
        except LearnerError as error:
            if run.steps == steps_before:
                raise
            learners.print_traceback(error)
            failures.append(str(error))
        except Exception as error:  # a stepped environment can raise anything
            if run.game.table or run.steps == steps_before:
                raise
            failures.append(f"{run.game.name} failed: {named(error)}.")
        crashed = bool(failures)
        try:
            if path:
                open_run.save(path, force)
        except McplayError as error:
            path = open_run.rescue(path)
            failures.append(str(error))
        if path is None and (stop or crashed or run.seconds > _WORTH_KEEPING):
            path = open_run.rescue()
        open_run.drop_copy()

    if not crashed:
        _print_run(run, run.steps - steps_before, path, as_json)
    if failures:
        raise McplayError(f"{' '.join(failures)} The run so far is in {path}.")
    if stop and run.episodes < goal:
        assert path is not None
        if learner:  # a save holds no code to go on with
            output.warn(f"Interrupted. The table so far is in {path}.")
            return stop.exit_status
        recipe = None if run.game.table else run.game.recipe  # a save cannot make a stepped game
        again = _resuming(recipe.arguments if recipe else [], path, goal - run.episodes)
        output.warn(f"Interrupted, and saved. To finish: {again}")
        return stop.exit_status
    return 0


def requested_run(
    game: "Game | None", resume: str | None, settings: dict[str, Any], learner: str | None = None
) -> tuple["Run", "Origin | None"]:
    """The new or resumed run that a command line describes."""
    from mcplay.api.agent import load
    from mcplay.mdp.equivalence import why_changed
    from mcplay.own_code.plain_learner import learner_run
    from mcplay.runs.run import Run

    if learner is not None:
        learners.check_alone(resume=resume, method=settings.get("method"))
    if resume is None:
        if game is None:
            raise click.UsageError("Name a game, such as blackjack or cliff, or --resume a save.")
        if learner is not None:
            return learner_run(game, learner, **options.given(settings)), None
        return Run.new(game, **settings), None

    agent = load(resume, saves=options.chosen_folder())
    if game is not None:
        before = agent.run.game
        refusal = why_changed(before, game)
        # The same table under another name, as of a map file that has moved, is the same game.
        if _source(before) not in (None, _source(game)) and (refusal or not before.table):
            refusal = f"{resume} is a run of {agent.game}, not of {game.name}."
        if refusal:
            raise McplayError(refusal)
        agent = load(resume, game=game, saves=options.chosen_folder())
    run = agent.trainable_run()
    for name, value in options.given(settings).items():
        # The run's own ε, as when a command line is repeated, must not restart its decay.
        if name == "epsilon" and (value != run.settings.epsilon or run.epsilon is None):
            run.change_epsilon(value)
        elif value != getattr(run.settings, name):
            raise McplayError(
                f"{resume} was trained with {name} {getattr(run.settings, name)}, and only "
                "epsilon can change in the course of a run."
            )
    return run, agent.origin


def offer_recovered() -> None:
    """Tell of the runs that were cut off."""
    from mcplay.storage.recovery import recover

    for run in recover(options.chosen_folder(), output.warn):
        left = run.goal - run.episodes
        how = f" To finish: {_resuming(run.game_arguments, run.path, left)}" if left > 0 else ""
        output.warn(f"{run}{how}")


def _resuming(game_arguments: list[str], path: Path, episodes: int) -> str:
    rest = ["--resume", str(path), "--episodes", str(episodes)]
    return command_line(["mcplay", "train", *game_arguments, *rest])


def _source(game: "Game") -> str | None:
    return game.recipe.source if game.recipe else None


def run_json(run: "Run", path: Path | None) -> dict[str, Any]:
    from mcplay.own_code.plain_learner import OF_THE_RUN

    settings = vars(run.settings) if run.imported_from is None else None
    if settings and not run.learner.compiled:  # the rest are of methods that it does not follow
        settings = {name: settings[name] for name in (*OF_THE_RUN, "gamma")}
    return {
        "game": run.game.name,
        "method": run.method,
        "label": run.label,
        "seed": settings and settings["seed"],
        "episodes": run.episodes,
        "steps": run.steps,
        "cut": run.cut,
        **run.score().as_dict(),
        "gamma": run.score_gamma,
        "undiscounted": (run.score().undiscounted or run.score()).value,
        "path": path and str(path),
        "settings": settings,
    }


def _print_run(run: "Run", steps: int, path: Path | None, as_json: bool) -> None:
    from mcplay.reports.run_report import run_report

    if as_json:
        output.print_json(run_json(run, path) | {"seconds": run.seconds})
        return
    speed = f"{run.seconds:.3g} s, {compact(steps / max(run.seconds, 1e-9))} steps/s"
    kept = ("saved", str(path or "no; add --save NAME to keep it"))
    output.print_report(run_report(run.scored_table()), ("time", speed), kept)


@click.command()
@click.argument("game")
@click.option("--policy", metavar="P", required=True, help=f"The policy to evaluate: {POLICY_HELP}")
@options.declared("epsilon", OPTIONS["epsilon"], "Add this much random play to the policy.")
@options.prediction_options
@options.episodes_option
@options.setting_options("gamma", "visits", "seed", "max_steps")
@click.option("--all", "everything", is_flag=True, help="List every state, and Q for each action.")
@options.saves_option
@options.json_option
@with_game_options
def predict(
    game: "Game", policy: str, episodes: int | None, everything: bool, as_json: bool, **chosen: Any
) -> int:
    """Estimate a policy's values from episodes, beside the exact ones."""
    from mcplay.api.predicting import new_prediction
    from mcplay.reports.exact_report import prediction_report

    prediction = new_prediction(
        game, policy, saves=options.chosen_folder(), **options.given(chosen)
    )
    progress.prepare(prediction)
    with progress.stoppable() as stop:
        progress.play(prediction, episodes, policy, stop)

    if as_json:
        output.print_json(_prediction_json(prediction, policy, chosen["behavior"]))
    else:
        output.print_report(prediction_report(prediction, policy, chosen["behavior"], everything))
    if stop:
        output.warn(f"Interrupted after {prediction.episodes:,} episodes.")
    return stop.exit_status


def _prediction_json(prediction: "Prediction", policy: str, behavior: str | None) -> dict[str, Any]:
    import numpy as np

    game, v, q = prediction.game, prediction.flat_v, prediction.flat_q

    def entries(estimates: "Estimates") -> Callable[[int], dict[str, Any]]:
        names = ("estimate", "standard_error", "exact", "samples")
        columns = {name: getattr(estimates, name) for name in names}
        columns["unsupported"] = np.where(estimates.doubt, estimates.unsupported, np.array(None))
        return lambda s: {name: array[s : s + 1].tolist()[0] for name, array in columns.items()}

    v_of, q_of = entries(v), entries(q)
    return {
        "game": game.name,
        "policy": policy,
        "behavior": behavior,
        "estimator": prediction.estimator,
        "gamma": prediction.gamma,
        "seed": prediction.seed,
        "from": None if prediction.start is None else game.observations.text(prediction.start),
        "episodes": prediction.episodes,
        "steps": prediction.steps,
        "cut": prediction.cut,
        "seconds": prediction.seconds,
        "estimate": prediction.estimate,
        "standard_error": prediction.standard_error,
        "unsupported": prediction.unsupported,
        "exact": prediction.exact,
        "notes": prediction.notes,
        "states": [
            {"state": game.observations.text(s), "v": v_of(s), "q": q_of(s)}
            for s in v.samples.nonzero()[0].tolist()
        ],
    }


@click.command()
@click.argument("file", default="mine.py")
@click.option(
    "--from",
    "origin",
    metavar="NAME",
    help="Start from another of the plain learners than on-policy-control, such as sarsa.",
)
def starter(file: str, origin: str | None) -> None:
    """Write a learner of your own to start from, in FILE or mine.py.

    It is short, plain Python that already works. A file that exists is never replaced.
    """
    from mcplay.own_code.starter import class_name, write_starter

    path = write_starter(file, origin)
    watch = command_line(
        ["mcplay", "watch", "blackjack", "--learner", f"{path}:{class_name(path)}"]
    )
    output.print_facts([("wrote", path), ("next", watch)])


COMMANDS: list[click.Command] = [train, predict, starter]
