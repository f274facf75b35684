from mcplay.catalog import get_game
from mcplay.runs.run import Run


async def test_a_run_that_discounts_charts_its_discounted_return_first(app):
    async with app("watch", Run.new(get_game("cliff"), gamma=0.9), 200) as seat:
        await seat.finish()
        best = -(1 - 0.9**13) / (1 - 0.9)  # 13 steps that cost 1 each
        await seat.sees("g Discounted return", "training, γ = 0.9", f"{best:.2f}┤")
        await seat.press("g", "g")
        await seat.sees("g Reward")
