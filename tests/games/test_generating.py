"""Maps made from a seed."""

import pytest

from mcplay.errors import McplayError
from mcplay.games.maps.editing import KINDS, generate


def safely_reached(rows):
    """The squares that can be walked to from the start, by flooding the letters."""
    safe = {(r, c): t for r, row in enumerate(rows) for c, t in enumerate(row) if t in ".SG"}
    reached = [square for square, tile in safe.items() if tile == "S"]
    for r, c in reached:
        around = (r - 1, c), (r + 1, c), (r, c - 1), (r, c + 1)
        reached += [square for square in around if square in safe and square not in reached]
    return [safe[square] for square in reached]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("shape", [(3, 3), (4, 4), (3, 10), (8, 5), (9, 14)])
def test_a_map_has_its_size_and_a_way_to_the_goal(kind, shape):
    for seed in range(20):
        world = generate(kind, *shape, seed)
        tiles = "".join(world.rows)
        assert (world.shape, tiles.count("S"), tiles.count("G")) == (shape, 1, 1)
        assert "G" in safely_reached(world.rows)


@pytest.mark.parametrize(("kind", "letter"), [("maze", "#"), ("cliffs", "C"), ("holes", "H")])
def test_the_seed_decides_the_map(kind, letter):
    assert generate(kind, 9, 12, 1) == generate(kind, 9, 12, 1) != generate(kind, 9, 12, 2)
    assert set("".join(generate(kind, 9, 12, 1).rows)) == {".", "S", "G", letter}


@pytest.mark.parametrize(
    "arguments", [("moat", 5, 5, 0), ("maze", 2, 5, 0), ("maze", 400, 400, 0), ("maze", 5, 5, -1)]
)
def test_bad_requests_are_refused(arguments):
    with pytest.raises(McplayError):
        generate(*arguments)
