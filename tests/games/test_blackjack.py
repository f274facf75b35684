"""The three rule sets, held against Gymnasium's own Blackjack."""

import math
from collections import Counter, defaultdict

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.envs.toy_text import blackjack as theirs

from mcplay.catalog import get_game
from mcplay.games.blackjack.rules import HIT, RULES, STICK, Hand
from mcplay.mdp.outcomes import END

OPTIONS = {
    "blackjack": {"sab": True},
    "blackjack-plain": {"sab": False},
    "blackjack-natural": {"sab": False, "natural": True},
}


def play_ours(name, cards, hits):
    """Cards come in Gymnasium's order: two for the dealer, two for the player, then draws."""
    cards = iter(cards)
    showing = next(cards)
    dealer = Hand.of(showing, next(cards))
    player = Hand.of(next(cards), next(cards))
    seen = [(player.total, showing, player.soft)]
    for _ in range(hits):
        if not player.bust:
            player = player.plus(next(cards))
            seen.append((player.total, showing, player.soft))
    while not player.bust and dealer.dealer_draws():
        dealer = dealer.plus(next(cards))
    return seen, RULES[name].payout(player, dealer)


def play_theirs(env, monkeypatch, cards, hits):
    cards = iter(cards)
    monkeypatch.setattr(theirs, "draw_card", lambda _: next(cards))
    seen = [env.reset()[0]]
    for _ in range(hits):
        observation, reward, ended, *_ = env.step(HIT)
        seen.append(observation)
        if ended:
            return seen, reward
    return seen, env.step(STICK)[1]


@pytest.mark.parametrize("name", OPTIONS)
def test_scripted_hands_go_as_in_gymnasium(name, monkeypatch):
    env, luck = gym.make("Blackjack-v1", **OPTIONS[name]).unwrapped, np.random.default_rng(0)
    for _ in range(1500):
        cards = luck.choice([1, 1, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 10, 10, 10], 30).tolist()
        hits = int(luck.choice([0, 0, 1, 2, 4]))
        assert play_ours(name, cards, hits) == play_theirs(env, monkeypatch, cards, hits), cards


@pytest.mark.parametrize(
    ("cards", "hits", "payouts"),
    [
        ([10, 10, 1, 10], 0, (1, 1, 1.5)),
        ([10, 6, 1, 10, 10], 0, (1, 1, 1.5)),
        ([1, 10, 1, 10], 0, (0, 0, 0)),
        ([10, 6, 1, 10, 5], 0, (1, 0, 0)),
        ([1, 10, 7, 7, 7], 1, (0, 0, 0)),
        ([10, 6, 1, 10, 10, 5], 1, (0, 0, 0)),
    ],
)
def test_what_a_natural_is_worth(cards, hits, payouts):
    assert tuple(play_ours(name, cards, hits)[1] for name in OPTIONS) == payouts


def test_aces():
    assert Hand.of(1, 10, 1) == Hand.of(2, 9, 1) == Hand(12, soft=False)
    assert Hand.of(1, 5, 1) == Hand(17, soft=True)
    assert not Hand.of(2, 4, 1).dealer_draws()


@pytest.mark.parametrize("name", OPTIONS)
def test_the_table_has_gymnasiums_outcome_frequencies(name):
    """Hit once on 16 or less, and compare how often each first total ends with each reward."""
    game, env = get_game(name), gym.make("Blackjack-v1", **OPTIONS[name]).unwrapped
    table, chances = game.table, defaultdict(float)

    def follow(first, state, action, chance):
        for i in table.outcomes(state, action):
            if table.next[i] == END:
                chances[first, table.reward[i]] += chance * table.chance[i]
            else:
                follow(first, table.next[i], STICK, chance * table.chance[i])

    for state in np.flatnonzero(table.start):
        total, _, soft = game.observations.value(table.observed[state])
        follow((total, soft), state, int(total <= 16), table.start[state])

    hands, counts = 8000, Counter()
    env.reset(seed=0)
    for _ in range(hands):
        total, _, soft = env.reset()[0]
        _, reward, ended, *_ = env.step(int(total <= 16))
        counts[(total, soft), reward if ended else env.step(STICK)[1]] += 1
    assert set(counts) <= set(chances)
    chi_squared = sum((counts[k] - hands * p) ** 2 / (hands * p) for k, p in chances.items())
    assert chi_squared < len(chances) + 4 * math.sqrt(2 * len(chances))


def test_a_natural_is_a_state_of_its_own_that_looks_like_any_soft_21():
    game = get_game("blackjack")
    assert (game.table.observed == game.observations.index((21, 5, 1))).sum() == 2
    assert len(game.live) == (18 + 10) * 10  # hard 4 to 21 and soft 12 to 21
