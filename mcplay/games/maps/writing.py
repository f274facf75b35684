"""A map as the text of a map file."""

from mcplay.games.grid.rules import Rewards
from mcplay.games.maps.reading import Map
from mcplay.games.racetrack.rules import Track


def to_text(world: Map) -> str:
    """TOML that `reading` turns back into this map. Rules that are the default are left out."""
    lines = ['map = """', *world.rows, '"""']
    if isinstance(world, Track):
        lines = ['kind = "racetrack"', *lines, f"noise = {world.noise!r}"]
    else:
        if world.slip:
            lines.append(f"slip = {world.slip!r}")
        if any(world.wind):
            lines.append(f"wind = {list(world.wind)}")
        if world.rewards != Rewards():
            rewards = (f"{name} = {reward!r}" for name, reward in world.rewards._asdict().items())
            lines.append(f"rewards = {{ {', '.join(rewards)} }}")
    return "\n".join(lines) + "\n"
