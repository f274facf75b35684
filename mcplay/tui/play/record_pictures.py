"""The parts of a player's record in one game. Each has its title on the sheet's first row."""

from collections import Counter

from mcplay.match import levels
from mcplay.mdp.game import Game
from mcplay.mdp.panels import Slices
from mcplay.solver.optimum import solve
from mcplay.storage.record import Record, Spot
from mcplay.tui.pictures.facts import draw_facts, hundredths, percent
from mcplay.tui.pictures.points import Line, draw_points
from mcplay.tui.pictures.sheet import Box, Part, Sheet, clip
from mcplay.tui.pictures.walkers import AGENT, PERSON
from mcplay.tui.views import view_of
from mcplay.tui.views.plain import UNSEEN, CellStyle, Looking
from mcplay.words import amount, compact, number, plural

_COLUMNS_PER_POINT = 4


class TroubleCells(CellStyle):
    """How often the person has gone wrong there."""

    def __init__(self, record: Record) -> None:
        self._spots = record.spots

    def cell(self, observation: int, width: int) -> Part:
        spot = self._spots.get(observation)
        if spot is None:
            return UNSEEN
        if spot.wrong:
            return f"{min(spot.wrong, 9)}×", "bold background on error" if spot.owed else "on warm"
        return "✓", "on cool"

    def legend(self, width: int) -> list[Part]:
        return [("✓ right  2× wrong twice  · not met", "muted")]


def looking_at_trouble(record: Record, game: Game) -> Looking:
    """If the game is seen a slice at a time, at the worst spot."""
    trouble = _trouble(record, game)
    return Looking(trouble[0][0]) if trouble and isinstance(game.panels, Slices) else Looking()


def in_brief(record: Record) -> str:
    best = levels.highest(record.beaten)
    played = (
        plural(len(record.matches), "match") if record.matches else plural(record.decisions, "move")
    )
    due = f", {len(record.owed):,} to drill" if record.owed else ""
    return (f"beat {best}" if best else played) + due


def draw_totals(sheet: Sheet, record: Record, game: Game | None) -> None:
    rows = [(f"{game.episode_noun if game else 'walk'}s", f"{record.rounds:,}")]
    if game and view_of(game).COUNTS_WINS:
        rows.append(("won, lost", f"{record.wins:,}, {record.losses:,}"))
    rows.append(("score", amount(record.score, signed=True)))
    if game:
        rows.append(("optimal play", hundredths(record.rounds * solve(game).value, True)))
    rows += [("moves", f"{record.decisions:,}"), ("accuracy", percent(record.accuracy))]
    rows.append(("mistakes cost", hundredths(record.cost)))
    if record.matches and not record.rounds:  # a blind match has no moves that could be judged
        rows = []
    draw_facts(sheet, 0, ["Totals"], [*rows, ("matches", f"{len(record.matches):,}")], column=12)


def draw_trend(sheet: Sheet, record: Record) -> None:
    x = sheet.put(0, 0, "Accuracy", "bold primary")
    trend = record.trend(max(sheet.width // _COLUMNS_PER_POINT, 2))
    if len(trend) < 2:
        sheet.wrap(0, 1, sheet.width, "Its trend appears after some 20 judged moves.", "muted")
        return
    moves, shares = zip(*trend, strict=True)
    sheet.put(x + 1, 0, f"from {percent(shares[0])} to {percent(shares[-1])}", "muted")
    box, labels = Box(0, 1, sheet.width, sheet.height - 1), [compact(made) for made in moves]
    draw_points(sheet, box, [Line("●", "accent", shares)], "moves", labels, percent, best=1)


def draw_scores(sheet: Sheet, record: Record) -> None:
    """For matches whose moves are not judged."""
    x = sheet.put(0, 0, "Score per walk", "bold primary")
    sheet.line(x + 1, 0, [(f"{look.sign} {look.name} ", look.ink) for look in (PERSON, AGENT)])
    latest = record.matches[-max(sheet.width // _COLUMNS_PER_POINT, 1) :]
    lines = [
        Line(PERSON.sign, PERSON.ink, [m.score / max(m.rounds, 1) for m in latest]),
        Line(AGENT.sign, AGENT.ink, [(m.its_score or 0) / max(m.rounds, 1) for m in latest]),
    ]
    labels = [str(n + 1) for n in range(len(record.matches))][-len(latest) :]
    box, best = Box(0, 1, sheet.width, sheet.height - 1), max(max(line.values) for line in lines)
    draw_points(sheet, box, lines, "match", labels, lambda value: f"{value:z.0f}", best)


def draw_matches(sheet: Sheet, record: Record) -> None:
    x = sheet.put(0, 0, "Matches", "bold primary")
    if not record.matches:
        sheet.wrap(0, 1, sheet.width, "None yet. Play one, to begin on the ladder.", "muted")
        return
    counts = Counter(match.outcome for match in record.matches)
    tally = ", ".join(f"{word} {counts[word]:,}" for word in ("won", "drew", "lost"))
    sheet.put(x + 1, 0, tally, "muted")
    # Narrower panes do without the day, and then without the costs.
    judged = any(match.cost is not None for match in record.matches)
    day, cost = (-11 if sheet.width >= 66 else 0), (9 if sheet.width >= 48 and judged else 0)
    widths = [day, -(sheet.width + day - 20 - 2 * cost), -5, 7, 8, cost, cost]
    rows = [(["day", "against", "", "you", "agent", "cost", "its cost"], "muted")]
    for match in reversed(record.matches[-sheet.height :]):
        its = "lost" if match.its_score is None else amount(match.its_score, signed=True)
        costs = ["–" if c is None else hundredths(c) for c in (match.cost, match.its_cost)]
        name = clip(match.opponent + (" ✓" if match.beaten else ""), -widths[1] - 1)
        cells = [match.day, name, match.outcome, amount(match.score, signed=True), its, *costs]
        rows.append((cells, "success" if match.beaten else ""))
    for y, (cells, ink) in enumerate(rows, 1):
        kept = [cell for cell, width in zip(cells, widths, strict=True) if width]
        sheet.row(0, y, kept, [width for width in widths if width], ink)


def draw_trouble(sheet: Sheet, record: Record, game: Game) -> None:
    trouble, best = _trouble(record, game), solve(game).actions
    if not trouble:
        sheet.put(0, 1, "No mistakes so far.", "success")
        return
    if record.owed:
        label = f"Drill {len(record.owed):,}"
        sheet.button(sheet.width - len(label) - 4, 0, "t", label, "drill")
    widths = [0, min(max(sheet.width // 6, 7), 24), 10, 8]
    if sheet.width >= 48:
        widths.append(8)
    widths[0] = sum(widths) - sheet.width
    sheet.row(0, 1, ["where", "best", "wrong", "cost", "drill"], widths, "muted")
    for y, (s, spot) in enumerate(trouble[: sheet.height], 2):
        row = [game.describe(s), game.action_name(best[s]), f"{spot.wrong:,} of {spot.met:,}"]
        row += [number(spot.cost), f"{spot.owed} more" if spot.owed else "✓"]
        sheet.row(0, y, row, widths, "" if spot.owed else "muted")


def _trouble(record: Record, game: Game) -> list[tuple[int, Spot]]:
    live = set(game.live.tolist())
    return [(observation, spot) for observation, spot in record.trouble if observation in live]
