"""Is my environment right? The recorded starts and steps, held against a game's table."""

import textwrap
from collections import Counter, defaultdict
from dataclasses import dataclass

import numpy as np

from mcplay.checking.episodes import Episodes
from mcplay.checking.own_words import Words
from mcplay.checking.translation import Rules, Translation, best_translation, tally
from mcplay.gym.differences import Sample, SeenOutcome, SeenState, in_words, plainest
from mcplay.mdp.game import Game
from mcplay.mdp.outcomes import END
from mcplay.words import plural, printable

_OFTEN = 30  # plays of a move that is left to chance, before it says much by itself
_FIRST_CHOICE = 12  # the book's Blackjack deals on to this total


@dataclass(frozen=True, repr=False)
class GameCheck:
    """What `mcplay.check` found of an environment alone."""

    game: str
    episodes: int
    environment: list[str]  # the plainest differences from the game
    notes: list[str]

    @property
    def ok(self) -> bool:
        return not self.environment

    def __bool__(self) -> bool:
        return self.ok

    @property
    def result(self) -> str:
        return "correct so far" if self.ok else "not correct"

    @property
    def verdict(self) -> str:
        if self.ok:
            return f"Nothing in {plural(self.episodes, 'episode')} differs from {self.game}."
        return f"Your environment does not play as {self.game} does."

    def __repr__(self) -> str:
        lines = [self.verdict, *self.environment, *(f"Note: {note}" for note in self.notes)]
        return "\n".join(textwrap.fill(printable(x), 100, subsequent_indent="  ") for x in lines)


def check_game(game: Game, own: Game, words: Words, played: Episodes) -> GameCheck:
    """`played` is in the numbers of `own`'s spaces, with `words` for parts that are no numbers."""
    game.require_table("Checking an environment")
    steps = tally(played)
    translation = best_translation(game, own, words, steps)
    if isinstance(translation, str):
        return GameCheck(game.name, len(played), [translation], [])
    rules = translation.rules
    start, differences, notes = _judge_starts(translation, played)

    counts: dict[tuple[SeenState, int, bool], Counter[SeenOutcome]] = defaultdict(Counter)
    for step, count in steps.items():
        state, action = translation.state(step.state), translation.actions[step.action]
        apart = step.is_first and state in rules.hides_something
        counts[state, action, apart][translation.outcome(step)] += count
    samples = []
    for (state, action, apart), seen in counts.items():
        # Without the right starts, a first 21 may or may not be a natural.
        if start is not None or not apart:
            chances = rules.chances(state, action, start if apart else None)
            samples += [Sample(state, action, seen, chances)] if chances else []
    if difference := plainest(samples):
        differences.append(in_words(difference, rules.parts, rules.name, game.action_name))
    if not differences:
        notes.append(_too_seldom(rules, samples))
    return GameCheck(
        game.name, len(played), differences, [n for n in [translation.note, *notes] if n]
    )


def _judge_starts(
    translation: Translation, played: Episodes
) -> tuple[np.ndarray | None, list[str], list[str]]:
    """The chances of the table's states that the starts follow, if any; differences; and notes."""
    rules = translation.rules
    main = played.sources == np.bincount(played.sources).argmax()  # tests may start elsewhere
    counts: Counter[SeenOutcome] = Counter()
    for state, count in Counter(played.states[played.bounds[:-1]][main].tolist()).items():
        counts[translation.state(state), 0] += count

    start, notes = rules.table.start, []
    if rules.game.state_parts[:3] == ("player", "dealer", "usable_ace") and all(
        state and rules.is_live(state) and state[0] >= _FIRST_CHOICE for state, _ in counts
    ):
        start, notes = (
            _dealt_on(rules),
            [f"Your game deals on until {_FIRST_CHOICE}, as the book's does."],
        )
    chances: dict[SeenOutcome, float] = defaultdict(float)
    for number in np.flatnonzero(start):
        chances[rules.states[number], 0] += start[number]
    difference = plainest([Sample(None, None, counts, chances)])
    if difference is None:
        return start, [], notes

    # Exploring starts are even, where the game's own are uneven or fewer.
    even = dict.fromkeys(counts, 1 / len(counts))
    is_other = not set(counts) <= set(chances) or np.ptp(list(chances.values())) > 1e-9
    is_live = all(state and rules.is_live(state) for state, _ in counts)
    if is_other and is_live and _covers(rules, counts):  # noqa: SIM102
        if plainest([Sample(None, None, counts, even)]) is None:
            return None, [], ["The starts look like exploring starts, so they were not judged."]
    return None, [in_words(difference, rules.parts, rules.name, rules.game.action_name)], notes


def _covers(rules: Rules, starts: Counter[SeenOutcome]) -> bool:
    """Whether they are as many as exploring starts would be, and leave out no lasting part."""
    states = [state for state, _ in starts if state]
    everywhere = len(states) >= min(len(set(rules.states)), starts.total()) / 2
    dealer = rules.parts.index("dealer") if "dealer" in rules.parts else None
    cards = dealer is None or len({s[dealer] for s in states}) == len(rules.values[dealer])
    return everywhere and cards


def _dealt_on(rules: Rules) -> np.ndarray:
    """(states,) Blackjack's starts, after hitting every total that cannot go bust."""
    table, start = rules.table, rules.table.start.copy()
    for number in sorted(range(table.n_states), key=rules.states.__getitem__):
        if rules.states[number][0] < _FIRST_CHOICE:
            for outcome in table.outcomes(number, rules.game.action_names.index("hit")):
                assert table.next[outcome] != END
                start[table.next[outcome]] += start[number] * table.chance[outcome]
            start[number] = 0
    return start


def _too_seldom(rules: Rules, samples: list[Sample]) -> str:
    plays: Counter[tuple[SeenState | None, int | None]] = Counter()
    for sample in samples:
        weight = _OFTEN if len(sample.chances) == 1 else 1  # a certain move needs one play
        plays[sample.state, sample.action] += weight * sum(sample.counts.values())
    moves = {(rules.states[s], int(a)) for s, a in np.argwhere(rules.table.legal).tolist()}
    rare = sorted((move for move in moves if plays[move] < _OFTEN), key=lambda m: (plays[m], m))
    if not rare:
        return ""
    state, action = rare[0]
    return (
        f"{len(rare):,} of the game's {len(moves):,} moves were played too seldom to judge one by "
        f"one, such as {rules.game.action_name(action)} at {rules.name(state)}."
    )
