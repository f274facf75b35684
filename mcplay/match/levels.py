"""The choices for a match, apart from the code that acts on them so that menus load at once."""

from collections.abc import Collection

from mcplay.learning.methods import METHODS
from mcplay.learning.settings import Option

LADDER, OPTIMAL = "ladder", "optimal"
KINDS = {
    LADDER: "Six opponents, each better than the last. Beat one on decisions to climb.",
    "greedy": "Learned by exploring starts, and always plays its best move.",
    "epsilon-greedy": "Learned on-policy, and still plays a random move with chance ε.",
    "off-policy": "Learned from an exploring player's episodes, and plays its best move.",
    OPTIMAL: "The exact solution, and the top of the ladder. Only luck can outscore it.",
}
METHOD = {
    kind: method.name for kind in KINDS for method in METHODS.values() if method.opponent == kind
}
RUNGS = ("hopeless", "novice", "amateur", "expert", "master", "perfect")
# How long a learner trains for each level, as a share of the game's usual run.
TRAINING = dict(zip(RUNGS, (0, 0.001, 0.02, 0.3, 10), strict=False))
USUAL_TRAINING = "expert"

MAP_KINDS = ("cliffs", "holes", "maze")
MOST_MAPS = 20  # in one match, as each has its opponent made before play begins
BLIND_SIZES = {"small": (5, 5), "medium": (5, 9), "large": (7, 11)}  # rows and columns
BLIND_WALKS = {"small": 6, "medium": 10, "large": 20}  # enough to find the goal among holes

OPPONENT = Option("Opponent", "Who you play against.", choices=tuple(KINDS))
LEVEL = Option("Level", "How good the opponent is. Else your next on the ladder.", choices=RUNGS)
LENGTH = Option("Length", "How many hands or walks.", int, 1, 1000)
MAPS = Option("Map", "Play each round on a new map of this kind.", choices=MAP_KINDS)

BLIND_METHOD = Option("Method", "How the agent learns.", choices=tuple(METHODS))
BLIND_MAP = Option("Map", "What lies hidden.", choices=MAP_KINDS)
BLIND_SIZE = Option("Size", "How large the map is.", choices=tuple(BLIND_SIZES))
BLIND_EPISODES = Option("Episodes", "How many walks each side gets.", int, 2, 100)


def training_episodes(usual: int, level: str) -> int:
    """How long an opponent trains, in a game that is usually given `usual` episodes."""
    return max(round(usual * TRAINING[level]), 1)


def highest(beaten: Collection[str]) -> str | None:
    return next((rung for rung in reversed(RUNGS) if rung in beaten), None)


def next_rung(beaten: Collection[str]) -> str:
    """The one above the highest that has been beaten, or the top once more."""
    best = highest(beaten)
    return RUNGS[0] if best is None else RUNGS[min(RUNGS.index(best) + 1, len(RUNGS) - 1)]
