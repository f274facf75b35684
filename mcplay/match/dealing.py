"""New rounds of a game: at random, in identical copies, or from a person's trouble spots."""

import random

from mcplay.errors import McplayError
from mcplay.match.review import account_of
from mcplay.match.round import Round
from mcplay.mdp.game import Game
from mcplay.solver.scoring import optimal_value
from mcplay.storage.record import Record

_MOST_ACTIONS = 9


def check_playable(game: Game) -> Game:
    if why := why_not_playable(game):
        raise McplayError(why)
    return game


def why_not_playable(game: Game) -> str:
    """Empty for a game that a person can play."""
    cause = ""
    if game.table is None:
        cause = f"moves are judged by an outcome table, and {game.why_no_table}"
    elif game.actions.size > _MOST_ACTIONS:
        cause = f"it has {game.actions.size:,} actions, and there are keys for {_MOST_ACTIONS}"
    elif optimal_value(game) is None:
        cause = "its best episodes never end, so there is no optimal play to judge moves by"
    return f"{game.name} can be watched, but not played: {cause}." if cause else ""


def new_round(game: Game, luck: int, start: int | None = None) -> Round:
    """Rounds with the same `luck` get the same cards or slips, whatever is played in them."""
    return Round(game, game.play(luck, start))


def drill_start(game: Game, record: Record, rng: random.Random) -> int | None:
    """A situation that the person gets wrong, the likelier the more it has cost them."""
    spots = {s: spot.urgency for s, spot in record.owed.items() if s in game.live}
    return rng.choices(list(spots), list(spots.values()))[0] if spots else None


def record_of(played: Round, scored: bool) -> Record:
    """What a round's latest move adds to the record or, before any move, what its deal does.

    A round that is not `scored` has no result.
    """
    record = Record()
    if scored and played.done:
        record.add_round(played.reward)
    for decision in played.decisions[-1:]:
        if decision.cost or not decision.hinted:
            record.add_decision(decision.observation, decision.cost, decision.wrong)
    # A cost joins the total with its round's score, so that optimal play less the one is the other.
    record.cost = account_of([played]).cost if record.rounds else 0.0
    return record
