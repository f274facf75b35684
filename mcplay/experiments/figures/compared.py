"""Drawing a comparison."""

import math
import textwrap
from collections.abc import Sized
from typing import Any

import numpy as np
from matplotlib import ticker
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from mcplay.experiments.figures import lines, slides
from mcplay.experiments.results import DataRow, Results
from mcplay.experiments.variants import settings_of
from mcplay.solver.scoring import optimal_value
from mcplay.words import number, plural, printable

VariantRows = tuple[str, list[DataRow]]  # a variant's legend, and its row for each checkpoint

_WIDEST_KEY = 116  # characters
_SHARES = {"optimal": "Seeds that are optimal", "never_finish": "Seeds that never finish"}


def draw(figure: Figure, comparison: Results) -> None:
    legends = map(comparison.plan.legend, comparison.places)
    variants = _best(list(zip(legends, comparison.by_variant, strict=True)), _predicts(comparison))
    _headline(figure, comparison, len(variants))
    draw_panels = _errors if _predicts(comparison) else _policies
    handles, labels = draw_panels(figure, comparison, variants).get_legend_handles_labels()
    across = max(1, 125 // (max(map(len, labels)) + 9))
    figure.legend(
        handles, labels, loc="outside lower center", ncols=across, handlelength=3.2, fontsize=13
    )


def _predicts(comparison: Results) -> bool:
    return comparison.only_predicts and all(row["rms_error_of"] for row in comparison.final)


def _errors(figure: Figure, comparison: Results, variants: list[VariantRows]) -> Axes:
    """The one panel of variants that only estimate values."""
    axes = figure.subplots()
    _means(axes, variants, "rms_error")
    axes.set_ylim(bottom=0)
    lines.over_episodes(axes, comparison.plan.checkpoints)
    _title(axes, "RMS error of " + ", or of ".join(comparison.errors_of))
    return axes


def _policies(figure: Figure, comparison: Results, variants: list[VariantRows]) -> Axes:
    """The panels of variants that seek a policy. The result is the main one."""
    solved, episodes = comparison.solved, comparison.plan.checkpoints
    rows = [row for _, rows in variants for row in rows]
    endless = any(row["never_finish"] for row in rows)
    partial_means = endless and comparison.plan.score_gamma in (1, None)
    shares = [share for share, shown in (("optimal", solved), ("never_finish", endless)) if shown]

    mosaic = [["main", "reward"], *(["main", share] for share in shares[:1])]
    if len(shares) == 2:
        mosaic[1] = shares
    if comparison.any_discounts:
        mosaic = [[*mosaic[0], "discounted"], *([*row, row[-1]] for row in mosaic[1:])]
    panels = figure.subplot_mosaic(mosaic, height_ratios=(1.8, 1)[: len(mosaic)])  # type: ignore[arg-type]
    main, measure = panels["main"], "regret" if solved else "value"
    _means(main, variants, measure, hollow=partial_means)
    if solved:
        lines.errors_scale(main, [row["regret"] for row in rows])
        title = "Regret of the greedy policy"
    else:
        lines.returns_scale(main, [row["value"] for row in rows])
        title = f"{'Exact' if comparison.plan.game.table else 'Sampled'} value of the greedy policy"
    title += comparison.at_gamma
    _title(main, f"{title} (hollow: of those that finish)" if partial_means else title)
    if all(row[measure] is None for row in rows):
        main.text(0.5, 0.5, "No policy finishes", transform=main.transAxes, **slides.CENTRED)
        main.set_yticks([])

    _means(panels["reward"], variants, "reward")
    lines.returns_scale(panels["reward"], [row["reward"] for row in rows])
    _title(panels["reward"], f"Training reward{comparison.reward_remark}")
    if "discounted" in panels:
        _means(panels["discounted"], variants, "discounted")
        lines.returns_scale(panels["discounted"], [row["discounted"] for row in rows])
        _title(panels["discounted"], "Discounted return in training")
        _mark_the_discounted_optimum(panels["discounted"], comparison)
        for name in mosaic[0]:  # three across leave less room for each title
            _title(panels[name], textwrap.fill(panels[name].get_title("left"), 30))
    for share in shares:
        axes = panels[share]
        for series, (_, own) in enumerate(variants):
            scored = [row for row in own if row["never_finish"] is not None]
            x, y = ([row[column] for row in scored] for column in ("episodes", share))
            axes.plot(x, y, **lines.style(series, markersize=5, markevery=_marked(series, x)))
        axes.set(ylim=(-0.07, 1.07), yticks=(0, 0.5, 1))
        axes.yaxis.set_major_formatter(ticker.PercentFormatter(1))
        _title(axes, _SHARES[share] + (comparison.at_gamma if share == "optimal" else ""))
    for name, axes in panels.items():
        lines.over_episodes(axes, episodes, "episodes" if name in mosaic[-1] else None)
    return main


def _mark_the_discounted_optimum(axes: Axes, comparison: Results) -> None:
    """Only if all are known to share one γ."""
    gamma, *others = {settings_of(variant).get("gamma") for variant in comparison.plan.variants}
    best = None if others or gamma is None else optimal_value(comparison.plan.game, gamma)
    if best is not None:
        lines.level(axes, best, f"optimum: {lines.signed(number(best))}")
        axes.margins(y=0.15)  # room for that label


def _means(axes: Axes, variants: list[VariantRows], name: str, hollow: bool = False) -> None:
    for series, (legend, rows) in enumerate(variants):
        of_training = name in ("reward", "discounted")
        if not of_training:  # a stepped game is scored at few checkpoints
            rows = [row for row in rows if row["never_finish"] is not None]
        episodes = np.array([row["episodes"] for row in rows])
        y = {
            part: np.array([row[column] for row in rows], dtype=np.float64)
            for part, column in (("mean", name), ("low", f"{name}_low"), ("high", f"{name}_high"))
        }
        label = textwrap.fill(printable(legend), _WIDEST_KEY)
        look: dict[str, Any] = {"label": label, "markersize": 6}
        if of_training:
            look |= {"markersize": 5, "markevery": _marked(series, rows)}
        lines.band(axes, episodes, y, series, **look)
        if hollow:  # a mean that leaves out the worst runs must not pass for the others
            part = np.array([row["never_finish"] > 0 for row in rows])
            look = lines.style(series, linestyle="", markerfacecolor="white")
            axes.plot(episodes[part], y["mean"][part], markersize=7, markeredgewidth=1.4, **look)


def _marked(series: int, points: Sized) -> list[int]:
    """The points of a small panel's line that get a marker. Series take turns."""
    every = 1 + len(points) // 12
    return list(range(series % every, len(points), every))


def _best(variants: list[VariantRows], by_error: bool) -> list[VariantRows]:
    """As many as can be told apart, in their own order."""

    def rank(place: int) -> tuple[float, float]:
        last = variants[place][1][-1]
        if by_error:
            return 0, last["rms_error"]
        return last["never_finish"], math.inf if last["value"] is None else -last["value"]

    chosen = sorted(range(len(variants)), key=rank)[: lines.MOST_SERIES]
    return [variants[place] for place in sorted(chosen)]


def _title(axes: Axes, text: str) -> None:
    axes.set_title(text, size=14, loc="left")


def _headline(figure: Figure, comparison: Results, shown: int) -> None:
    plan = comparison.plan
    facts = [f"Means over {plural(plan.seeds, 'seed')}, with 95% intervals"]
    if plan.seeds == 1:
        facts = ["One seed each"]
    if not comparison.complete:
        facts = [f"Stopped after {comparison.finished:,} of {plan.size:,} runs; 95% intervals"]
    if comparison.optimal_value is not None and not _predicts(comparison):
        optimum = lines.signed(number(comparison.optimal_value))
        facts.append(f"the optimum{comparison.at_gamma} is {optimum}")
    if shown < len(comparison.by_variant):
        facts.append(f"the best {shown} of {len(comparison.by_variant):,} variants")
    slides.headline(figure, f"Learning {plan.game.name}", "; ".join(facts) + ".")
