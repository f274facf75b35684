"""A map as the text of a map file."""

import hashlib

from mcplay.games.grid.rules import Rewards
from mcplay.games.maps.reading import Map
from mcplay.games.racetrack.rules import Track


def to_text(world: Map) -> str:
    """TOML that `reading` turns back into this map. Rules that are the default are left out."""
    lines = ['map = """', *world.rows, '"""']
    if isinstance(world, Track):
        lines = ['kind = "racetrack"', *lines, f"noise = {_plain(world.noise)}"]
    else:
        if world.slip:
            lines.append(f"slip = {_plain(world.slip)}")
        if any(world.wind):
            lines.append(f"wind = {list(world.wind)}")
        if world.rewards != Rewards():
            rewards = (f"{name} = {_plain(r)}" for name, r in world.rewards._asdict().items())
            lines.append(f"rewards = {{ {', '.join(rewards)} }}")
    return "\n".join(lines) + "\n"


def checksum(world: Map) -> str:
    """The same for the same squares and rules, however their file was typed."""
    return hashlib.sha256(to_text(world).encode()).hexdigest()[:12]


def _plain(number: float) -> str:
    return repr(float(number) + 0).removesuffix(".0")  # adding 0 turns -0 into 0
