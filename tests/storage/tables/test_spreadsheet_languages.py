from pathlib import Path

import pytest

import mcplay


@pytest.mark.parametrize(("true", "false"), [("WAHR", "FALSCH"), ("VRAI", "FAUX")])
def test_truth_values_in_a_spreadsheets_own_language(true, false):
    rows = [
        f"{total};{dealer};{true if soft else false};{int(total < 18)}"
        for soft in (0, 1)
        for total in range(12 if soft else 4, 22)
        for dealer in range(1, 11)
    ]
    Path("q.csv").write_text("\n".join(["player;dealer;usable_ace;action", *rows]))
    assert mcplay.score("q.csv", "blackjack").value == pytest.approx(-0.108534843)
