"""The commands that open the app. Each checks what it was given before the screen is taken over."""

import gc
import os
import sys
from typing import Any

import click

from mcplay.cli import options, output
from mcplay.cli.predict import POLICY_HELP
from mcplay.cli.train import open_run, resume_option
from mcplay.errors import McplayError
from mcplay.games.names import PLAYABLE
from mcplay.learning.settings import OPTIONS
from mcplay.match import levels

_luck_option: Any = options.declared("seed", OPTIONS["seed"], "The same seed deals the same luck.")
_OF_PREDICTION = ("behavior", "behavior_epsilon", "estimator", "start", "exploring_starts")
_SHARED_WITH_PREDICTION = ("epsilon", "gamma", "visits", "seed", "max_steps")


@click.command()
@click.argument("game")
@click.option("--drill", is_flag=True, help="Begin with the situations that you get wrong.")
@_luck_option
@options.saves_option
def play(game: str, drill: bool, seed: int | None) -> int:
    """Play Blackjack or walk the cliff, with hints and a coach."""
    return launch("play", _playable(game), seed, drill)


@click.command()
@click.argument("game", required=False)
@options.episodes_option
@options.setting_options()
@resume_option
@click.option("--race", metavar="A,B", help="Race up to four methods.")
@click.option("--policy", metavar="P", help=f"Watch prediction of this policy: {POLICY_HELP}")
@options.prediction_options
@options.saves_option
def watch(
    game: str | None,
    episodes: int | None,
    resume: str | None,
    race: str | None,
    policy: str | None,
    **chosen: Any,
) -> int:
    """Watch an agent learn, methods race, or values being estimated."""
    from mcplay.api.line_ups import new_predictions, racers
    from mcplay.games.catalog import get_game

    chosen = options.given(chosen)
    if [resume, race, policy].count(None) < 2:
        raise click.UsageError("Give only one of --resume, --race and --policy.")
    allowed = (*_OF_PREDICTION, *_SHARED_WITH_PREDICTION) if policy is not None else OPTIONS
    for name in chosen:
        if name not in allowed or (name == "method" and race is not None):
            flag = "--from" if name == "start" else "--" + name.replace("_", "-")
            other = "--race" if race is not None else "--policy"
            needs = "needs --policy" if name in _OF_PREDICTION else f"does not go with {other}"
            raise click.UsageError(f"{flag} {needs}.")
    if race is None and policy is None:
        run, origin = open_run(game, resume, chosen)
        return launch("watch", run, episodes and run.goal(episodes) - run.episodes, origin)
    if game is None:
        raise click.UsageError("Name a game, such as blackjack or cliff.")
    if race is not None:
        runs = racers(get_game(game), race.replace(",", " ").split(), **chosen)
        return launch("race", game, [run.method for run in runs], chosen, episodes)
    new_predictions(get_game(game), policy=policy, saves=options.chosen_folder(), **chosen)
    return launch("predict", game, {"policy": policy} | chosen, episodes)


@click.command()
@click.argument("game", required=False)
@options.declared("opponent", levels.OPPONENT)
@click.option("--agent", metavar="SAVE", help="Play against this save, and not a new agent.")
@options.declared("level", levels.LEVEL)
@options.declared("length", levels.LENGTH)
@_luck_option
@options.saves_option
def match(game: str | None, opponent: str | None, agent: str | None, **chosen: Any) -> int:
    """Play against an agent, with the same luck for both."""
    from mcplay.files import places, saves
    from mcplay.match.terms import Terms

    if agent is not None:
        if opponent == "optimal" or chosen["level"]:
            raise click.UsageError("--agent goes with neither --level nor --opponent optimal.")
        path = places.save_path(agent, options.chosen_folder())
        chosen["agent"] = path.stem, saves.load(path)
        game = game or chosen["agent"][1].game.name
    if game is None:
        raise click.UsageError("Name a game, such as blackjack or cliff.")
    terms = Terms(_playable(game), **options.given(chosen | {"kind": opponent}))
    terms.ready_opponent()
    return launch("match", terms, True)


def launch(screen: str | None = None, *arguments: Any) -> int:
    """Run the app from that screen, and return the exit status."""
    if not all(stream and stream.isatty() for stream in (sys.stdin, sys.stdout, sys.stderr)):
        raise McplayError("The app needs a terminal. Without one, use mcplay train; see --help.")

    os.environ.setdefault("TEXTUAL_FPS", "240")  # a change waits for the next tick to be shown
    gc.disable()  # imports make little garbage, and looking for it would delay the first frame
    from mcplay.tui.app import McplayApp
    from mcplay.tui.launch import run

    gc.freeze()
    gc.enable()
    app = McplayApp(screen, *arguments, saves=options.chosen_folder())
    status = run(app)
    for line in app.farewell:
        output.note(line)
    return status


def _playable(name: str) -> str:
    if name in PLAYABLE:
        return name  # without waiting for the games to load

    from mcplay.games.catalog import get_game
    from mcplay.match.dealing import check_playable

    return check_playable(get_game(name)).name
