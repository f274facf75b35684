"""Every colour in the app. Opposites are blue and amber, which red-green blindness keeps apart."""

from textual.theme import Theme


def _theme(name: str, dark: bool, colors: dict[str, str], own: dict[str, str]) -> Theme:
    textuals = {
        "block-cursor-background": colors["primary"],
        "block-cursor-foreground": colors["background"],
        "border": colors["primary"],
        "scrollbar": own["faint"],
        "scrollbar-background": colors["surface"],
    }
    return Theme(name, **colors, dark=dark, variables=own | textuals)  # type: ignore[arg-type]


DARK = _theme(
    "mcplay-dark",
    True,
    {
        "primary": "#6cb6ff",
        "secondary": "#c9a7ff",
        "accent": "#ffc15e",
        "warning": "#ffc15e",
        "error": "#ff8fab",
        "success": "#6fdcc8",
        "foreground": "#e4e9f2",
        "background": "#10151d",
        "surface": "#18202b",
        "panel": "#222c3a",
    },
    {
        "muted": "#98a4b6",
        "faint": "#4b586b",
        "cool": "#24619e",
        "warm": "#96590f",
        "felt": "#123a35",
        "card": "#f4f1e8",
        "card-edge": "#a9a595",
        "card-black": "#1b2028",
        "card-red": "#c0262d",
        "card-back": "#2b5c94",
        "ground": "#1d2835",
        "ground-odd": "#233041",
        "chasm": "#3d1c29",
    },
)

LIGHT = _theme(
    "mcplay-light",
    False,
    {
        "primary": "#145da8",
        "secondary": "#7040b8",
        "accent": "#9a5200",
        "warning": "#9a5200",
        "error": "#b3194f",
        "success": "#056b5f",
        "foreground": "#1d2530",
        "background": "#fbfaf6",
        "surface": "#f1efe7",
        "panel": "#e3e0d5",
    },
    {
        "muted": "#586374",
        "faint": "#aab0b8",
        "cool": "#8fc1f0",
        "warm": "#f3c070",
        "felt": "#cfe5d9",
        "card": "#ffffff",
        "card-edge": "#8b8f96",
        "card-black": "#1b2028",
        "card-red": "#c0262d",
        "card-back": "#3c72b0",
        "ground": "#ecebe2",
        "ground-odd": "#e1e0d5",
        "chasm": "#f0c9d3",
    },
)

SERIES = ("primary", "accent", "secondary", "success", "error")
"""For lines on one chart, which also carry their numbers."""
