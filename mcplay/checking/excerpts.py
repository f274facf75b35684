"""A few entries of a long recording's table, and the few episodes that decide them.

A rule that gets one of these wrong is ruled out, at a small part of the cost of a whole replay.
"""

from typing import NamedTuple

import numpy as np

from mcplay.checking.replay import Played
from mcplay.checking.student_work import StudentWork
from mcplay.checking.variants import Algorithm, Credit, Cut, End, Estimate, Factor, Ratio, Return

LONG = 20_000  # steps; a shorter recording is as quickly replayed whole
_STATES = (6, 2, 2)  # in each excerpt; the later ones only need a state that proved wrong
_MOST_SHARE = 0.5  # of the steps, for an excerpt to be worth replaying first


class Excerpt(NamedTuple):
    judged: np.ndarray  # (entries,) those that come out just as in a whole replay
    played: Played  # a copy of its episodes, as reading them where they lie takes thrice as long
    episodes: np.ndarray  # which those are in the recording
    steps: np.ndarray

    def first(self, count: int) -> "Excerpt":
        return self._replace(played=self.played._replace(chosen=self.played.chosen[:count]))


class Excerpts:
    """Those of the chosen episodes: of rare states, and then of states that proved wrong."""

    def __init__(self, work: StudentWork, played: Played, ignored: np.ndarray) -> None:
        self._played, chosen = played, played.chosen
        self._work, self._lengths = work, work.episodes.lengths[chosen]
        self._states = work.episodes.states[work.episodes.steps_of(chosen)]
        self._places = np.repeat(np.arange(len(chosen)), self._lengths)
        self._last_visit = np.full(len(work.table), -1)
        np.maximum.at(self._last_visit, self._states, self._places)
        # A state that shows nothing may have been visited only after the learning had stopped.
        shows = np.nan_to_num(work.table).astype(bool) & ~ignored.reshape(work.table.shape)
        self._telling = shows.any(axis=1) & (self._last_visit >= 0)
        self._alone: list[Excerpt] = []  # for rules that learn an entry from its own returns
        self._linked: list[Excerpt] = []  # for those that read the table at later states
        self._seeds: list[int] = []
        self.add(np.ones(work.table.size, bool))

    def for_rule(self, how: Algorithm) -> list[Excerpt]:
        if _links_all_episodes(how):
            return []
        reads_table = how.estimate != Estimate.NONE or how.cut == Cut.ESTIMATED
        return list(self._linked if reads_table or how.ratio == Ratio.CONTROL else self._alone)

    def add(self, entries: np.ndarray) -> None:
        """One for whichever of `entries` was first left for good, and for states that follow it."""
        states = entries.reshape(self._work.table.shape).any(axis=1) & self._telling
        if len(self._seeds) == len(_STATES) or not states.any():
            return
        (seed,) = self._soonest_left(states, 1)
        if seed in self._seeds:
            return
        count = _STATES[len(self._seeds)]
        self._seeds.append(seed)
        judged = np.zeros(len(states), bool)
        judged[seed] = True
        judged[self._soonest_left(self._reached_from(judged) & self._telling, count)] = True

        before_the_end = self._places <= self._last_visit[judged].max()
        for wanted, found in ((judged, self._alone), (self._reached_from(judged), self._linked)):
            places = np.flatnonzero(
                np.bincount(self._places[wanted[self._states] & before_the_end])
            )
            if self._lengths[places].sum() <= _MOST_SHARE * len(self._states):
                found.append(self._excerpt(judged, places))

    def _excerpt(self, states: np.ndarray, places: np.ndarray) -> Excerpt:
        whole, episodes = self._played, self._played.chosen[places]
        steps = self._work.episodes.steps_of(episodes)
        by_step = ("states", "actions", "rewards", "target", "behavior", "epsilon")
        known = {name: getattr(whole, name) for name in by_step if len(getattr(whole, name))}
        played = whole._replace(
            **{name: values[steps] for name, values in known.items()},
            bounds=np.append(0, np.cumsum(self._lengths[places])),
            last_states=whole.last_states[episodes],
            cut=whole.cut[episodes],
            chosen=np.arange(len(places)),
            ordinals=places,
        )
        return Excerpt(np.repeat(states, self._work.width), played, episodes, steps)

    def _soonest_left(self, states: np.ndarray, count: int) -> np.ndarray:
        numbers = np.flatnonzero(states)
        return numbers[np.argsort(self._last_visit[numbers], kind="stable")[:count]]

    def _reached_from(self, states: np.ndarray) -> np.ndarray:
        """`states`, and all that play has led to from them."""
        (before, after), reached = self._work.episodes.moves, states.copy()
        while not reached[new := after[reached[before]]].all():
            reached[new] = True
        return reached


def _links_all_episodes(how: Algorithm) -> bool:
    """Whether an episode can change an entry by way of states that it does not visit."""
    carries = how.returns == Return.NOT_RESET or how.factor == Factor.NOT_RESET or how.keeps_traces
    return carries or how.credit != Credit.RIGHT or how.end == End.NEXT_START
