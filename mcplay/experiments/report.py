"""What is said of a comparison: its means, the settings that differ, and what each figure is."""

import math
from functools import partial

from mcplay.experiments.plan import Plan, tenfolds
from mcplay.experiments.results import DataRow, Results
from mcplay.reports.report import Fact, Report, Table
from mcplay.words import as_typed, number, plural

_MOST_ROWS = 40


def at_tenfolds(results: Results) -> list[DataRow]:
    """The rows of the summary at 100, 1,000 and so on or, if those are many, at the end alone."""
    few = [row for row in results.summary if row["episodes"] in tenfolds(results.plan.episodes)]
    return few if len(few) <= _MOST_ROWS else results.final


def comparison_report(results: Results, rows: list[DataRow]) -> Report:
    """`rows` are those of the summary that are to be shown."""
    plan, best = results.plan, results.optimal_value
    means = _means(results, sorted(rows, key=lambda row: row["episodes"]))
    over = mean_of(plural(plan.seeds, "seed") if results.complete else "the seeds done", plan.seeds)

    facts: list[Fact] = [("game", plan.game.name)]
    if "value" in means.columns:
        optimum = "" if best is None else f", optimum {number(best)}{results.at_gamma}"
        how = "exact" if plan.game.table else "sampled"
        when = "over about the last third of the run so far"
        facts = [
            ("game", plan.game.name + optimum),
            ("value", f"{how}{results.at_gamma}, of the greedy policy: {over}"),
            ("reward", f"per training episode, {when}{results.reward_remark}"),
        ]
    if "RMS error" in means.columns:
        for about, methods in results.errors_of.items():
            whose = f", for {', '.join(methods)}" if len(results.errors_of) > 1 else ""
            facts.append(("RMS error", f"of {about}{whose}"))

    about_column = {
        "discounted": "discounted is the same episodes' return at each variant's own γ.",
        "undiscounted": "undiscounted is the policy's value at γ = 1, where it finishes.",
        "median": "Means are of the seeds that finish. The median counts them all.",
        "RMS error": "A good policy can have a large RMS error: all entries count alike.",
    }
    if results.only_predicts:
        about_column["RMS error"] = f"Each is {'' if plan.seeds > 1 else 'of '}{over}."
    notes = [note for column, note in about_column.items() if column in means.columns]
    if not results.complete:
        notes.append(f"Only {results.finished:,} of {plan.size:,} runs have finished.")
    return Report(plan.game.name, facts, [means, *_differences(plan)], notes)


def _means(results: Results, rows: list[DataRow]) -> Table:
    solved, discounts = results.solved, bool(results.at_gamma)
    amount = partial(_amount, _decimals(rows))
    partial_means = any(r["never_finish"] for r in rows) and results.plan.score_gamma in (1, None)
    columns = {
        "episodes": lambda row: f"{row['episodes']:,}",
        "variant": lambda row: row["variant"],
        "seeds": None if results.complete else lambda row: f"{row['seeds']:,}",
        "value": lambda row: amount(row["value"], row["value_low"]),
        "median": (lambda row: amount(row["value_median"])) if partial_means else None,
        "regret": (lambda row: amount(row["regret"], row["regret_high"])) if solved else None,
        "undiscounted": (lambda row: amount(row["undiscounted"])) if discounts else None,
        "reward": lambda row: amount(row["reward"]),
        "discounted": (lambda row: number(row["discounted"])) if results.any_discounts else None,
        "optimal": (lambda row: _share(row["optimal"])) if solved else None,
        "never finish": lambda row: _share(row["never_finish"]),
    }
    if any(row["rms_error"] is not None for row in rows):
        if results.only_predicts:
            columns = {name: columns[name] for name in ("episodes", "variant", "seeds")}
        columns["RMS error"] = lambda row: _amount(
            4 if (row["rms_error"] or 0) < 2 else 2,
            row["rms_error"],
            row["rms_error_high"] if results.only_predicts else None,
        )
    shown = {name: cell for name, cell in columns.items() if cell}
    cells = [[cell(row) for cell in shown.values()] for row in rows]
    return Table(list(shown), cells, "><".ljust(len(shown), ">"))


def _differences(plan: Plan) -> list[Table]:
    """No table, if the variants' names say it all."""
    names = plan.differing_names
    if set(names) <= set(plan.varied):
        return []
    rows = [
        [plan.label(variant), *(as_typed(settings.get(name, "–")) for name in names)]
        for variant, settings in zip(plan.variants, plan.differing, strict=True)
    ]
    return [Table(["settings that differ", *names], rows)]


def mean_of(seeds: str, count: int) -> str:
    return f"the mean of {seeds} ± its 95% interval" if count > 1 else seeds


def _decimals(rows: list[DataRow]) -> int:
    """The same for a whole table, and enough that a small regret does not look like none."""
    size = min(abs(row["reward"] if row["value"] is None else row["value"]) for row in rows)
    needed = (-math.floor(math.log10(row["regret"])) for row in rows if row["regret"])
    return min(max(2 if size >= 2 else 4, max(needed, default=0)), 6)


def _amount(decimals: int, mean: float | None, end: float | None = None) -> str:
    """A mean, and how far off is the `end` of its interval that no bound can have cut off."""
    if mean is None:
        return number(None)
    parts = [mean] if end is None else [mean, abs(end - mean)]
    return " ± ".join(number(x) if abs(x) >= 1000 else f"{x:z.{decimals}f}" for x in parts)


def _share(share: float | None) -> str:
    """0% and 100% mean none and all."""
    if share is None:
        return number(None)
    return f"{share if share in (0, 1) else min(max(share, 0.01), 0.99):.0%}"
