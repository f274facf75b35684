"""Games as students write them, with no Gymnasium and no spaces."""

import enum
import random
from dataclasses import dataclass


def easy21(state, action, red=1 / 3, stands=17):
    """The assignment's bare function. A state is (player, dealer), and the end is "terminal"."""

    def card():
        return random.randint(1, 10) * (-1 if random.random() < red else 1)

    player, dealer = state
    if action == "hit":
        player += card()
        return ((player, dealer), 0) if 1 <= player <= 21 else ("terminal", -1)
    while 1 <= dealer < stands:
        dealer += card()
    return "terminal", 1 if not 1 <= dealer <= 21 else (player > dealer) - (player < dealer)


def easy21_hand(step, highest=10):
    state, steps = (random.randint(1, highest), random.randint(1, highest)), []
    while state != "terminal":
        action = random.choice(["hit", "stick"])
        following, reward = step(state, action)
        steps.append((state, action, reward))
        state = following
    return steps


class Move(enum.Enum):
    STICK = 0
    HIT = 1


@dataclass
class Table:
    dealer: int
    player: int
    terminal: bool = False


class Easy21:
    """It changes the state that it is given, and returns the reward first."""

    def step(self, state, action):
        following, reward = easy21((state.player, state.dealer), action.name.lower())
        if following == "terminal":
            state.terminal = True
        else:
            state.player = following[0]
        return reward, state


class Blackjack:
    """Old Gym's form. A state is [dealer, player, usable], and the dealer's ace is 11."""

    def __init__(self, aces=True, shows_aces=True, least=0):
        self.aces, self.shows_aces, self.least = aces, shows_aces, least

    def card(self):
        return min(random.randint(1, 13), 10)

    def total(self, cards):
        return sum(cards) + 10 * (1 in cards and sum(cards) <= 11)

    def seen(self):
        usable = self.aces and self.total(self.mine) != sum(self.mine)
        return [11 if self.theirs[0] == 1 else self.theirs[0], self.total(self.mine), usable]

    def reset(self):
        self.mine, self.theirs = [self.card(), self.card()], [self.card(), self.card()]
        while self.theirs[0] == 1 and not self.shows_aces:
            self.theirs[0] = self.card()
        while self.total(self.mine) < self.least:
            self.mine.append(self.card())
        return self.seen()

    def step(self, sticks):
        if not sticks:
            self.mine.append(self.card())
            bust = self.total(self.mine) > 21
            return self.seen(), -bust, bust, {}
        while self.total(self.theirs) < 17:
            self.theirs.append(self.card())
        mine, theirs = self.total(self.mine), self.total(self.theirs)
        return self.seen(), 1 if theirs > 21 else (mine > theirs) - (mine < theirs), True, {}


class Cliff:
    """Example 6.6, in (x, y) from the bottom left. Its one list is changed at every step."""

    MOVES = ((0, 1), (0, -1), (-1, 0), (1, 0))

    def __init__(self, fall=-100):
        self.fall = fall

    def reset(self):
        self.place = [0, 0]
        return self.place

    def step(self, move):
        x, y = min(max(self.place[0] + move[0], 0), 11), min(max(self.place[1] + move[1], 0), 3)
        fell = y == 0 and 0 < x < 11
        self.place[:] = (0, 0) if fell else (x, y)
        return self.place, self.fall if fell else -1, self.place == [11, 0]


def episode(env, actions, cap=40):
    state, steps = tuple(env.reset()), []
    for _ in range(cap):
        action = random.choice(actions)
        following, reward, done, *_ = env.step(action)
        steps.append((state, action, reward))
        state = tuple(following)
        if done:
            break
    return steps


def averages(episodes, gamma=0.9):
    """Every-visit Monte Carlo, as {(state, action): value}."""
    returns = {}
    for steps in episodes:
        G = 0
        for state, action, reward in reversed(steps):
            G = gamma * G + reward
            returns.setdefault((state, action), []).append(G)
    return {pair: sum(found) / len(found) for pair, found in returns.items()}
