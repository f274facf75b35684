"""The built-in games' names, apart from their rules so that menus and help load at once."""

BUILT_IN = {
    "blackjack": "Blackjack, as in the book",
    "blackjack-plain": "Blackjack, a natural is just 21",
    "blackjack-natural": "Blackjack, a natural pays 3:2",
    "cliff": "Cliff walking",
    "cliff-slippery": "Cliff walking, slippery",
    "one-state": "The book's example 5.5",
}
PLAYABLE = tuple(name for name in BUILT_IN if name != "one-state")
GYMNASIUM_IDS = {
    "blackjack": "Blackjack-v1",
    "cliff": "CliffWalking-v1",
    "cliff-slippery": "CliffWalkingSlippery-v1",
}
