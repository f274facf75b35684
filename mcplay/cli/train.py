"""`mcplay train`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from mcplay.cli import options, output, progress
from mcplay.cli.games import with_game_options
from mcplay.errors import McplayError, named
from mcplay.words import command_line, compact, plural

if TYPE_CHECKING:
    from mcplay.files.saves import Origin
    from mcplay.games.game import Game
    from mcplay.training.run import Run

_WORTH_KEEPING = 10  # seconds; a quicker run is as easy to repeat from its seed as to load

resume_option = click.option("--resume", metavar="SAVE", help="Go on from this save.")


@click.command()
@click.argument("game", required=False)
@options.episodes_option
@options.setting_options()
@resume_option
@click.option("--save", metavar="SAVE", help="Keep the result there.")
@options.force_option
@options.saves_option
@options.json_option
@with_game_options
def train(
    game: "Game | None",
    episodes: int | None,
    resume: str | None,
    save: str | None,
    force: bool,
    as_json: bool,
    **settings: Any,
) -> int:
    """Train an agent, and score it against the exact solution.

    Settings that you leave out get values that suit the game. A resumed run is saved where it came
    from. Ctrl+C keeps the work so far, and a run of over ten seconds is saved even without --save.
    """
    from mcplay.files import places, saves, writing
    from mcplay.learning.defaults import default_episodes

    run, origin = requested_run(game, resume, settings)
    episodes = episodes or default_episodes(run.game)
    goal = run.goal(episodes)
    folder = options.chosen_folder()
    path = origin.path if origin else None
    if save is not None:
        path = places.save_path(save, folder)
    if path:
        writing.check_free(path, force or (origin is not None and origin.still_at(path)))

    progress.prepare(run)
    steps_before, failures = run.steps, []
    with progress.stoppable() as stop:
        try:
            progress.play(run, episodes, f"{run.game.name}, {run.method}", stop)
        except Exception as error:  # a stepped environment can raise anything
            if run.game.table or run.steps == steps_before:
                raise
            failures.append(f"{run.game.name} failed: {named(error)}.")
        crashed = bool(failures)
        if path is None and (stop or crashed or run.seconds > _WORTH_KEEPING):
            path = saves.usual_path(run, folder)
        try:
            if path:
                saves.save(run, path, force, origin)
        except McplayError as error:
            assert path is not None
            path = saves.rescue(run, path)
            failures.append(str(error))

    if not crashed:
        _report(run, run.steps - steps_before, path, as_json)
    if failures:
        raise McplayError(f"{' '.join(failures)} The run so far is in {path}.")
    if stop and run.episodes < goal:
        stepped = [run.game.name] * (run.game.table is None)  # a save cannot make it by itself
        rest = ["--resume", str(path), "--episodes", str(goal - run.episodes)]
        again = command_line(["mcplay", "train", *stepped, *rest])
        output.note(f"mcplay: Interrupted, and saved. To finish: {again}")
        return stop.exit_status
    return 0


def requested_run(
    game: "Game | None", resume: str | None, settings: dict[str, Any]
) -> tuple["Run", "Origin | None"]:
    """The new or resumed run that a command line describes."""
    from mcplay.api.agent import load
    from mcplay.training.run import Run

    if resume is None:
        if game is None:
            raise click.UsageError("Name a game, such as blackjack or cliff, or --resume a save.")
        return Run.new(game, **settings), None

    agent = load(resume, saves=options.chosen_folder())
    if game is not None:
        if game.name != agent.game:
            raise McplayError(f"{resume} is a run of {agent.game}, not of {game.name}.")
        agent = load(resume, game=game, saves=options.chosen_folder())
    agent.run.check_trainable()
    for name, value in options.given(settings).items():
        # The run's own ε, as when a command line is repeated, must not restart its decay.
        if name == "epsilon" and (value != agent.settings.epsilon or agent.run.epsilon is None):
            agent.run.change_epsilon(value)
        elif value != getattr(agent.settings, name):
            raise McplayError(
                f"{resume} was trained with {name} {getattr(agent.settings, name)}, and only "
                "epsilon can change in the course of a run."
            )
    return agent.run, agent.origin


def run_facts(run: "Run") -> list[tuple[str, object]]:
    if run.imported_from is not None:
        return [("game", run.game.name), ("table", f"imported from {run.imported_from}")]
    game = run.game.name + (f" (stepped: {run.game.why_no_table})" if not run.game.table else "")
    method = run.method + ", textbook" * run.settings.textbook + f", seed {run.settings.seed}"
    cut = f", {run.cut:,} cut" if run.cut else ""
    played = f"{run.episodes:,} ({plural(run.steps, 'step')}{cut})"
    return [("game", game), ("method", method), ("episodes", played)]


def run_json(run: "Run", path: Path | None) -> dict[str, Any]:
    return {
        "game": run.game.name,
        "method": run.method,
        "seed": run.settings.seed,
        "episodes": run.episodes,
        "steps": run.steps,
        "cut": run.cut,
        **run.score().as_dict(),
        "path": path and str(path),
        "settings": vars(run.settings),
    }


def _report(run: "Run", steps: int, path: Path | None, as_json: bool) -> None:
    from mcplay.explanations.insights import insights

    if as_json:
        output.print_json(run_json(run, path) | {"seconds": run.seconds})
        return
    speed = f"{run.seconds:.3g} s, {compact(steps / max(run.seconds, 1e-9))} steps/s"
    kept = ("saved", path or "no; add --save NAME to keep it")
    output.print_facts([*run_facts(run), ("time", speed), *output.score_facts(run.score()), kept])
    for sentence in insights(run):
        output.say(f"\u2022 {sentence}")
