"""The exact solver against the quickest method of QuantEcon's DiscreteDP, and what leans on it.

Both are loaded and have their tables built. The peer's is the sparse matrix that it multiplies by,
while ours is timed making its own from the outcomes. The peer takes no γ of 1, so it gets
1 - 1e-12. It may stop once a sweep changes less than 1e-8, where ours goes on until only rounding
is left. It starts from zeros or from its own first guess, whichever is quicker.
"""

import dataclasses
import math
from contextlib import suppress
from functools import partial

import numpy as np
from quantecon.markov import DiscreteDP
from scipy import sparse

from benchmarks.report import in_turns, report, seconds
from mcplay.games.grid import GridGame, GridMap, Rewards
from mcplay.games.racetrack import Racetrack, Track
from mcplay.mdp.game import Game
from mcplay.mdp.policy import soften, uniform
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


def run_large() -> None:
    control.load()
    _editing()
    _keeping_pace()


def _afresh(game: Game) -> Game:
    """The same game, about which nothing has been worked out yet."""
    return dataclasses.replace(game, table=dataclasses.replace(game.table))


def against_the_peer(family: str, game: Game, gamma: float, rounds: int = 7) -> None:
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

    def theirs(method: str, zeros: bool, most: int) -> float:
        """Infinite if it has not found the answer within the `most` iterations."""
        found, first = [], np.zeros(n + 1) if zeros else None
        options = {"v_init": first, "epsilon": 1e-8 / (1 - beta), "max_iter": most}
        spent = seconds(lambda: found.append(peer.solve(method, **options)))
        right = np.allclose(found[0].v[:n] - found[0].v[n], exact, rtol=1e-5, atol=1e-3)
        return spent if right and (found[0].num_iter < most or method == "pi") else math.inf

    # So that the trial is soon over, each way gets only twice the time that the first one takes.
    theirs("mpi", True, 1)  # which compiles it
    sweep = min(seconds(partial(peer.bellman_operator, np.zeros(n + 1))) for _ in range(3))
    sweeps = int(2 * theirs("mpi", True, 100_000) / sweep) + 50
    most = {"mpi": sweeps, "vi": sweeps}
    if n <= _POLICY_ITERATION_UP_TO and gamma < 1:
        most["pi"] = 40  # it can go round among tied actions
    firsts = (True, False) if gamma < 1 else (True,)  # its guess divides by 1 - γ
    ways = {(m, zeros): partial(theirs, m, zeros, most[m]) for m in most for zeros in firsts}
    trial = in_turns(ways, 2 if n < 50_000 else 1, min)
    quickest = min(trial, key=trial.get)
    rivals = {"ours": lambda: seconds(partial(solve, _afresh(game), gamma))}
    times = in_turns(rivals | {"theirs": ways[quickest]}, rounds if n < 50_000 else 3)
    detail = f"{quickest[0]} {times['theirs'] * 1e3:,.1f} / {times['ours'] * 1e3:,.1f} ms"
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
