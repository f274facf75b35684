"""`mcplay predict`."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click

from mcplay.cli import options, output, progress
from mcplay.cli.games import with_game_options
from mcplay.learning.settings import OPTIONS

if TYPE_CHECKING:
    from mcplay.mdp.game import Game
    from mcplay.runs.estimates import Estimates
    from mcplay.runs.prediction import Prediction

POLICY_HELP = (
    "optimal, random, always-ACTION, a save, a table's file, or for Blackjack stick-20 or dealer."
)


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
        progress.play(prediction, episodes or prediction.default_episodes, policy, stop)

    if as_json:
        output.print_json(_as_json(prediction, policy, chosen["behavior"]))
    else:
        output.print_report(prediction_report(prediction, policy, chosen["behavior"], everything))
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
