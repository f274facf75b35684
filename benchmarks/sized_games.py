"""A game of each kind that people bring, at about the size that is asked for."""

from pathlib import Path

import gymnasium
from gymnasium.envs.toy_text.frozen_lake import generate_random_map

import mcplay
from mcplay.games.maps.editing import generate
from mcplay.mdp.game import Game


def _from_a_file(path: Path, rule: str, rows: list[str]) -> Game:
    path.write_text("\n".join([rule, 'map = """', *rows, '"""']))
    return mcplay.game(path)


def grid(folder: Path, squares: int) -> Game:
    """A slippery field of cliffs, twice as wide as it is high."""
    high = round((squares / 2) ** 0.5)
    rows = generate("cliffs", high, 2 * high, seed=squares).rows
    return _from_a_file(folder / "grid.toml", "slip = 0.1", list(rows))


def racetrack(folder: Path, squares: int) -> Game:
    """One right turn, half as wide as the map."""
    side = round(squares**0.5)
    wide, rest = side // 2, side - side // 2
    rows = ["." * (side - 1) + "G"] * wide + ["." * wide + "#" * rest] * (rest - 1)
    rows.append("S" * wide + "#" * rest)
    return _from_a_file(folder / "track.toml", 'kind = "racetrack"', rows)


def shop(states: int) -> Game:
    """Order stock at 1, sell it at 3 and pay to keep it, until the shop closes."""

    def day(stock: int, order: int) -> list[tuple[float, int | None, float]]:
        held = stock + order
        if held >= states:
            return []
        sales = [min(demand, held) for demand in range(4)]
        days = [(0.24, held - sold, 3 * sold - order - stock / 100) for sold in sales]
        return [*days, (0.04, None, 0)]

    return mcplay.game(day, start=0, actions=range(8))


def lake(states: int) -> Game:
    board = generate_random_map(round(states**0.5), p=0.97, seed=states)
    return mcplay.game(gymnasium.make("FrozenLake-v1", desc=board, max_episode_steps=500))
