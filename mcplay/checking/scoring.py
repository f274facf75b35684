"""A hand-in's table in the numbers of a game, so that it can be scored."""

import zipfile
from pathlib import Path

import numpy as np

from mcplay.catalog import can_come_from_a_file, get_game
from mcplay.checking import hand_in
from mcplay.checking.translation import best_translation, tally
from mcplay.errors import McplayError
from mcplay.mdp.game import Game
from mcplay.mdp.options import Recipe
from mcplay.storage.tables.meaning import GivenNumbers


def table_in(path: Path, game: Game | None) -> GivenNumbers | None:
    """None unless the file is a hand-in. With no `game`, it is the one that the file names."""
    if not (path.is_file() and zipfile.is_zipfile(path)):
        return None
    with zipfile.ZipFile(path) as archive:
        if f"{hand_in.MARKER}.npy" not in archive.namelist():
            return None
    work = hand_in.load(path)
    game = game or _named(work.game.name)
    if game.table is None and game.spaces == work.game.spaces:
        return GivenNumbers(game, work.table if work.width > 1 else work.table[:, 0], ())

    translation = best_translation(game, work.game, work.words, tally(work.episodes))
    if isinstance(translation, str):
        raise McplayError(f"It is not for {game.name}. {translation}")
    rules, values = translation.rules, np.full(game.shape, np.nan)
    columns = {a: meant for a, meant in enumerate(translation.actions) if meant >= 0}
    columns = columns if work.width > 1 else {0: 0}
    for state in np.flatnonzero(~np.isnan(work.table).all(axis=1)).tolist():
        for number in rules.numbers.get(translation.state(state), ()):
            row = work.table[state, list(columns)]
            values[rules.table.observed[number], list(columns.values())] = row
    if np.isnan(values).all():
        raise McplayError(f"It has none of the states of {game.name}.")
    notes = (translation.note,) if translation.note else ()
    return GivenNumbers(game, values if work.width > 1 else values[:, 0], notes)


def _named(name: str) -> Game:
    """An environment object's name stands for no game: its options may have changed it."""
    try:
        if can_come_from_a_file(Recipe.named(name)):
            return get_game(name)
    except McplayError:
        pass
    raise McplayError(f"It was played on {name[:60]}. Say which game that is, with --game.")
