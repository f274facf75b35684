"""`mcplay train`."""

import contextlib
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from mcplay.cli import learners, options, output, progress, recovered
from mcplay.cli.games import with_game_options
from mcplay.errors import McplayError, named
from mcplay.words import compact

if TYPE_CHECKING:
    from mcplay.mdp.game import Game
    from mcplay.runs.run import Run
    from mcplay.storage.saves import Origin

_WORTH_KEEPING = 10  # seconds; a quicker run is as easy to repeat from its seed as to load

resume_option = click.option("--resume", metavar="SAVE", help="Go on from this save.")


@click.command()
@click.argument("game", required=False)
@options.episodes_option
@options.setting_options()
@resume_option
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

    recovered.offer()
    if len(learner) > 1:
        raise click.UsageError("Train one learner at a time. mcplay compare takes several.")
    run, origin = requested_run(game, resume, settings, *learner)
    episodes = episodes or run.usual_episodes
    goal = run.goal(episodes)
    folder = options.chosen_folder()
    path = origin.path if origin else None
    if save is not None:
        path = places.save_path(save, folder)
    if path:
        writing.check_free(path, force or (origin is not None and origin.still_at(path)))

    progress.prepare(run)
    steps_before, failures = run.steps, []
    open_run = OpenRun(run, origin, folder, recovered.warn)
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
        _report(run, run.steps - steps_before, path, as_json)
    if failures:
        raise McplayError(f"{' '.join(failures)} The run so far is in {path}.")
    if stop and run.episodes < goal:
        assert path is not None
        if learner:  # a save holds no code to go on with
            output.note(f"mcplay: Interrupted. The table so far is in {path}.")
            return stop.exit_status
        recipe = None if run.game.table else run.game.recipe  # a save cannot make a stepped game
        again = recovered.resuming(recipe.arguments if recipe else [], path, goal - run.episodes)
        output.note(f"mcplay: Interrupted, and saved. To finish: {again}")
        return stop.exit_status
    return 0


def requested_run(
    game: "Game | None", resume: str | None, settings: dict[str, Any], learner: str | None = None
) -> tuple["Run", "Origin | None"]:
    """The new or resumed run that a command line describes."""
    from mcplay.api.agent import load
    from mcplay.own_code.plain_learner import learner_run
    from mcplay.runs.run import Run
    from mcplay.storage.save_format import why_changed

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


def _source(game: "Game") -> str | None:
    return game.recipe.source if game.recipe else None


def run_json(run: "Run", path: Path | None) -> dict[str, Any]:
    settings = run.settings if run.imported_from is None else None
    return {
        "game": run.game.name,
        "method": run.method,
        "label": run.label,
        "seed": settings and settings.seed,
        "episodes": run.episodes,
        "steps": run.steps,
        "cut": run.cut,
        **run.score().as_dict(),
        "gamma": run.score_gamma,
        "undiscounted": (run.score().undiscounted or run.score()).value,
        "path": path and str(path),
        "settings": settings and vars(settings),
    }


def _report(run: "Run", steps: int, path: Path | None, as_json: bool) -> None:
    from mcplay.reports.run_report import run_report

    if as_json:
        output.print_json(run_json(run, path) | {"seconds": run.seconds})
        return
    speed = f"{run.seconds:.3g} s, {compact(steps / max(run.seconds, 1e-9))} steps/s"
    kept = ("saved", str(path or "no; add --save NAME to keep it"))
    output.print_report(run_report(run.scored_table()), ("time", speed), kept)
