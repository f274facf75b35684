"""Importing this registers each built-in game with Gymnasium, under an id like mcplay/cliff-v0."""

import gymnasium

from mcplay.games.registry import BUILT_IN

for _name in BUILT_IN:
    gymnasium.register(f"mcplay/{_name}-v0", "mcplay.api.playing:make", kwargs={"game": _name})
