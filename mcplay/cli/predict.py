"""`mcplay predict`."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click

from mcplay.cli import options, output, progress
from mcplay.cli.games import with_game_options
from mcplay.learning.settings import OPTIONS
from mcplay.words import number

if TYPE_CHECKING:
    from mcplay.mdp.game import Game
    from mcplay.runs.estimates import Estimates
    from mcplay.runs.prediction import Prediction

POLICY_HELP = (
    "optimal, random, always-ACTION, a save, a table's file, or for Blackjack stick-20 or dealer."
)
_ROWS_SHOWN = 20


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

    prediction = new_prediction(
        game, policy, saves=options.chosen_folder(), **options.given(chosen)
    )
    progress.prepare(prediction)
    with progress.stoppable() as stop:
        progress.play(prediction, episodes or prediction.default_episodes, policy, stop)

    if as_json:
        output.print_json(_as_json(prediction, policy, chosen["behavior"]))
    else:
        _print(prediction, policy, chosen["behavior"], everything)
    if stop:
        output.note(f"mcplay: Interrupted after {prediction.episodes:,} episodes.")
    return stop.exit_status


def _as_json(prediction: "Prediction", policy: str, behavior: str | None) -> dict[str, Any]:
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


def _print(prediction: "Prediction", policy: str, behavior: str | None, everything: bool) -> None:
    from mcplay.runs.estimates import Doubt

    game, v, q = prediction.game, prediction.flat_v, prediction.flat_q
    met = v.samples.nonzero()[0].tolist()
    shown = met if everything else sorted(met, key=lambda s: -v.samples[s])[:_ROWS_SHOWN]

    doubts = set()

    def row(state: str, what: str, estimates: "Estimates", at: Any) -> list[str]:
        doubts.add(Doubt(estimates.doubt[at]))
        return [state, what, *estimates.cells(at), f"{estimates.samples[at]:,}"]

    rows = []
    for s in shown:
        rows.append(row(game.describe(s), "V", v, s))
        for action in q.samples[s].nonzero()[0] if everything or s == prediction.start else ():
            rows.append(row("", f"Q {game.action_name(action)}", q, (s, action)))
    output.print_table(("state", "", "estimate", "± s.e.", "exact", "episodes"), rows, "<<>>>>")
    if len(shown) < len(met):
        output.say(f"… the most visited of {len(met):,} states. --all lists them all, with Q.")
    for doubt in sorted(doubts - {Doubt.NONE}):
        output.say(f"{doubt.label}: no standard error, as {doubt.reason}.")
    output.say("")

    off_policy = (prediction.behavior != prediction.target).any()
    how = f", from {behavior or 'its own ε-soft play'} by {prediction.estimator} sampling"
    output.print_facts(
        [
            (
                "policy",
                f"{policy} on {game.name}, γ = {prediction.gamma:g}{how if off_policy else ''}",
            ),
            ("from", "the start" if prediction.start is None else game.describe(prediction.start)),
            ("episodes", f"{prediction.episodes:,}"),
            ("estimate", prediction.estimate_text),
            ("exact", number(prediction.exact)),
            *(("note", note) for note in prediction.notes),
        ]
    )
