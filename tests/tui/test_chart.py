import numpy as np
import pytest

from mcplay.tui.pictures.chart import LineChart, Series
from mcplay.tui.pictures.sheet import Sheet

EPISODES = np.geomspace(1, 1e4, 60)


def drawn(chart, width, height):
    sheet = Sheet(width, height)
    chart.draw(sheet)
    return ["".join(row) for row in sheet.text]


@pytest.mark.parametrize("width", [40, 61, 78])
def test_a_legend_is_never_clipped(width):
    names = ["exploring-starts", "discount-aware-weighted", "on-policy", "q-learning"]
    series = [Series(name, EPISODES, np.full(60, -np.inf), "accent") for name in names]
    text = "\n".join(
        drawn(LineChart(series, 10_000, [("Reward", "")], ("optimum", -13)), width, 12)
    )
    for name in [*names, "Reward", "optimum", "× endless"]:
        assert name in text


@pytest.mark.parametrize("height", range(7, 20))
def test_ticks_are_evenly_spaced(height):
    line = Series("", EPISODES, np.linspace(-0.47, 0.13, 60), "accent")
    rows = drawn(LineChart([line], 10_000), 70, height)
    ticks = np.array([(y, float(row.split("┤")[0])) for y, row in enumerate(rows) if "┤" in row])
    assert len(ticks) >= 3
    assert np.diff(ticks, n=2, axis=0) == pytest.approx(0)


@pytest.mark.parametrize("height", range(7, 11))
def test_a_low_chart_gives_its_rows_to_the_rise_and_not_to_early_noise(height):
    rise = np.linspace(-0.2, -0.05, 60)
    noise = np.random.default_rng(0).normal(size=60) * np.linspace(1, 0, 60) ** 2
    dots = Series("", EPISODES, rise + 3 * noise, "primary", sampled=True)
    sheet = Sheet(70, height)
    LineChart([dots, Series("", EPISODES, rise, "accent")], 10_000).draw(sheet)
    assert sum(any("accent" in ink for ink in row) for row in sheet.inks) >= height - 3
