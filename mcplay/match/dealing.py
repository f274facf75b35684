"""New rounds of a game: at random, in identical copies, or from a person's trouble spots."""

import random

from mcplay.errors import McplayError
from mcplay.files.record import Record
from mcplay.games.game import Game
from mcplay.games.registry import PLAYABLE
from mcplay.match.round import Round


def check_playable(game: Game) -> Game:
    if game.name not in PLAYABLE:
        raise McplayError(
            f"{game.name} can be watched, but not played. Choose from {', '.join(PLAYABLE)}."
        )
    return game


def new_round(game: Game, luck: int, start: int | None = None) -> Round:
    """Rounds with the same `luck` get the same cards or slips, whatever is played in them."""
    return Round(game, game.play(luck, start))


def drill_start(game: Game, record: Record, rng: random.Random) -> int | None:
    """A situation that the person gets wrong, the likelier the more it has cost them."""
    spots = {s: spot.urgency for s, spot in record.owed.items() if s in game.live}
    return rng.choices(list(spots), list(spots.values()))[0] if spots else None


def record_of(played: Round, scored: bool) -> Record:
    """What a round's latest move adds to the record. A round that is not `scored` has no result."""
    record, decision = Record(), played.decisions[-1]
    if scored and played.done:
        record.add_round(played.reward)
    if decision.cost or not decision.hinted:
        record.add_decision(decision.observation, decision.cost, decision.wrong)
    return record
