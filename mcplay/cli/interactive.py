"""The commands that open the app. Each checks what it was given before the screen is taken over."""

import gc
import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from mcplay.cli import learners, options, output
from mcplay.cli.options import POLICY_HELP, with_game_options
from mcplay.cli.train import requested_run
from mcplay.errors import McplayError
from mcplay.learning.settings import OPTIONS
from mcplay.match import levels
from mcplay.own_code.named import LEARNER_OPTIONS
from mcplay.paths import expanded, map_file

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
@options.resume_option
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
    if policy is None:
        lineup = Lineup(game, (race or "").replace(",", " ").split(), chosen, episodes, learner)
        runs = learners.loaded_runs(lineup)
        if race is None and len(runs) == 1:
            return launch(lambda app: race_screen.show_own(app, lineup, runs[0]))
        return launch(lambda app: app.push_screen(race_screen.Race(lineup, runs)))
    chosen["policy"] = policy
    new_predictions(game, saves=options.chosen_folder(), **chosen)
    return launch(lambda app: predict_screen.show(app, game, chosen, episodes))


@click.command()
@click.argument("game", required=False)
@options.declared("opponent", levels.OPPONENT)
@click.option("--agent", metavar="SAVE", help="Play against this save, and not a new agent.")
@options.declared("level", levels.LEVEL)
@options.declared("length", levels.LENGTH)
@options.declared("maps", levels.MAPS)
@_luck_option
@options.saves_option
@with_game_options
def match(game: "Game | None", opponent: str | None, agent: str | None, **chosen: Any) -> int:
    """Play against an agent, with the same luck for both.

    With no options, it is your next opponent on the game's ladder.
    """
    from mcplay.catalog import get_game
    from mcplay.match.terms import Terms
    from mcplay.storage import places, saves
    from mcplay.tui.play.match import show

    if chosen["maps"] and game:
        raise click.UsageError("--maps makes its own maps, so name no game.")
    if chosen["maps"]:
        game = get_game("cliff")  # which is what the form offers in their place
    if agent is not None:
        if opponent in (levels.OPTIMAL, levels.LADDER) or chosen["level"]:
            raise click.UsageError(
                "--agent goes with neither --level nor --opponent optimal or ladder."
            )
        path = places.save_path(agent, options.chosen_folder())
        chosen["agent"] = path.stem, saves.load(path).table()
        game = game or chosen["agent"][1].game
    if game is None:
        raise click.UsageError("Name a game, such as blackjack or cliff.")
    terms = Terms(game, **options.given(chosen | {"kind": opponent}))
    if terms.agent:
        terms.opponents()  # to refuse an agent for another game
    return launch(lambda app: show(app, terms, at_once=True))


@click.command()
@options.declared("method", levels.BLIND_METHOD)
@options.declared("map", levels.BLIND_MAP)
@options.declared("size", levels.BLIND_SIZE)
@options.declared("episodes", levels.BLIND_EPISODES)
@options.declared("seed", OPTIONS["seed"], "The same seed hides the same map.")
def blind(**chosen: Any) -> int:
    """Learn a hidden map faster than an untrained agent does."""
    from mcplay.match.blind import BlindTerms
    from mcplay.tui.play.blind import show

    terms = BlindTerms(**options.given(chosen))
    return launch(lambda app: show(app, terms))


@click.command()
@click.argument("source", metavar="[FILE_OR_GAME]", required=False)
@options.saves_option
def edit(source: str | None) -> int:
    """Draw a grid or a racetrack, and see its best way change as you draw."""
    from mcplay.catalog import get_game
    from mcplay.tui.editor import editor
    from mcplay.tui.watch import watch as watch_screen

    if source is None:
        start = editor.Draft.blank()
    elif file := map_file(source.strip()):
        path = file.absolute()
        start = editor.Draft.of_file(path) if os.path.lexists(path) else editor.Draft.blank(path)
    else:
        start = editor.Draft.of_game(get_game(source))
    return launch(lambda app: watch_screen.show_editor(app, start))


@click.command()
@click.argument("which", metavar="[NUMBER|NAME|FILE]", required=False)
@click.option("--text", is_flag=True, help="Play its runs, and print it as Markdown.")
@options.declared("seed", OPTIONS["seed"], "With --text, play the runs with this seed.")
@options.saves_option
def lesson(which: str | None, text: bool, seed: int | None) -> int:
    """List the lessons, or take one: built in, or from a .toml file."""
    from mcplay.lessons import course

    if which is None:
        if text or seed is not None:
            raise click.UsageError("Name a lesson, such as 1 or mine.toml.")
        done = course.finished(output.note)
        rows = [
            (str(entry.number), entry.name, entry.title, "done" if entry.name in done else "")
            for entry in course.entries()
        ]
        output.print_table(("", "name", "lesson", ""), rows, "><<<")
        offered = course.next_entry(done) or course.entries()[0]
        output.say(f"Take one with: mcplay lesson {offered.number}")
        return 0
    if seed is not None and not text:
        raise click.UsageError("--seed needs --text. In the app, n tries the next seed.")

    from mcplay.lessons import handout, reading

    is_path = Path(which).suffix or Path(which).name != which
    entry = None if is_path else course.find(which)
    path = entry.path if entry else expanded(which)
    found = reading.read(path)
    if text:
        output.print_data(handout.markdown(found, seed=seed))
        return 0

    from mcplay.tui.lessons import lessons

    if entry:
        return launch(lambda app: lessons.show(app, entry))
    return launch(lambda app: lessons.show_own(app, found))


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


COMMANDS: list[click.Command] = [play, watch, match, blind, edit, lesson]
