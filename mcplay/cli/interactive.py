"""The commands that open the app. Each checks what it was given before the screen is taken over."""

import gc
import os
import sys
from typing import TYPE_CHECKING, Any

import click

from mcplay.cli import learners, options, output
from mcplay.cli.games import with_game_options
from mcplay.cli.predict import POLICY_HELP
from mcplay.cli.train import requested_run, resume_option
from mcplay.errors import McplayError
from mcplay.learning.settings import OPTIONS
from mcplay.own_code.named import LEARNER_OPTIONS

if TYPE_CHECKING:
    from mcplay.mdp.game import Game
    from mcplay.tui.app import Opening

_luck_option: Any = options.declared("seed", OPTIONS["seed"], "The same seed deals the same luck.")
_OF_PREDICTION = ("behavior", "behavior_epsilon", "estimator", "start", "exploring_starts")
_SHARED_WITH_PREDICTION = ("epsilon", "gamma", "visits", "seed", "max_steps")


@click.command()
@click.argument("game")
@click.option("--drill", is_flag=True, help="Begin with the situations that you get wrong.")
@_luck_option
@options.saves_option
@with_game_options
def play(game: "Game", drill: bool, seed: int | None) -> int:
    """Play a game yourself, with hints and a coach."""
    from mcplay.match.round import check_playable
    from mcplay.tui.play.play import show

    played = check_playable(game)
    return launch(lambda app: show(app, played, seed, drill))


@click.command()
@click.argument("game", required=False)
@options.episodes_option
@options.setting_options()
@resume_option
@click.option("--race", metavar="A,B", help="Race up to four methods.")
@learners.learner_option
@click.option("--policy", metavar="P", help=f"Watch prediction of this policy: {POLICY_HELP}")
@options.prediction_options
@options.saves_option
@with_game_options
def watch(
    game: "Game | None",
    episodes: int | None,
    resume: str | None,
    race: str | None,
    learner: tuple[str, ...],
    policy: str | None,
    **chosen: Any,
) -> int:
    """Watch an agent learn, methods race, or values being estimated."""
    from mcplay.api.side_by_side import Lineup, new_predictions
    from mcplay.learning.defaults import first_look
    from mcplay.tui.watch import predict as predict_screen
    from mcplay.tui.watch import race as race_screen
    from mcplay.tui.watch import watch as watch_screen

    chosen = options.given(chosen)
    if [resume, race, policy].count(None) < 2:
        raise click.UsageError("Give only one of --resume, --race and --policy.")
    if learner:
        learners.check_alone(resume=resume, policy=policy, method=chosen.get("method"))
    of_control = (*OPTIONS, *LEARNER_OPTIONS)
    allowed = (*_OF_PREDICTION, *_SHARED_WITH_PREDICTION) if policy is not None else of_control
    for name in chosen:
        if name not in allowed or (name == "method" and race is not None):
            flag = "--from" if name == "start" else "--" + name.replace("_", "-")
            other = "--race" if race is not None else "--policy"
            needs = "needs --policy" if name in _OF_PREDICTION else f"does not go with {other}"
            raise click.UsageError(f"{flag} {needs}.")
    if race is None and policy is None and not learner:
        if game and resume is None and set(chosen) <= {"seed"}:
            settings, usual = first_look(game)
            chosen, episodes = chosen | settings, episodes or usual
        run, origin = requested_run(game, resume, chosen)
        more = episodes and run.goal(episodes) - run.episodes
        return launch(lambda app: watch_screen.show(app, run, more, origin))
    if game is None:
        raise click.UsageError("Name a game, such as blackjack or cliff.")
    played = game
    if policy is None:
        lineup = Lineup(played, (race or "").replace(",", " ").split(), chosen, episodes, learner)
        runs = learners.loaded_runs(lineup)
        if race is None and len(runs) == 1:
            return launch(lambda app: race_screen.show_own(app, lineup, runs[0]))
        return launch(lambda app: app.push_screen(race_screen.Race(lineup, runs)))
    chosen["policy"] = policy
    new_predictions(played, saves=options.chosen_folder(), **chosen)
    return launch(lambda app: predict_screen.show(app, played, chosen, episodes))


def _check_terminal() -> None:
    if "web_driver" in os.environ.get("TEXTUAL_DRIVER", ""):
        return  # textual-serve talks to the app through pipes, and the browser is the terminal
    # Jupyter's kernel sets these for all that a cell starts. `!mcplay` even gets a terminal, but
    # one that no key can reach.
    if (os.environ.get("TERM"), os.environ.get("GIT_PAGER")) == ("xterm-color", "cat"):
        raise McplayError(
            "The app cannot run in a notebook cell. Run mcplay in a terminal (in JupyterLab: "
            'File, New, Terminal), or stay here and use import mcplay; mcplay.train("blackjack").'
        )
    if not all(stream and stream.isatty() for stream in (sys.stdin, sys.stdout, sys.stderr)):
        raise McplayError("The app needs a terminal. Without one, use mcplay train; see --help.")


def prepare(context: click.Context) -> None:
    """For a command that opens the app, before it imports anything of Textual's."""
    os.environ.setdefault("TEXTUAL_FPS", "240")  # a change waits for the next tick to be shown
    gc.disable()  # imports make little garbage, and looking for it would delay the first frame
    context.call_on_close(gc.enable)


def launch(first: "Opening | None" = None) -> int:
    """Run the app from Home or from the screen that `first` opens, and return the exit status."""
    _check_terminal()
    from mcplay.tui.app import McplayApp
    from mcplay.tui.launch import run

    gc.freeze()
    gc.enable()
    app = McplayApp(first, options.chosen_folder())
    status = run(app)
    for line in app.farewell:
        output.note(line)
    return status
