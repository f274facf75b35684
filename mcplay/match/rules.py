"""A game's rules in words, with the figures that follow from them."""

from mcplay.games.game import Game
from mcplay.solver.optimum import solve
from mcplay.solver.policies import built_in_policy
from mcplay.solver.scoring import exact_value
from mcplay.words import number


def rule_book(game: Game) -> list[tuple[str, str]]:
    """Headings and their paragraphs."""
    best = solve(game).value
    if game.rules is None:
        slips = [
            ("Slips", "Only one step in three goes where you aim. The others go to either side.")
        ]
        return [
            ("Aim", "Walk from the start to the goal, for as little cost as you can."),
            (
                "Cost",
                "A step costs 1. One into the cliff costs 100, and puts you back at the start.",
            ),
            *slips * game.name.endswith("slippery"),
            ("Best", f"Perfect play scores {number(best)} on average."),
        ]
    copying = built_in_policy(game, "dealer")
    assert copying is not None
    edge = f"{-best:.2%} against perfect play, {-(exact_value(game, copying) or 0):.2%}"
    return [
        ("Aim", "Get nearer to 21 than the dealer. Over 21 you are bust, and lose at once."),
        ("Cards", "J, Q and K count 10. An ace counts 11 (a soft hand) unless that would bust it."),
        ("Moves", "Hit or stick. There is no doubling or splitting. The deck is infinite."),
        ("Dealer", "Draws to 17, and stands on soft 17."),
        ("Pay", "A win pays 1, a loss costs 1, and equal totals draw."),
        ("Natural", f"An ace and a ten-card, as dealt. {game.rules.summary}"),
        ("House edge", f"{edge} if you copy the dealer."),
    ]
