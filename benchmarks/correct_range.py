"""How often a right table falls outside the range that `score(values_of=...)` gives for it.

The tables come from plain first-visit averages, which share no code with the range's own runs.
"""

from collections import Counter

import numpy as np

import mcplay
from mcplay.api.scoring import true_values
from mcplay.mdp.game import Game
from mcplay.storage.tables.meaning import GivenNumbers

SEEDS = 200
CASES = (  # game, policy, its ε, γ, episodes
    ("blackjack", "stick-20", 0.0, 1.0, 100),
    ("blackjack", "stick-20", 0.0, 1.0, 3000),
    ("blackjack", "random", 0.0, 1.0, 3000),
    ("easy21", "random", 0.0, 1.0, 1000),
    ("cliff", "optimal", 0.1, 0.9, 100),
    ("FrozenLake-v1", "random", 0.0, 1.0, 500),
)


def tables(game: Game, episodes: list, gamma: float) -> list[np.ndarray]:
    """V and Q, each with gaps and with 0 where no episode went."""
    v, q = np.zeros((2, game.shape[0])), np.zeros((2, *game.shape))  # sums and counts
    for episode in episodes:
        G, of_state, of_pair = 0.0, {}, {}
        for observation, action, reward in reversed(episode):
            G, state = gamma * G + reward, game.state(observation)
            of_state[state] = of_pair[state, action] = G
        for (sums, counts), first_returns in ((v, of_state), (q, of_pair)):
            for place, G in first_returns.items():
                sums[place] += G
                counts[place] += 1
    return [
        np.where(counts > 0, sums / np.maximum(counts, 1), gap)
        for sums, counts in (v, q)
        for gap in (np.nan, 0)
    ]


def main() -> None:
    for name, policy_name, epsilon, gamma, count in CASES:
        game = mcplay.game(name)
        policy = mcplay.solve(game, gamma) if policy_name == "optimal" else policy_name
        truth = true_values(game, policy, gamma, None, {"episodes": count, "epsilon": epsilon})
        verdicts: Counter[str | None] = Counter()
        for seed in range(SEEDS):
            episodes = mcplay.play(game, policy, count, seed=seed, epsilon=epsilon)
            for table in tables(game, episodes, gamma):
                verdicts[truth.accuracy(GivenNumbers(game, table, ())).verdict] += 1
        print(name, policy_name, count, dict(verdicts))


if __name__ == "__main__":
    main()
