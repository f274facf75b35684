"""The exact solver against the quickest method of QuantEcon's DiscreteDP, and what leans on it.

Both are loaded and have their tables built. The peer takes no γ of 1, so it gets 1 - 1e-12. It may
stop once a sweep changes less than 1e-8, where ours goes on until only rounding is left.
"""

import dataclasses
from contextlib import suppress
from functools import partial

import numpy as np
from quantecon.markov import DiscreteDP
from scipy import sparse

from benchmarks.report import in_turns, report, seconds
from mcplay.games.game import Game
from mcplay.games.grid.game import GridGame
from mcplay.games.grid.rules import GridMap, Rewards
from mcplay.games.policy import soften, uniform
from mcplay.games.racetrack.game import Racetrack
from mcplay.games.racetrack.rules import Track
from mcplay.solver import control
from mcplay.solver.exploring import best_while_exploring
from mcplay.solver.optimum import NoOptimumError, solve
from mcplay.solver.scoring import exact_score, mistakes

_POLICY_ITERATION_UP_TO = 2_000  # states; it is the peer's slowest well before that


def field(
    height: int, width: int, obstacle: str = "#", share: float = 0.15, **rules: object
) -> GridMap:
    """Scattered obstacles, with the start and the goal in opposite corners."""
    tiles = np.where(np.random.default_rng(width).random((height, width)) < share, obstacle, ".")
    tiles[:3, :3] = tiles[-3:, -3:] = "."
    tiles[0, 0], tiles[-1, -1] = "S", "G"
    return GridMap(tuple(map("".join, tiles)), **{"slip": 0.2} | rules)


def turn(length: int, width: int) -> Track:
    """One right turn."""
    top = ["." * (length - 1) + "G"] * width
    straight = ["." * width + "#" * (length - width)] * (length - width - 1)
    return Track((*top, *straight, "S" * width + "#" * (length - width)))


def games() -> dict[str, list[Game]]:
    sides = (42, 100, 343)
    return {
        "grid": [GridGame.of("grid", field(side, side)) for side in sides],
        "cliffs": [GridGame.of("cliffs", field(side, side, "C", slip=0.1)) for side in sides],
        "racetrack": [Racetrack.of("track", turn(*size)) for size in ((18, 6), (45, 9), (92, 30))],
    }


def run() -> None:
    control.load()
    for family, members in games().items():
        for game in members:
            for gamma in (1.0, 0.99, 0.9):
                against_the_peer(family, game, gamma)
    _editing()
    _keeping_pace()


def _afresh(game: Game) -> Game:
    """The same game, about which nothing has been worked out yet."""
    return dataclasses.replace(game, table=dataclasses.replace(game.table))


def against_the_peer(family: str, game: Game, gamma: float, rounds: int = 5) -> None:
    table, beta = game.table, min(gamma, 1 - 1e-12)
    n, pairs = table.n_states, table.legal.size
    rows, columns = np.append(table.pair, pairs), np.append(table.next % (n + 1), n)
    peer = DiscreteDP(
        np.bincount(table.pair, table.chance * table.reward, pairs + 1),
        sparse.csr_matrix((np.append(table.chance, 1), (rows, columns))),  # with a state for END
        beta,
        *np.divmod(np.arange(pairs + 1), table.n_actions),
    )
    exact = solve(game, gamma).state_q.max(axis=1)

    def theirs(method: str) -> float:
        found, most = [], 40 if method == "pi" else 100_000  # it can go round among tied actions
        options = {"v_init": np.zeros(n + 1), "epsilon": 1e-8 / (1 - beta), "max_iter": most}
        spent = seconds(lambda: found.append(peer.solve(method, **options).v))
        assert np.allclose(found[0][:n] - found[0][n], exact, rtol=1e-5, atol=1e-3), method
        return spent

    methods = ["vi", "mpi", *(["pi"] if n <= _POLICY_ITERATION_UP_TO and gamma < 1 else [])]
    trial = in_turns(
        {method: partial(theirs, method) for method in methods}, 2 if n < 50_000 else 1, min
    )
    quickest = min(trial, key=trial.get)
    rivals = {
        "ours": lambda: seconds(partial(solve, _afresh(game), gamma)),
        "theirs": partial(theirs, quickest),
    }
    times = in_turns(rivals, rounds if n < 50_000 else 1)
    detail = f"{quickest} {times['theirs'] * 1e3:,.1f} / {times['ours'] * 1e3:,.1f} ms"
    what = f"QuantEcon / ours: {family}, {n:,}, γ = {gamma:g}"
    report(what, detail, times["theirs"] / times["ours"], least=2)


def _editing() -> None:
    walled = field(30, 60)
    maps = {
        "walls": walled,
        "cliffs": field(30, 60, "C"),
        "holes": field(30, 60, "H"),
        "free steps": field(30, 60, "H", 0.05, rewards=Rewards(0, 1, 0, 0)),
        "no way to the goal": GridMap((*walled.rows[:20], "#" * 60, *walled.rows[21:]), 0.2),
        "steps that pay": field(30, 60, rewards=Rewards(step=1)),
        "cliffs that pay": field(30, 60, "C", 0.01, rewards=Rewards(cliff=100)),
    }

    def build_and_solve(grid: GridMap) -> None:
        with suppress(NoOptimumError):
            solve(GridGame.of("map", grid)).gaps  # noqa: B018

    rivals = {name: partial(seconds, partial(build_and_solve, grid)) for name, grid in maps.items()}
    for name, spent in in_turns(rivals).items():
        report(f"build and solve 30 × 60, {name}, ms", "", spent * 1e3, most=50)


def _keeping_pace() -> None:
    lake = field(320, 320, "H", 0.03, slip=2 / 3, rewards=Rewards(0, 1, 0, 0))
    for name, grid in (("grid", field(343, 343)), ("lake", lake)):
        game = GridGame.of(name, grid)
        jobs = {"build": grid.table, "solve": partial(solve, game)}
        jobs["score optimal"] = lambda game=game: exact_score(game, solve(game).policy)
        jobs["score random"] = partial(exact_score, game, uniform(game))
        jobs["mistakes at ε = 0.1"] = lambda game=game: mistakes(
            game, soften(solve(game).policy, 0.1, game.legal)
        )
        jobs["best at ε = 0.1"] = partial(best_while_exploring, game, 0.1)
        timed = dataclasses.replace(game, time_limit=500)
        jobs["score within 500 steps"] = partial(exact_score, timed, uniform(game))
        for job, work in jobs.items():
            report(f"{name}, {game.table.n_states:,} states: {job}, s", "", seconds(work))
