import numpy as np
import pytest
from textual.color import Color

from mcplay.tui.themes import DARK, LIGHT

# Machado, Oliveira and Fernandes (2009), at full severity, on linear RGB.
SIGHT = {
    "usual": np.eye(3),
    "no green": [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
    "no red": [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
}


def seen(theme, name, sight):
    rgb = np.array(Color.parse(theme.variables.get(name) or getattr(theme, name)).normalized)
    linear = np.where(rgb < 0.04045, rgb / 12.92, ((rgb + 0.055) / 1.055) ** 2.4)
    return np.clip(np.array(SIGHT[sight]) @ linear, 0, 1)


@pytest.mark.parametrize("sight", SIGHT)
@pytest.mark.parametrize("theme", [DARK, LIGHT], ids=lambda theme: theme.name)
def test_text_is_legible_and_opposites_stay_apart(theme, sight):
    inks = ("foreground", "muted", "primary", "secondary", "accent", "error", "success")
    pairs = [(ink, paper) for ink in inks for paper in ("background", "surface")]
    pairs += [("foreground", paper) for paper in ("cool", "warm", "felt", "panel")]
    for pair in [*pairs, ("error", "chasm"), ("card-red", "card")]:
        dark, light = sorted(seen(theme, name, sight) @ [0.2126, 0.7152, 0.0722] for name in pair)
        assert (light + 0.05) / (dark + 0.05) >= 3.5, pair
    for first, second in (("cool", "warm"), ("primary", "accent")):
        apart = np.sqrt(seen(theme, first, sight)) - np.sqrt(seen(theme, second, sight))
        assert np.linalg.norm(apart) > 0.35, (first, second)
