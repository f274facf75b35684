"""One observation, close up."""

from collections.abc import Iterator, Sequence

from mcplay.reports.report import at_gamma
from mcplay.reports.verdict import explores_on_policy, verdict
from mcplay.runs.q_table import QTable
from mcplay.tui.pictures.sheet import Box, Sheet, clip
from mcplay.words import compact, number, small

_MOST_ACTIONS = 9
_LINES_OF_WORDS = 3
_COLUMN = 8  # that a figure needs to stand apart


def draw_learned(sheet: Sheet, table: QTable, observation: int) -> None:
    solution = table.solution
    q, counts, errors = (a[observation] for a in (table.q, table.counts, table.standard_errors))
    legal = table.game.legal[observation].nonzero()[0]
    highest_first = legal[(-q[legal]).argsort(kind="stable")]
    shown = min(max(sheet.height - 1 - _LINES_OF_WORDS, 4), _MOST_ACTIONS)
    rows = [
        [
            ("▶ " if action == table.actions[observation] else "  ")
            + table.game.action_name(action),
            number(q[action] if table.has_values else None),
            number(errors[action]),
            compact(counts[action]),
            number(table.true_q[observation, action]),
            number(table.lost.gaps[observation, action] if solution else None),
        ]
        for action in sorted(highest_first[:shown].tolist())
    ]
    header = [table.game.describe(observation), "Q", "± s.e.", "count", "true Q", "cost"]
    y = _draw_table(sheet, header, rows)
    y = sheet.wrap(0, y, sheet.width, verdict(table, observation), "accent")
    for aside in _asides(table):
        y = sheet.wrap(0, y, sheet.width, aside, "muted")


def _asides(table: QTable) -> Iterator[str]:
    """What the columns measure, where they do not all measure the same."""
    if table.solution is None:
        return
    if table.solution.limit:
        yield "True Q assumes a full clock. Cost is for the time usually left here."
    if table.gamma != table.score_gamma:
        cost = f"is{at_gamma(table.score_gamma)}" if table.score_gamma < 1 else "is undiscounted"
        yield f"Q and true Q are at γ = {table.gamma:g}. Cost {cost}, as value and regret are."
    if explores_on_policy(table):
        yield "Q is learned with random moves to come. True Q is for optimal play."


def draw_wrong_cells(sheet: Sheet, table: QTable) -> None:
    """What the inspector shows while no cell is chosen."""
    game, solution, wrong = table.game, table.solution, table.wrong_cells()
    sheet.put(0, sheet.height - 1, "Click a cell, or use the arrows, to look at it.", "muted")
    if solution is None or not wrong:
        sheet.put(0, 0, "No visited cell is wrong." if solution else "", "bold primary")
        return
    finishes = table.score.finishes
    named = min(max(map(len, [*game.action_names, "should"])) + 2, 15)
    widths = [-max(sheet.width - 2 * named - 14, 1), named, named, 14]
    header = [f"{len(wrong):,} wrong", "plays", "should", "cost/episode"]
    sheet.row(0, 0, header, widths, "bold primary")
    for y, s in enumerate(wrong[: max(sheet.height - 3, 0)], 1):
        actions = (game.action_name(int(a[s])) for a in (table.actions, solution.actions))
        cost = small(table.costs[s]) if finishes and table.met[s] else "–"
        sheet.row(0, y, [game.describe(s), *actions, cost], widths)
        sheet.targets.append((Box(0, y, sheet.width, 1), f"select({s})"))


def _draw_table(sheet: Sheet, header: Sequence[str], rows: Sequence[Sequence[str]]) -> int:
    """A state's name that would crowd the figures has a row of its own."""
    figures, top = len(header) - 1, 0
    if len(header[0]) + _COLUMN * figures >= sheet.width:
        sheet.put(0, 0, clip(header[0], sheet.width), "bold primary")
        header, top = ["", *header[1:]], 1
    longest = max(len(row[0]) for row in (header, *rows))
    column = max(min((sheet.width - longest) // figures, 11), 7)
    widths = [-max(min(longest, sheet.width - column * figures), 1), *[column] * figures]
    for y, row in enumerate([header, *rows]):
        sheet.row(0, top + y, row, widths, "" if y else "bold primary")
    has_room = sheet.height > top + len(rows) + 5
    return top + len(rows) + (2 if has_room else 1)
