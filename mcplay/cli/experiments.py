"""`mcplay compare` and `mcplay figure`."""

import math
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from mcplay.cli import learners, options, output, progress
from mcplay.cli.games import with_game_options
from mcplay.cli.subjects import with_solutions
from mcplay.errors import McplayError
from mcplay.experiments.figures.names import COMPUTED, OF_A_SAVE
from mcplay.learning.methods import METHODS
from mcplay.learning.settings import OPTIONS, Option
from mcplay.words import compact, number, plural

if TYPE_CHECKING:
    from mcplay.experiments.comparison import Comparison
    from mcplay.experiments.results import Row
    from mcplay.mdp.game import Game

_BAR = 10_000  # steps of a progress bar
_ROWS_SHOWN = 40  # beyond this, only the last checkpoint is printed


class _OneOrSeveral(Option):
    def check(self, name: str, value: Any) -> Any:
        return value if "," in value else super().check(name, value)


def _setting_options(command: Any) -> Any:
    for name in reversed([name for name in OPTIONS if name != "method"]):
        first = "The first seed; the others count up from it." if name == "seed" else ""
        command = options.declared(name, _OneOrSeveral(**vars(OPTIONS[name])), first)(command)
    return command


@click.command()
@click.argument("game", required=False)
@click.option(
    "--methods",
    metavar="A,B",
    multiple=True,
    help=f"Of: {', '.join(METHODS)}; or plain learners, such as td0 and sarsa-lambda.",
)
@learners.learner_option
@click.option("--seeds", metavar="K", help="How many seeds each variant gets. By default 20.")
@options.episodes_option
@_setting_options
@click.option(
    "--vary", metavar="NAME=A,B", multiple=True, help="Vary a setting: textbook=true,false."
)
@click.option("--rerun", metavar="DIR", help="Repeat the comparison that was written there.")
@click.option("--workers", metavar="N", help="How many threads. By default, one for each core.")
@click.option("--out", metavar="DIR", help="Write CSV, a figure and the settings there.")
@click.option("--figure", "picture", metavar="FILE", help="Draw the figure as .png, .svg or .pdf.")
@click.option("--all", "everything", is_flag=True, help="Print every checkpoint.")
@options.force_option
@options.saves_option
@options.json_option
@with_game_options
def compare(
    game: "Game | None",
    methods: tuple[str, ...],
    learner: tuple[str, ...],
    vary: tuple[str, ...],
    rerun: str | None,
    workers: Any,
    out: str | None,
    picture: str | None,
    everything: bool,
    force: bool,
    as_json: bool,
    **chosen: Any,
) -> int:
    """Compare methods, or values of a setting, over many seeds.

    Give a setting several values to compare them, as in --epsilon 0,0.01,0.1. Each method gets the
    settings that it has a use for. Ctrl+C keeps the runs that have finished.
    """
    from mcplay.api.experiments import plan_for
    from mcplay.experiments import folder
    from mcplay.experiments.comparison import run_plan
    from mcplay.experiments.figures import slides
    from mcplay.experiments.variants import new_run

    listed = ",".join(methods) if methods else None
    plan = plan_for(game, rerun, learner, methods=listed, vary=_varied(vary) or None, **chosen)
    if out is not None:
        folder.check(Path(out), force)
    if picture is not None:
        slides.check(Path(picture), force)

    progress.prepare(new_run(plan.game, plan.variants[-1]))
    failure = None
    with progress.stoppable() as stop:
        with progress.progress_bar(f"{plan.game.name}, {plural(plan.size, 'run')}", _BAR) as show:

            def go_on(share: float) -> bool:
                show(int(share * _BAR))
                return not stop

            with stop.at_once(plan.has_learners):
                comparison = run_plan(plan, workers=workers, watch=go_on)
        try:
            _keep(comparison, out, picture, force)
        except McplayError as error:
            failure = error  # the table is printed all the same

    if as_json:
        output.print_json(comparison.as_dict())
    elif comparison.finished:
        _print_comparison(comparison, everything)
    if failure:
        raise failure
    comparison.raise_failure()
    if not comparison.complete:
        output.note(f"mcplay: Interrupted with {comparison.finished:,} of {plan.size:,} runs done.")
        return stop.exit_status
    return 0


def _varied(pairs: tuple[str, ...]) -> dict[str, str]:
    varied = {}
    for pair in pairs:
        name, equals, values = pair.partition("=")
        name = name.strip().lower().replace("-", "_")
        if not equals:
            raise McplayError(f"Write --vary as NAME=A,B, such as epsilon=0,0.1, not {pair!r}.")
        if name in varied:
            raise McplayError(f"{name} is given twice. Put its values in one list.")
        varied[name] = values
    return varied


def _keep(comparison: "Comparison", out: str | None, picture: str | None, force: bool) -> None:
    if not comparison.finished:
        return
    if out is not None and (why := comparison.write(out, force=force)):
        output.note(f"mcplay: {why}")
    if picture is not None and Path(picture) not in comparison.files:
        comparison.plot(picture, force=force)


def _print_comparison(comparison: "Comparison", everything: bool) -> None:
    from mcplay.experiments.plan import tenfolds

    plan, rows = comparison.plan, comparison.summary
    if not everything:
        few = [row for row in rows if row["episodes"] in tenfolds(plan.episodes)]
        rows = few if len(few) <= _ROWS_SHOWN else comparison.final
    rows = sorted(rows, key=lambda row: row["episodes"])
    solved, endless = comparison.solved, any(r["never_finish"] for r in rows)
    amount, discounts = partial(_amount, _decimals(rows)), bool(comparison.at_gamma)
    partial_means = endless and plan.score_gamma in (1, None)
    columns = {
        "episodes": lambda row: f"{row['episodes']:,}",
        "variant": lambda row: row["variant"],
        "seeds": None if comparison.complete else lambda row: f"{row['seeds']:,}",
        "value": lambda row: amount(row["value"], row["value_low"]),
        "median": (lambda row: amount(row["value_median"])) if partial_means else None,
        "regret": (lambda row: amount(row["regret"], row["regret_high"])) if solved else None,
        "undiscounted": (lambda row: amount(row["undiscounted"])) if discounts else None,
        "reward": lambda row: amount(row["reward"]),
        "discounted": (lambda row: number(row["discounted"])) if comparison.any_discounts else None,
        "optimal": (lambda row: _share(row["optimal"])) if solved else None,
        "never finish": lambda row: _share(row["never_finish"]),
    }
    if any(row["rms_error"] is not None for row in rows):
        if comparison.only_predicts:
            columns = {name: columns[name] for name in ("episodes", "variant", "seeds")}
        columns["RMS error"] = lambda row: _amount(
            4 if (row["rms_error"] or 0) < 2 else 2,
            row["rms_error"],
            row["rms_error_high"] if comparison.only_predicts else None,
        )
    shown = {name: cell for name, cell in columns.items() if cell}
    cells = ([cell(row) for cell in shown.values()] for row in rows)
    output.print_table(list(shown), cells, "><" + ">" * (len(shown) - 2))
    output.say("")
    _print_differences(comparison)
    facts = _facts(comparison, endless) if "value" in shown else [("game", plan.game.name)]
    if "RMS error" in shown:
        facts += _facts_of_errors(comparison)
    output.print_facts(facts + [("wrote", path) for path in comparison.files])


def _print_differences(comparison: "Comparison") -> None:
    """Unless the variants' names say it all."""
    from mcplay.experiments.variants import as_text

    plan, names = comparison.plan, comparison.plan.differing_names
    if set(names) <= set(plan.varied):
        return
    rows = (
        [plan.label(variant), *(as_text(settings.get(name, "–")) for name in names)]
        for variant, settings in zip(plan.variants, plan.differing, strict=True)
    )
    output.print_table(["settings that differ", *names], rows, "<" + ">" * len(names))
    output.say("")


def _facts(comparison: "Comparison", endless: bool) -> list[tuple[str, object]]:
    plan, best = comparison.plan, comparison.optimal_value
    how = "exact" if plan.game.table else "sampled"
    seeds = plural(plan.seeds, "seed") if comparison.complete else "the seeds done"
    value = f"{how}{comparison.at_gamma}, of the greedy policy: {_mean_of(seeds, plan.seeds)}"
    reward = "per training episode, over about the last third of the run so far"
    if comparison.any_chooses_starts:
        reward += ", from each method's own starts"
    facts: list[tuple[str, object]] = [
        (
            "game",
            plan.game.name
            + ("" if best is None else f", optimum {number(best)}{comparison.at_gamma}"),
        ),
        ("value", value),
        ("reward", reward),
    ]
    if comparison.any_discounts:
        facts.append(("note", "discounted is the same episodes' return at each variant's own γ."))
    if comparison.at_gamma:
        facts.append(("note", "undiscounted is the policy's value at γ = 1, where it finishes."))
    if endless and plan.score_gamma in (1, None):
        facts.append(("note", "Means are of the seeds that finish. The median counts them all."))
    return facts


def _facts_of_errors(comparison: "Comparison") -> list[tuple[str, object]]:
    plan, kinds = comparison.plan, comparison.errors_of
    facts: list[tuple[str, object]] = [
        ("RMS error", f"of {about}" + (f", for {', '.join(methods)}" if len(kinds) > 1 else ""))
        for about, methods in kinds.items()
    ]
    if not comparison.only_predicts:
        return [
            *facts,
            ("note", "A good policy can have a large RMS error: all entries count alike."),
        ]
    seeds = plural(plan.seeds, "seed") if comparison.complete else "the seeds done"
    return [
        *facts,
        ("note", f"Each is {'' if plan.seeds > 1 else 'of '}{_mean_of(seeds, plan.seeds)}."),
    ]


def _mean_of(seeds: str, count: int) -> str:
    return f"the mean of {seeds} ± its 95% interval" if count > 1 else seeds


def _decimals(rows: list["Row"]) -> int:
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


_FIGURES = "\n".join(
    [
        "\b",
        *(f"{name:<19}{named.about}" for name, named in COMPUTED.items()),
        *(f"{name + ' SAVE':<19}{about}" for name, about in OF_A_SAVE.items()),
    ]
)


@click.command(
    help=f"Draw a figure: of a save, a solved game, or Sutton & Barto's.\n\nNAME is:\n\n{_FIGURES}"
)
@click.argument("name")
@click.argument("save", required=False)
@click.option("--out", metavar="FILE", help="Where to draw it: a .png, .svg or .pdf file.")
@options.setting_options("seed")
@click.option("--episodes", metavar="N", help="Make each run this long instead.")
@click.option("--seeds", metavar="K", help="Make this many runs instead.")
@options.force_option
@options.saves_option
@options.json_option
@with_solutions
def figure(name: str, out: str | None, as_json: bool, **chosen: Any) -> None:
    from mcplay.api import figures
    from mcplay.experiments.figures.catalog import known_name

    name = known_name(name)
    if out is None and not as_json and name != "agents":
        raise click.UsageError(f"Say where to draw it, as in --out {name}.png.")
    with progress.progress_bar(f"figure {name}", _BAR) as show:
        picture = figures.figure(
            name,
            out,
            saves=options.chosen_folder(),
            progress=lambda share: show(int(share * _BAR)),
            **chosen,
        )
    if as_json:
        output.print_json({"figure": name, "path": out, **_plain(picture.data)})
        return
    if name == "agents":
        _print_agents(picture.data)
    if picture.path:
        output.print_facts([("wrote", picture.path)])


def _print_agents(data: dict[str, Any]) -> None:
    rows = []
    for agent, value in data["agents"].items():
        rows.append([agent, *map(number, value["mean"])])
        if data["seeds"] > 1:
            rows.append(["", *(f"± {number(margin)}" for margin in value["mean"] - value["low"])])
    header = ["hands of training", *map(compact, data["checkpoints"])]
    output.print_table(header, rows, "<" + ">" * (len(header) - 1))
    output.say("")
    exploring = f"{number(data['best_epsilon_greedy'])} for an agent with ε = {data['epsilon']:g}"
    over = _mean_of(plural(data["seeds"], "seed"), data["seeds"])
    optimum = f"{number(data['optimal_value'])}, or {exploring}"
    output.print_facts([("value", f"exact, on blackjack-plain: {over}"), ("optimum", optimum)])


def _plain(data: Any) -> Any:
    if isinstance(data, dict):
        return {key: _plain(value) for key, value in data.items()}
    return data.tolist() if hasattr(data, "tolist") else data


COMMANDS: list[click.Command] = [compare, figure]
