"""Guessing where sweeps are heading from their last few rounds, by Anderson's method.

A round of sweeps is a linear map. So a mixture of the values that rounds began from would change
by the same mixture of their changes, and the mixture that changes least is nearest the solution.
"""

import numpy as np

_REMEMBERED = 4  # rounds
_FARTHEST = 1000  # times a round's own change; values that head farther may be heading for ever


class Trend:
    def __init__(self, size: int) -> None:
        # How each round's values, and its change, differed from those of the round before.
        self._values, self._changes = np.empty((2, _REMEMBERED, size))
        self._products = np.zeros((_REMEMBERED, _REMEMBERED))
        self._latest: tuple[np.ndarray, np.ndarray] | None = None
        self._rounds = 0

    def jump(self, before: np.ndarray, v: np.ndarray) -> None:
        """Note a round that led from `before` to `v`, and move `v` on in place."""
        change, earlier = v - before, self._latest
        self._latest = v.copy(), change
        if earlier is None:
            return
        row, self._rounds = self._rounds % _REMEMBERED, self._rounds + 1
        n = min(self._rounds, _REMEMBERED)
        np.subtract(v, earlier[0], out=self._values[row])
        np.subtract(change, earlier[1], out=self._changes[row])
        # Unlike @, einsum starts no threads, which cost more than they save on a busy machine.
        products = np.einsum("ij,j", self._changes[:n], self._changes[row])
        self._products[row, :n] = self._products[:n, row] = products
        sizes = np.sqrt(self._products.diagonal()[:n])
        if not (np.isfinite(products).all() and sizes.all()):
            return
        cosines = self._products[:n, :n] / np.outer(sizes, sizes) + 1e-10 * np.eye(n)
        shares = np.linalg.solve(cosines, np.einsum("ij,j", self._changes[:n], change) / sizes)
        step = np.einsum("i,ij", shares / sizes, self._values[:n])
        if np.einsum("i,i", step, step) < _FARTHEST**2 * np.einsum("i,i", change, change):
            v -= step
