import pytest

import mcplay
from tests.checking.students import Corridor, seeded


@pytest.fixture
def env():
    return seeded(mcplay.Recorder(Corridor()))


@pytest.fixture
def blackjack():
    return seeded(mcplay.Recorder(mcplay.make("blackjack")))
