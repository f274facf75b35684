"""`mcplay compare` and `mcplay figure`."""

from typing import TYPE_CHECKING, Any

import click

from mcplay.cli import learners, options, output, progress
from mcplay.cli.options import with_game_options, with_solutions
from mcplay.errors import McplayError
from mcplay.experiments.figures import COMPUTED, OF_A_SAVE, known_name
from mcplay.learning.methods import METHODS
from mcplay.learning.settings import OPTIONS
from mcplay.paths import expanded
from mcplay.words import compact, number, plural

if TYPE_CHECKING:
    from mcplay.experiments.comparison import Comparison
    from mcplay.mdp.game import Game


def _setting_options(command: Any) -> Any:
    for name in reversed([name for name in OPTIONS if name != "method"]):
        first = "The first seed; the others count up from it." if name == "seed" else ""
        command = options.declared(name, options.OneOrSeveral(**vars(OPTIONS[name])), first)(
            command
        )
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
@click.option(
    "--figure", "figure_file", metavar="FILE", help="Draw the figure as .png, .svg or .pdf."
)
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
    figure_file: str | None,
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
    from mcplay.experiments.figures.result import check_file
    from mcplay.experiments.report import at_tenfolds, comparison_report
    from mcplay.experiments.variants import new_run

    listed = ",".join(methods) if methods else None
    plan = plan_for(game, rerun, learner, methods=listed, vary=_varied(vary) or None, **chosen)
    if out is not None:
        folder.check(expanded(out), force)
    if figure_file is not None:
        check_file(expanded(figure_file), force)

    progress.prepare(new_run(plan.game, plan.variants[-1]))
    failure = None
    with progress.stoppable() as stop:
        with progress.progress_bar(plan.title) as show, stop.at_once(plan.has_learners):

            def show_or_stop(share: float) -> None:
                show(share)
                if stop:
                    raise KeyboardInterrupt

            comparison = run_plan(plan, show_or_stop, workers=workers)
        try:
            _keep(comparison, out, figure_file, force)
        except McplayError as error:
            failure = error  # the table is printed all the same

    if as_json:
        output.print_json(comparison.as_dict())
    elif comparison.finished:
        wrote = (("wrote", str(path)) for path in comparison.files)
        rows = comparison.summary if everything else at_tenfolds(comparison)
        output.print_report(comparison_report(comparison, rows), *wrote)
    if failure:
        raise failure
    comparison.raise_failure()
    if not comparison.complete:
        output.warn(f"Interrupted with {comparison.finished:,} of {plan.size:,} runs done.")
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


def _keep(comparison: "Comparison", out: str | None, figure_file: str | None, force: bool) -> None:
    if not comparison.finished:
        return
    if out is not None and (why := comparison.write(out, force=force)):
        output.warn(why)
    if figure_file is not None and expanded(figure_file) not in comparison.files:
        comparison.plot(figure_file, force=force)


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

    name = known_name(name)
    if out is None and not as_json and name != "agents":
        raise click.UsageError(f"Say where to draw it, as in --out {name}.png.")
    with progress.progress_bar(f"figure {name}") as show:
        result = figures.figure(name, out, saves=options.chosen_folder(), progress=show, **chosen)
    if as_json:
        output.print_json({"figure": name, "path": out, **result.data})
        return
    if name == "agents":
        _print_agents(result.data)
    if result.path:
        output.print_facts([("wrote", result.path)])


def _print_agents(data: dict[str, Any]) -> None:
    from mcplay.experiments.report import mean_of

    rows = []
    for agent, value in data["agents"].items():
        rows.append([agent, *map(number, value["mean"])])
        if data["seeds"] > 1:
            rows.append(["", *(f"± {number(margin)}" for margin in value["mean"] - value["low"])])
    header = ["hands of training", *map(compact, data["checkpoints"])]
    output.print_table(header, rows, "<" + ">" * (len(header) - 1))
    output.say("")
    exploring = f"{number(data['best_epsilon_greedy'])} for an agent with ε = {data['epsilon']:g}"
    over = mean_of(plural(data["seeds"], "seed"), data["seeds"])
    optimum = f"{number(data['optimal_value'])}, or {exploring}"
    output.print_facts([("value", f"exact, on blackjack-plain: {over}"), ("optimum", optimum)])


COMMANDS: list[click.Command] = [compare, figure]
