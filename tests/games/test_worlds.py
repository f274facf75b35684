"""The worlds' tables, against their rules followed one step at a time and against known optima."""

import math
import random
from collections import Counter
from fractions import Fraction
from pathlib import Path

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import mcplay
from mcplay.games.grid import GridMap, Rewards
from mcplay.games.racetrack import Track
from mcplay.mdp.episode import Step
from mcplay.mdp.outcomes import END, Event

SMALL_TRACK = "##....G\n#.....G\n....###\n...####\n...####\nSSS####"


def chances(table, state, action):
    found = Counter()
    for i in table.outcomes(state, action):
        following = None if table.next[i] == END else int(table.observed[table.next[i]])
        found[following, float(table.reward[i])] += table.chance[i]
    return found


def boards(letters):
    rows = st.integers(2, 5).flatmap(
        lambda n: st.lists(st.text(letters, min_size=n, max_size=n), min_size=2, max_size=6)
    )
    return rows.map(tuple).filter(lambda rows: "S" in "".join(rows))


def squares_with(rows, letter):
    return [square for square, tile in enumerate("".join(rows)) if tile == letter]


def grid_step(grid, square, action):
    rows, found = grid.rows, Counter()

    def moved(row, column, down, across):
        inside = 0 <= row + down < len(rows) and 0 <= column + across < len(rows[0])
        free = inside and rows[row + down][column + across] != "#"
        return (row + down, column + across) if free else (row, column)

    for turn, chance in ((-1, grid.slip / 2), (0, 1 - grid.slip), (1, grid.slip / 2)):
        heading = [(-1, 0), (0, 1), (1, 0), (0, -1)][(action + turn) % 4]
        row, column = moved(*divmod(square, len(rows[0])), *heading)
        for _ in range(grid.wind[square % len(rows[0])]):
            row, column = moved(row, column, -1, 0)
        starts = squares_with(rows, "S")
        outcomes = {"G": [(None, 7)], "H": [(None, -9)], "C": [(s, -50) for s in starts]}.get(
            rows[row][column], [(row * len(rows[0]) + column, -2)]
        )
        for outcome in outcomes if chance else ():
            found[outcome] += chance / len(outcomes)
    return found


@given(boards("....SGHC#"), st.sampled_from([0, 0.3, 1]), st.randoms())
def test_a_grid_follows_its_rules(rows, slip, rng):
    wind = tuple(rng.choice([0, 0, 1, 3]) for _ in rows[0])
    grid = GridMap(rows, slip, wind, Rewards(-2, 7, -50, -9))
    table = grid.table()
    for state, square in enumerate(table.observed.tolist()):
        for action in range(4):
            assert chances(table, state, action) == pytest.approx(grid_step(grid, square, action))


def track_step(track, observation, action):
    rows, found = track.rows, Counter()
    row, column, up, right = track.observations.value(observation)
    wanted = min(max(up + action // 3 - 1, 0), 4), min(max(right + action % 3 - 1, 0), 4)
    wanted = wanted if any(wanted) else (up, right)
    for (up, right), chance in (((up, right), track.noise), (wanted, 1 - track.noise)):  # noqa: B020
        n, places = max(up, right), [track.observations.index((row, column, up, right))]
        for k in range(1, n + 1):
            y = row - math.floor(Fraction(k * up, n) + Fraction(1, 2))
            x = column + math.floor(Fraction(k * right, n) + Fraction(1, 2))
            if y < 0 or x >= len(rows[0]) or rows[y][x] == "#":
                places = [25 * square for square in squares_with(rows, "S")]
                break
            if rows[y][x] == "G":
                places = [None]
                break
            places = [track.observations.index((y, x, up, right))]
        for place in places if chance else ():
            found[place, -1] += chance / len(places)
    return found


@given(boards("........SG#"), st.sampled_from([0, 0.1]))
def test_a_racetrack_follows_its_rules(rows, noise):
    track = Track(rows, noise)
    table = track.table()
    assume(table.n_states < 60)
    for state, observation in enumerate(table.observed.tolist()):
        for action in range(9):
            expected = track_step(track, observation, action)
            assert chances(table, state, action) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        (f'kind = "racetrack"\nmap = """\n{SMALL_TRACK}\n"""', -4.42037132),
        ('map = """\n' + "............\n" * 3 + 'SCCCCCCCCCCG"""', -13),
        (
            'slip = 0.666666666667\nmap = """\n' + "............\n" * 3 + 'SCCCCCCCCCCG"""',
            -64.70918,
        ),
    ],
)
def test_known_optima_of_maps(text, value):
    Path("map.toml").write_text(text)
    assert mcplay.solve("map.toml").value == pytest.approx(value, abs=1e-5)


@pytest.mark.parametrize(("game", "value"), [("windy", -15), ("easy21", 0.06307606)])
def test_known_optima_of_built_in_games(game, value):
    assert mcplay.solve(game).value == pytest.approx(value, abs=1e-8)


def test_outcomes_say_what_happened():
    Path("map.txt").write_text("HSG\n.C.")
    game = mcplay.game("map.txt")
    up, right, down, left = (game.play(0).move(action) for action in range(4))
    assert (up.event, right.event) == (Event.NOTHING, Event.ARRIVED)
    assert (down.event, down.place, down.following) == (Event.FELL, 4, 1)
    assert (left.event, left.place, left.following) == (Event.FELL, 0, END)


def test_easy21_card_by_card_is_worth_what_its_table_says():
    game, best, total = mcplay.game("easy21"), mcplay.solve("easy21").actions, 0
    for luck in range(8000):
        hand = game.play(luck)
        while hand.state != END:
            hand.move(best[hand.observation])
        total += hand.reward
    assert total / 8000 == pytest.approx(0.06307606, abs=0.03)


@pytest.mark.parametrize("name", ["easy21", "racetrack", "four-rooms", "Taxi"])
def test_an_episode_can_be_shown_again_from_its_steps_alone(name):
    game, rng = mcplay.game(name), random.Random(0)
    for luck in range(40):
        played = game.play(luck)
        while played.state != END and len(played.moves) < 30:
            played.move(rng.randrange(game.actions.size))
        steps = [Step(*move[:4]) for move in played.moves]
        again = game.replay(steps, luck + 1)
        assert [again.move(step.action)[:4] for step in steps] == [step[:4] for step in steps]


def test_taxis_walls_are_where_it_cannot_drive():
    game = mcplay.game("Taxi")
    blocked = set()
    for square in range(25):
        start = game.live[game.live // 20 == square][0]
        if square % 5 < 4 and game.play(0, int(start)).move(2).following == start:
            blocked.add(square)
    assert blocked == set(game.panels[0].fences)
