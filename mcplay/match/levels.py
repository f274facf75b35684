"""The kinds and strengths of opponent, apart from their training so that menus load at once."""

from mcplay.learning.settings import Option

KINDS = {
    "greedy": "Learned by exploring starts, and always plays its best move.",
    "epsilon-greedy": "Learned on-policy, and still plays a random move with chance ε.",
    "off-policy": "Learned from an exploring player's episodes, and plays its best move.",
    "optimal": "The exact solution. Only luck can beat it.",
}
METHOD = {"greedy": "exploring-starts", "epsilon-greedy": "on-policy", "off-policy": "off-policy"}
LEVELS = ("novice", "amateur", "expert", "master")

OPPONENT = Option("Opponent", "Who you play against.", choices=tuple(KINDS))
LEVEL = Option("Strength", "How long the opponent trains.", choices=LEVELS)
LENGTH = Option("Length", "How many hands or races.", int, 1, 1000)


def training_episodes(game: str, level: str) -> int:
    episodes = {
        "cliff": (30, 300, 3_000, 50_000),
        "cliff-slippery": (1_000, 10_000, 100_000, 500_000),
    }.get(game, (1_000, 20_000, 300_000, 10_000_000))
    return episodes[LEVELS.index(level)]


def usual_length(game: str) -> int:
    return 10 if game.startswith("blackjack") else 1
