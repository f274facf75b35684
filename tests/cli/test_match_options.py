import pytest

import mcplay


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("match", "Name a game"),
        ("match cliff --maps maze", "name no game"),
        ("match cliff --level grandmaster", "grandmaster"),
        ("match cliff --opponent greedy --level perfect", "No training is sure"),
        ("match --maps maze --agent cards", "knows one map"),
        ("match cliff --agent cards", "cannot play cliff"),
        ("match --agent cards --level novice", "--agent goes with neither"),
        ("blind --episodes 1", "from 2 to 100"),
        ("blind --map swamp", "swamp"),
    ],
)
def test_bad_terms_get_one_line_before_the_app_opens(cli, words, cause):
    mcplay.train("blackjack", episodes=1).save("cards")
    result = cli(*words.split())
    assert result.status and cause in result.err and result.err.count("\n") == 1
