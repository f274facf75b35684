"""The choices for a match, apart from the code that acts on them so that menus load at once."""

from collections.abc import Collection

from mcplay.learning.methods import METHODS
from mcplay.options import Option

LADDER, OPTIMAL = "ladder", "optimal"
KINDS = (LADDER, "greedy", "epsilon-greedy", "off-policy", OPTIMAL)
METHOD = {
    kind: method.name for kind in KINDS for method in METHODS.values() if method.opponent == kind
}
RUNGS = ("hopeless", "novice", "amateur", "expert", "master", "perfect")
# How long an agent trains for each level, as a share of the game's usual run. That says nothing of
# how well it plays, so such an agent is named by its episodes and never by the level.
TRAINING = dict(zip(RUNGS, (0, 0.001, 0.02, 0.3, 10), strict=False))
USUAL_TRAINING = "expert"

MAP_KINDS = ("cliffs", "holes", "maze")
MOST_MAPS = 20  # in one match, as each has its opponent made before play begins
BLIND_SIZES = {"small": (5, 5), "medium": (5, 9), "large": (7, 11)}  # rows and columns
BLIND_WALKS = {"small": 6, "medium": 10, "large": 20}  # enough to find the goal among holes

OPPONENT = Option("Opponent", "Who you play against.", choices=KINDS)
LEVEL = Option(
    "Level", "The rung (by default your next), or how long an agent trains.", choices=RUNGS
)
LENGTH = Option("Length", "How many hands or walks.", int, 1, 1000)
MAPS = Option("New maps", "Play each round on a new map of this kind.", choices=MAP_KINDS)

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
