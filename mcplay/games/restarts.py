"""The table of a game in which a mishap sends the player back to a start."""

import numpy as np

from mcplay.errors import McplayError
from mcplay.mdp.outcomes import MAX_OUTCOMES, OutcomeTable


def table_with_restarts(
    n_actions: int, start: np.ndarray, back: np.ndarray, outcomes: dict[str, np.ndarray]
) -> OutcomeTable:
    """As `OutcomeTable.reached`, but each outcome marked in `back` becomes one for each start."""
    starts = np.flatnonzero(start)
    back = back & (outcomes["chance"] > 0)
    copies = np.where(back, len(starts), 1)
    if copies.sum() > MAX_OUTCOMES:
        raise McplayError(
            f"With {len(starts):,} starts the game has more than {MAX_OUTCOMES:,} outcomes, "
            "the limit."
        )
    outcomes = {name: np.repeat(column, copies) for name, column in outcomes.items()}
    copied = np.repeat(back, copies)
    outcomes["next"][copied] = np.tile(starts, back.sum())
    outcomes["chance"][copied] *= start[outcomes["next"][copied]]
    return OutcomeTable.reached(n_actions, start, **outcomes)
