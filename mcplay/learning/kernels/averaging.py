"""Adding a weighted return to a `TALLY`, however large or small its weight."""

from typing import Any

from mcplay.compiling import inlined
from mcplay.learning.tallies import Estimator

HUGE = 1e90  # its cube is still a float


@inlined
def _change_units(tally: Any, doublings: int) -> None:
    factor = 2.0 ** float(min(tally["doublings"] - doublings, 0))
    square, cube = factor * factor, factor * factor * factor
    tally["open_x"], tally["open_w"] = tally["open_x"] * factor, tally["open_w"] * factor
    tally["d"], tally["w"] = tally["d"] * factor, tally["w"] * factor
    tally["dd"], tally["dw"] = tally["dd"] * square, tally["dw"] * square
    tally["ww"] *= square
    tally["ddd"], tally["ddw"] = tally["ddd"] * cube, tally["ddw"] * cube
    tally["dww"], tally["www"] = tally["dww"] * cube, tally["www"] * cube
    tally["doublings"] = doublings


@inlined
def _add_episode(tally: Any, x: float, w: float, excess: float, peak: float, drift: float) -> None:
    tally["samples"] += 1
    tally["excess"] += excess
    tally["excess_squared"] += excess * excess
    tally["peak"] = max(tally["peak"], peak)
    tally["drift"] += drift
    tally["drift_squared"] += drift * drift
    if tally["w"] == 0 and w > 0:
        tally["pivot"] = x / w
    d = x - tally["pivot"] * w
    dd, ww = d * d, w * w
    tally["d"] += d
    tally["w"] += w
    tally["dd"] += dd
    tally["dw"] += d * w
    tally["ww"] += ww
    tally["ddd"] += dd * d
    tally["ddw"] += dd * w
    tally["dww"] += ww * d
    tally["www"] += ww * w


@inlined
def add_visit(
    tally: Any,
    x: float,
    w: float,
    doublings: int,
    evidence: tuple[float, float, float],
    how: Estimator,
    first: bool,
) -> None:
    """Add x · 2**doublings, of weight w · 2**doublings, to the average Σx / Σw.

    Visits come last to first. They are gathered until the `first`, as only whole episodes are
    independent and so fit for a standard error. The `evidence` serves only to judge the sample:
    the product of ratios at the episode's end, its highest on the way, and the summed drift.
    """
    if not (first or how.every_visit):
        return
    if not how.weighted:
        w = 1.0
        if doublings:
            x = max(-HUGE, min(HUGE, x * 2.0 ** float(min(doublings, 700))))
    elif doublings != tally["doublings"] and w > 0:
        if doublings < tally["doublings"] and tally["w"] + tally["open_w"] > 0:
            factor = 2.0 ** float(doublings - tally["doublings"])
            x, w = x * factor, w * factor
        else:
            _change_units(tally, doublings)

    tally["visits"] += 1
    reach, peak, drift = evidence
    excess, peak = reach - 1, peak - 1
    if how.every_visit:
        x, w = x + tally["open_x"], w + tally["open_w"]
        excess, peak = excess + tally["open_excess"], peak + tally["open_peak"]
        gathered = (0.0, 0.0, 0.0, 0.0) if first else (x, w, excess, peak)
        tally["open_x"], tally["open_w"], tally["open_excess"], tally["open_peak"] = gathered
    if first:
        _add_episode(tally, x, w, excess, peak, drift)


@inlined
def mean_so_far(tally: Any) -> float:
    """The average, with the visits gathered from the episode in hand. NaN with no weight."""
    d = tally["d"] + tally["open_x"] - tally["pivot"] * tally["open_w"]
    w = tally["w"] + tally["open_w"]
    return tally["pivot"] if d == 0 and w > 0 else (tally["pivot"] * w + d) / w
