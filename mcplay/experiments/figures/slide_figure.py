"""matplotlib's figure, such that a notebook shows it even if pyplot has never been used."""

import io
import warnings

from matplotlib.figure import Figure

WIDTH_SHOWN = 860  # pixels in a notebook


class Slide(Figure):
    def png(self) -> bytes:
        with io.BytesIO() as file, warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing")
            self.savefig(file, format="png", dpi=100)
            return file.getvalue()

    def _repr_png_(self) -> tuple[bytes, dict[str, int]]:
        return self.png(), {"width": WIDTH_SHOWN}
