"""The compiled core, in the letters of Sutton & Barto's chapter 5.

Indices are made unsigned (`uint`) where it matters for speed: numba has to test a signed one for
being negative.
"""

from mcplay.learning.kernels.control import learn_given, visits_to
from mcplay.learning.kernels.playing import epsilon_greedy
from mcplay.learning.kernels.prediction import evaluate_given, predict
from mcplay.learning.kernels.training import train, train_focused, train_step_by_step

__all__ = [
    "epsilon_greedy",
    "evaluate_given",
    "learn_given",
    "predict",
    "train",
    "train_focused",
    "train_step_by_step",
    "visits_to",
]
