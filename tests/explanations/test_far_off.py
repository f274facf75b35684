import mcplay
from mcplay.explanations.far_off import far_off


def test_a_stake_of_nothing_is_named_as_the_cause_of_a_loop():
    def bet(capital, stake):
        return [(0.6, None, 1), (0.4, None, 0)] if stake else [(0.5, capital, 0)] * 2

    # At γ = 1 waiting keeps its first value for ever, and that is above any real return.
    game = mcplay.game(bet, start=1, actions=2)
    run = mcplay.train(game, "q-learning", gamma=1, initial_q=2, max_steps=2).run
    assert "action 0, which changes nothing" in far_off(run)[0]
