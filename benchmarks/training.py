"""Training and prediction, through the API."""

import random
from functools import partial
from itertools import product
from typing import Any

import gymnasium

import mcplay
from benchmarks import peers
from benchmarks.report import in_turns, report, seconds
from mcplay.learning.settings import ESTIMATORS
from mcplay.words import compact

CLASSIC = ("on-policy", "exploring-starts", "off-policy")
WORLDS = ("windy", "four-rooms", "racetrack", "racetrack-wide", "easy21")
CASINO = ("blackjack-casino",)


def run() -> None:
    mcplay.train("blackjack", episodes=1)
    hands = _against_peers("blackjack", "Blackjack-v1", 0, 5_000_000, 75, 1000)
    steps = _against_peers("cliff", "CliffWalking-v1", 1, 1_000_000, 50, 300)
    _comparison(hands["loop"])
    for name, rates in (("blackjack", hands), ("cliff", steps)):
        ratio = rates["focused"] / rates["exploring-starts"]
        report(f"{name}, focused / exploring-starts", compact(rates["focused"]) + "/s", ratio, 0.5)


def run_worlds() -> None:
    """Steps a second of each world beside the cliff's, and of the casino beside plain Blackjack."""
    for yardstick, games, least in (("cliff", WORLDS, 1 / 2), ("blackjack", CASINO, 2 / 3)):
        for game in (yardstick, *games):
            mcplay.train(game, episodes=1)
        for method in CLASSIC:
            rates = in_turns(
                {game: partial(_rate, game, method, None, 1) for game in (yardstick, *games)}
            )
            for game in games:
                detail = f"{compact(rates[game])} / {compact(rates[yardstick])} steps/s"
                ratio = rates[game] / rates[yardstick]
                report(f"{game} / {yardstick}, {method}", detail, ratio, round(least, 3))


def run_loops() -> None:
    """Games that are played a step at a time from Python."""
    _own_loop()
    for method in ("on-policy", "q-learning"):
        for env_id in ("FrozenLake-v1", "Blackjack-v1"):
            _stepped(env_id, method)


def _rate(game: Any, method: str, episodes: int | None, unit: int) -> float:
    """Episodes (0) or steps (1) a second of a whole call, from an empty table and a new seed."""
    agents, seed = [], random.getrandbits(32)
    spent = seconds(lambda: agents.append(mcplay.train(game, method, episodes, seed=seed)))
    return (agents[0].episodes, agents[0].steps)[unit] / spent


def _against_peers(
    game: str, env_id: str, unit: int, episodes: int, over_envpool: int, over_loop: int
) -> dict[str, float]:
    shapes = peers.best_envpool_shapes(env_id)
    rivals = {m: partial(_rate, game, m, episodes, unit) for m in (*CLASSIC, "focused")}
    rivals["EnvPool"] = lambda: max(peers.envpool_stepping(env_id, *s)[unit] for s in shapes)
    rivals["loop"] = lambda: peers.plain_loop(env_id)[unit]
    rates = in_turns(rivals, 7, max)  # EnvPool has slow spells, which should not count against it
    print(f"  EnvPool does best with (batch, batches, threads) of {', '.join(map(str, shapes))}")
    for peer, least in (("EnvPool", over_envpool), ("loop", over_loop)):
        for method in CLASSIC:
            detail = (
                f"{compact(rates[method])} / {compact(rates[peer])} {('hands', 'steps')[unit]}/s"
            )
            report(f"{game}, {method} / {peer}", detail, rates[method] / rates[peer], least)
    return rates


def run_prediction() -> None:
    mcplay.train("blackjack", episodes=1)
    mcplay.predict("blackjack", "dealer", episodes=1)
    cases = {
        "blackjack": (3_000_000, {"policy": "stick-20", "behavior": "random"}),
        "cliff": (500_000, {"policy": "optimal", "behavior_epsilon": 0.3, "gamma": 0.9}),
    }
    for game, (episodes, options) in cases.items():
        rivals = {name: partial(_predicting, game, name, episodes, options) for name in ESTIMATORS}
        methods = ("on-policy", "off-policy")
        rates = in_turns(rivals | {m: partial(_rate, game, m, episodes, 1) for m in methods})
        for method, name in product(methods, ESTIMATORS):
            detail, ratio = f"{compact(rates[name])} steps/s", rates[name] / rates[method]
            report(f"{game}, {name} / {method}", detail, ratio, 0.5)


def _predicting(game: str, estimator: str, episodes: int, options: dict[str, Any]) -> float:
    done = []
    predict = partial(mcplay.predict, game, estimator=estimator, episodes=episodes, **options)
    spent = seconds(lambda: done.append(predict()))
    return done[0].steps / spent


def _stepped(env_id: str, method: str) -> None:
    """The wrapper hides the table. With ε = 1 both sides play alike, so reset as often."""
    env = gymnasium.Wrapper(gymnasium.wrappers.TransformReward(gymnasium.make(env_id), float))
    agent = mcplay.train(env, method, 10, epsilon=1)
    assert agent.run.game.table is None
    moves = random.choices(range(env.action_space.n), k=20_000)

    def training() -> float:
        before = agent.steps
        spent = seconds(lambda: agent.train(len(moves) * agent.episodes // agent.steps))
        return (agent.steps - before) / spent

    rates = in_turns({"alone": partial(peers.stepping_alone, env, moves), "ours": training}, 9)
    detail = f"{compact(rates['ours'])} steps/s"
    report(f"stepped {env_id}, {method}, time", detail, rates["alone"] / rates["ours"], most=1.3)


def _own_loop() -> None:
    """A student's loop, which sticks on 17, on our Blackjack and on Gymnasium's."""

    def hands_a_second(env: gymnasium.Env, hands: int) -> float:
        def loop() -> None:
            for _ in range(hands):
                (observation, _), over = env.reset(), False
                while not over:
                    observation, _, terminated, truncated, _ = env.step(int(observation[0] < 17))
                    over = terminated or truncated

        return hands / seconds(loop)

    by_id = gymnasium.make("mcplay.envs:mcplay/blackjack-v0")
    rates = in_turns(
        {
            "theirs": partial(hands_a_second, gymnasium.make("Blackjack-v1"), 5_000),
            "ours": partial(hands_a_second, mcplay.make("blackjack"), 100_000),
            "by id": partial(hands_a_second, by_id, 100_000),
        }
    )
    for way, name in (("ours", "mcplay.make"), ("by id", "our id")):
        detail = f"{compact(rates[way])} / {compact(rates['theirs'])} hands/s"
        report(f"own loop, {name} / Blackjack-v1", detail, rates[way] / rates["theirs"], 8)


def _comparison(loop_hands: float) -> None:
    def sweep(workers: int) -> float:
        return seconds(lambda: mcplay.compare("blackjack", CLASSIC, workers=workers).final)

    times = in_turns({"one": partial(sweep, 1), "two": partial(sweep, 2)}, 3)
    detail = f"{times['one']:.2f} / {times['two']:.2f} s"
    report("compare, two threads / one", detail, times["one"] / times["two"], 1.7)
    loop = 60_000 / loop_hands
    detail = f"{times['two']:.2f} / {loop:.2f} s"
    report("compare, 60M hands / loop's 60k, time", detail, times["two"] / loop, most=1)
