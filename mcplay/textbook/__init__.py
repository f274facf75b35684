"""Sutton & Barto's chapter 5, and three methods of chapter 6, as plain Python to read and copy.

Each file stands alone, so they repeat one another. The tests hold the compiled core to them.
docs/learners.md explains the interface that they share.
"""

from mcplay.textbook.expected_sarsa import ExpectedSarsa
from mcplay.textbook.exploring_starts import ExploringStarts
from mcplay.textbook.first_visit_prediction import FirstVisitPrediction
from mcplay.textbook.importance_sampling import ImportanceSampling
from mcplay.textbook.off_policy_control import OffPolicyControl
from mcplay.textbook.off_policy_prediction import OffPolicyPrediction
from mcplay.textbook.on_policy_control import OnPolicyControl
from mcplay.textbook.q_learning import QLearning
from mcplay.textbook.sarsa import Sarsa

__all__ = [
    "ExpectedSarsa",
    "ExploringStarts",
    "FirstVisitPrediction",
    "ImportanceSampling",
    "OffPolicyControl",
    "OffPolicyPrediction",
    "OnPolicyControl",
    "QLearning",
    "Sarsa",
]
