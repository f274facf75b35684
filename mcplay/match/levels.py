"""The kinds and strengths of opponent, apart from their training so that menus load at once."""

from mcplay.learning.methods import METHODS
from mcplay.learning.settings import Option

KINDS = {
    "greedy": "Learned by exploring starts, and always plays its best move.",
    "epsilon-greedy": "Learned on-policy, and still plays a random move with chance ε.",
    "off-policy": "Learned from an exploring player's episodes, and plays its best move.",
    "optimal": "The exact solution. Only luck can beat it.",
}
METHOD = {
    kind: method.name for kind in KINDS for method in METHODS.values() if method.opponent == kind
}
LEVELS = ("novice", "amateur", "expert", "master")

OPPONENT = Option("Opponent", "Who you play against.", choices=tuple(KINDS))
LEVEL = Option("Strength", "How long the opponent trains.", choices=LEVELS)
LENGTH = Option("Length", "How many hands or races.", int, 1, 1000)


def training_episodes(usual: int, level: str) -> int:
    """How long an opponent trains, in a game that is usually given `usual` episodes."""
    return max(round(usual * (0.001, 0.02, 0.3, 10)[LEVELS.index(level)]), 1)
