"""Timing rivals fairly, and printing the outcome."""

import statistics
import time
from collections.abc import Callable, Iterable, Mapping

ROUNDS = 5


def in_turns(
    rivals: Mapping[str, Callable[[], float]],
    rounds: int = ROUNDS,
    pick: Callable[[Iterable[float]], float] = statistics.median,
) -> dict[str, float]:
    """A figure for each rival. They take turns, so a slow spell of the machine falls on all."""
    figures = [{name: measure() for name, measure in rivals.items()} for _ in range(rounds)]
    return {name: pick(row[name] for row in figures) for name in rivals}


def seconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def report(
    what: str, detail: str, ratio: float, least: float | None = None, most: float | None = None
) -> None:
    target = f"at least {least:g}" if least else f"at most {most:g}" if most else ""
    missed = (least and ratio < least) or (most and ratio > most)
    verdict = "  MISSED" if missed else ""
    figure = f"{ratio:,.0f}" if ratio >= 100 else f"{ratio:.2f}"
    print(f"  {what:<49}{detail:<26}{figure:>7}  {target}{verdict}", flush=True)
