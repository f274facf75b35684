"""A Recorder around code that has no Gymnasium in it."""

import copy
import pickle
import random
from collections import defaultdict

import gymnasium as gym
import numpy as np
import pytest

import mcplay
from mcplay.checking.recorder import tape_of
from tests.checking import own_games as own
from tests.checking.own_games import averages, episode
from tests.checking.students import Corridor, on_policy, play


@pytest.fixture(autouse=True)
def _seeded():
    random.seed(0)


def nested(Q):
    table = defaultdict(dict)
    for (state, action), value in Q.items():
        table[state][action] = value
    return table


def rows(order):
    def table(Q):
        found = defaultdict(lambda: np.zeros(len(order)))
        for (state, action), value in Q.items():
            found[state][order.index(action)] = value
        return found

    return table


def array(shape, place):
    def table(Q):
        found = np.zeros(shape)
        for (state, action), value in Q.items():
            found[place(*state, action)] = value
        return found

    return table


@pytest.mark.parametrize(
    "table",
    [
        dict,
        nested,
        rows(["hit", "stick"]),
        rows(["stick", "hit"]),
        lambda Q: {(*s, a): v for (s, a), v in Q.items()},
        lambda Q: {(s[1], s[0], a): v for (s, a), v in Q.items()},
        lambda Q: nested({(a, s): v for (s, a), v in Q.items()}),
        lambda Q: nested({(str(s), a): v for (s, a), v in Q.items()}),
        array((10, 21, 2), lambda p, d, a: (d - 1, p - 1, int(a == "hit"))),
        array((2, 22, 11), lambda p, d, a: (int(a == "stick"), p, d)),
    ],
)
def test_a_function_with_words_for_actions(table):
    step = mcplay.Recorder(own.easy21)
    hands = [own.easy21_hand(step) for _ in range(300)]
    result = mcplay.check(step, table(averages(hands)), 0.9)
    assert (result.ok, result.matches[0], result.episodes) == (True, "every-visit", 300)
    assert not result.work.episodes.endings.any()


def test_a_mistake_is_named_in_the_persons_own_words():
    step = mcplay.Recorder(own.easy21)
    Q = averages([own.easy21_hand(step) for _ in range(300)])
    pair = next(pair for pair in Q if pair[1] == "hit")
    result = mcplay.check(step, Q | {pair: 7}, 0.9)
    assert not result.ok and f"({pair[0]}, hit)" in str(result)


def test_an_object_that_is_changed_in_place_and_comes_second():
    env, hands = mcplay.Recorder(own.Easy21()), []
    for _ in range(400):
        state, steps = own.Table(random.randint(1, 10), random.randint(1, 10)), []
        while not state.terminal:
            before, action = (state.dealer, state.player), random.choice(list(own.Move))
            reward, state = env.step(state, action)
            steps.append((before, action, reward))
        hands.append(steps)
    Q = averages(hands)
    for table in (Q, array((10, 21, 2), lambda d, p, a: (d - 1, p - 1, a.value))(Q)):
        result = mcplay.check(env, table, 0.9, game="easy21")
        assert (result.ok, result.episodes) == (True, 400)


@pytest.mark.parametrize(
    "table",
    [
        dict,
        rows(own.Cliff.MOVES),
        array((12, 4, 4), lambda x, y, a: (x, y, own.Cliff.MOVES.index(a))),
        array((12, 4, 3, 3), lambda x, y, a: (x, y, *a)),
    ],
)
def test_three_values_with_lists_for_states_and_tuples_for_actions(table):
    env = mcplay.Recorder(own.Cliff())
    Q = averages([episode(env, own.Cliff.MOVES) for _ in range(60)])
    assert mcplay.check(env, table(Q), 0.9).matches[0] == "every-visit"


def test_old_gyms_four_values():
    env = mcplay.Recorder(own.Blackjack())
    Q = averages([episode(env, [0, 1]) for _ in range(300)])
    assert mcplay.check(env, rows([0, 1])(Q), 0.9).ok
    env.least = 12
    assert env.env.least == 12


def test_steps_that_are_added_by_hand_with_a_policy_in_their_words(cli):
    log = mcplay.Recorder()
    for _ in range(200):
        room = "hall"
        while room != "out":
            action = random.choice(["stay", "go"])
            following = {"hall": "porch", "porch": "out"}[room] if action == "go" else room
            log.add(room, action, -1, following, following == "out")
            room = following
    Q = {("hall", "go"): -2, ("porch", "go"): -1, ("hall", "stay"): -3, ("porch", "stay"): -2}
    even = lambda room: {"stay": 0.5, "go": 0.5}  # noqa: E731
    go = {"hall": "go", "porch": "go"}
    assert "weighted" in mcplay.check(log, Q, target=go, behavior=even).matches
    wrong = mcplay.check(log, Q | {("porch", "go"): 5}, target=go, behavior=even)
    assert "(porch, go)" in str(wrong)
    assert cli("check", wrong.save("me.npz")).out == f"{wrong}\n"


class Line:
    """Its reset returns nothing, and its step returns what `form` makes."""

    def __init__(self, form):
        self.form = form

    def reset(self):
        self.state = 0

    def step(self, action):
        self.state += 1
        return self.form(self.state, -1, self.state == 2)


@pytest.mark.parametrize(
    ("form", "returns"),
    [
        (lambda s, r, done: (s, r, done), None),
        (lambda s, r, done: (s, r, int(done), None), None),
        (lambda s, r, done: (s, r, done, False), None),
        (lambda s, r, done: (float(r), s, done), None),
        (lambda s, r, done: (done, s, float(r)), None),
        (lambda s, r, done: (r, s, done), "reward, state, done"),
        (lambda s, r, done: {"reward": r, "done": done, "state": s}, None),
        (lambda s, r, done: {"next_state": s, "state": s - 1, "reward": r, "steps": 7}, None),
    ],
)
def test_the_order_of_what_step_returns(form, returns):
    env = mcplay.Recorder(Line(form), returns=returns)
    for _ in range(3):
        env.reset()
        assert [env.step(0), env.step(action=0)] == [form(1, -1, False), form(2, -1, True)]
    played = tape_of(env).episodes()
    assert played.lengths.tolist() == [2, 2, 2] and set(played.rewards) == {-1}
    assert mcplay.check(env, [-2, -1, 0]).ok


def first_step(env, *arguments, **options):
    env = mcplay.Recorder(env, **options)
    if hasattr(env, "reset") and len(arguments) < 2:
        env.reset()
    env.step(*arguments)


@pytest.mark.parametrize(
    ("call", "remedy"),
    [
        (lambda: first_step(Line(lambda s, r, done: (r, s, done)), 0), "returns="),
        (lambda: first_step(lambda s, a: -1, (1, 2), 0), "log.add"),
        (lambda: first_step(Line(lambda *all: all), 0, returns="state, reward"), "That is not"),
        (lambda: first_step(lambda s, a: (s, "win", True), (1, 2), 0), "needs the reward"),
        (lambda: first_step(lambda s, a: (s, 1, True), object(), 0), "log.add"),
        (lambda: first_step(gym.make("CartPole-v1"), 0), "continuous"),
        (lambda: mcplay.Recorder(own.Cliff()).step((0, 1)), "reset first"),
        (lambda: mcplay.Recorder(own.Cliff(), returns="state, rewrd"), "reward"),
        (lambda: first_step(Line(lambda s, r, done: {"square": s, "pay": r}), 0), "the keys"),
        (lambda: [*map(mcplay.Recorder(lambda action: (5, -1, False)), (0, 1))], "reset first"),
        (lambda: mcplay.Recorder({}), "no step method"),
        (lambda: mcplay.Recorder().add(0, 1, (2, 3), 0, False), "reward must be a number"),
        (lambda: mcplay.Recorder().add(0, 1, 2, False, (2, 3)), "True or False"),
    ],
)
def test_what_cannot_be_understood_is_refused_by_the_first_step(call, remedy):
    with pytest.raises(mcplay.McplayError, match=remedy):
        call()


def test_a_gymnasium_environment_needs_no_right_spaces():
    corridor = Corridor()
    corridor.observation_space = gym.spaces.Discrete(2)
    env = mcplay.Recorder(corridor)
    assert mcplay.check(env, on_policy(env), 0.9).matches == ["first-visit"]


@pytest.mark.parametrize("again", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_recorder_can_be_copied_with_its_episodes(again):
    plain, wrapper = mcplay.Recorder(own.Cliff()), mcplay.Recorder(Corridor())
    episode(plain, own.Cliff.MOVES)
    play(wrapper)
    for env in (plain, wrapper):
        assert type(again(env)) is type(env) and len(tape_of(again(env)).episodes()) == 1


def test_a_gymnasium_class_whose_step_is_given_the_state():
    class Game(gym.Env):
        step = staticmethod(own.easy21)

    env = mcplay.Recorder(Game())
    hands = [own.easy21_hand(env.step) for _ in range(300)]
    assert mcplay.check(env, averages(hands), 0.9).ok


@pytest.mark.parametrize("method", ["q-learning", "sarsa"])
def test_the_columns_of_a_one_step_table_are_matched_to_their_moves(method):
    env, Q = mcplay.Recorder(own.Cliff()), defaultdict(lambda: [0.0] * 4)

    def choose(s):
        return random.randrange(4) if random.random() < 0.1 else Q[s].index(max(Q[s]))

    for _ in range(40):
        s, done = tuple(env.reset()), False
        a = choose(s)
        while not done:
            following, r, done = env.step(own.Cliff.MOVES[a])
            following = tuple(following)
            b = choose(following)
            later = Q[following][b] if method == "sarsa" else max(Q[following])
            Q[s][a] += 0.5 * (r + later - Q[s][a])
            s, a = following, b
    assert mcplay.check(env, Q, method=method, alpha=0.5).ok


class Hand:
    """It is made anew for each episode, and sticking ends the game in the state that it was in."""

    def __init__(self):
        self.state, self.over = (random.randint(1, 10), random.randint(1, 10)), False

    def step(self, action):
        following, reward = own.easy21(self.state, action)
        self.over = following == "terminal"
        self.state = self.state if self.over else following
        return self.state, reward


class Climb:
    """It has no reset, and keeps its state in two attributes."""

    def __init__(self):
        self.rung, self.side = 0, random.randrange(2)

    def step(self, action):
        self.rung += 1
        return [self.rung, self.side], -1


@pytest.mark.parametrize("name", ["get_state", "getState", "State"])
def test_a_method_may_show_the_start(name):
    Game = mcplay.Recorder(type("Game", (Climb,), {name: lambda me: [me.rung, me.side]}))
    for _ in range(20):
        game = Game()
        game.step(0)
        game.step(0)
    assert mcplay.check(Game, {(rung, side): rung - 2 for rung, side in np.ndindex(2, 2)}).ok


@pytest.mark.parametrize("extra", [{}, {"State": type("State", (list,), {})}])
def test_a_start_that_is_hidden_is_not_blamed_on_what_step_returns(extra):
    with pytest.raises(mcplay.McplayError, match=r"where this episode starts.*get_state\(\)"):
        mcplay.Recorder(type("Game", (Climb,), extra))().step(0)


def test_a_class_that_is_made_anew_for_each_episode():
    Game, V = mcplay.Recorder(Hand), defaultdict(float)
    with pytest.raises(mcplay.McplayError, match=r"Hand\(\)"):
        Game.step("hit")
    for _ in range(300):
        game = Game()
        while not game.over:
            s = game.state
            following, r = game.step(random.choice(["hit", "stick"]))
            V[s] += 0.1 * (r + (0 if game.over else 0.9 * V[following]) - V[s])
    result = mcplay.check(Game, V, 0.9, alpha=0.1)
    assert (result.ok, result.matches, result.episodes) == (True, ["td0"], 300)


class Walk:
    """It has no reset, and a move returns the reward alone."""

    def move(self, way):
        self.state += way
        return int(self.state == 6)


@pytest.mark.parametrize("wraps", ["object", "method"])
def test_a_move_that_returns_only_the_reward(wraps):
    walk, V = Walk(), np.zeros(7)
    if wraps == "object":
        walk = log = mcplay.Recorder(walk)
    else:
        walk.move = log = mcplay.Recorder(walk.move)
    for _ in range(50):
        walk.state = random.randint(1, 5)
        while 0 < (s := walk.state) < 6:
            V[s] += 0.1 * (walk.move(random.choice([-1, 1])) + V[walk.state] - V[s])
    result = mcplay.check(log, V, alpha=0.1)
    assert (result.ok, result.matches[0], result.episodes) == (True, "td0", 50)


@pytest.mark.parametrize("number", [lambda x, y: 12 * y + x, lambda x, y: 4 * x + y])
@pytest.mark.parametrize("form", [np.array, lambda Q: dict(enumerate(Q.tolist()))])
def test_a_table_with_one_number_for_each_square(number, form):
    log, Q = mcplay.Recorder(), np.zeros((48, 2))
    for x, y, a in np.ndindex(12, 4, 2):
        Q[number(x, y), a] = reward = random.random()
        log.add((x, y), a, reward, "out", True)
    assert mcplay.check(log, form(Q)).ok


class Timed:
    """A ring of four states. As in old Gym, `done` is also true at the time limit."""

    def reset(self):
        self.s = self.t = 0
        return 0

    def step(self, action):
        self.s, self.t = (self.s + 1) % 4, self.t + 1
        return self.s, random.random(), self.t == 9, {"TimeLimit.truncated": self.t == 9}


@pytest.mark.parametrize("kept_at_done", [0, 1])
def test_old_gyms_time_limit_may_be_taken_for_an_end_or_not(kept_at_done):
    env, V = mcplay.Recorder(Timed()), np.zeros(4)
    for _ in range(20):
        s, done = env.reset(), False
        while not done:
            following, r, done, _ = env.step(0)
            V[s] += 0.1 * (r + 0.9 * V[following] * (kept_at_done if done else 1) - V[s])
            s = following
    assert mcplay.check(env, V, 0.9, alpha=0.1).ok


def wander(square):
    """Example 6.2, in which there is nothing to choose."""
    square += random.choice([-1, 1])
    return square, int(square == 5), square in (-1, 5)


class Wanderer:
    def reset(self):
        self.square = 2
        return self.square

    def step(self):
        self.square, reward, done = wander(self.square)
        return self.square, reward, done


class GymWanderer(Wanderer, gym.Env):
    pass


@pytest.mark.parametrize("walk", [wander, Wanderer(), GymWanderer()])
def test_a_step_that_takes_no_action(walk):
    env, V = mcplay.Recorder(walk), np.full(5, 0.5)
    for _ in range(100):
        s, done = 2 if walk is wander else env.reset(), False
        while not done:
            following, r, done = env(s) if walk is wander else env.step()
            V[s] += 0.1 * (r + (0 if done else V[following]) - V[s])
            s = following
    result = mcplay.check(env, V, alpha=0.1, method="td0", game="random-walk")
    assert (result.ok, result.episodes) == (True, 100)


def ring(seat, move):
    seat = (seat + move) % 4
    return seat, random.random(), seat == 2 and random.random() < 0.3


def rounds(step, limits, before=lambda: None):
    episodes = []
    for limit in limits:
        before()
        seat, steps, done = 0, [], False
        while not done and len(steps) < limit:
            move = random.choice([-1, 1])
            following, reward, done = step(seat, move)
            steps.append((seat, move, reward))
            seat = following
        episodes.append(steps)
    return episodes


def test_an_episode_that_is_cut_where_the_next_begins_is_not_joined_to_it():
    step = mcplay.Recorder(ring)
    episodes = rounds(step, [6] * 100)
    result = mcplay.check(step, averages(episodes), 0.9, method="every-visit")
    assert result.ok and result.work.episodes.lengths.tolist() == [*map(len, episodes)]


def test_cuts_that_nothing_gives_away_convict_nobody(cli):
    step, limits = mcplay.Recorder(ring), [3, 4, 5, 6] * 10
    stated = {"method": "every-visit", "alpha": lambda n: 1 / n}
    result = mcplay.check(step, averages(rounds(step, limits)), 0.9, **stated)
    assert result.ok is None and "reset() before each episode" in result.verdict
    assert cli("check", result.save("me.npz")).out == f"{result}\n"
    step.clear()
    Q = averages(rounds(step, limits, before=step.reset))
    assert mcplay.check(step, Q, 0.9, **stated).ok
    assert mcplay.check(step, Q | {(1, 1): 9}, 0.9, **stated).ok is False
