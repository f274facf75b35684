"""Sutton & Barto's chapter 5, and its neighbours in 6, 7 and 12, as plain Python to read and copy.

Each file stands alone, so they repeat one another. The tests hold the compiled core to them.
docs/reference/python.md explains the interface that they share.
"""

from mcplay.textbook.expected_sarsa import ExpectedSarsa
from mcplay.textbook.exploring_starts import ExploringStarts
from mcplay.textbook.first_visit_prediction import FirstVisitPrediction
from mcplay.textbook.importance_sampling import ImportanceSampling
from mcplay.textbook.n_step_sarsa import NStepSarsa
from mcplay.textbook.off_policy_control import OffPolicyControl
from mcplay.textbook.off_policy_prediction import OffPolicyPrediction
from mcplay.textbook.on_policy_control import OnPolicyControl
from mcplay.textbook.q_learning import QLearning
from mcplay.textbook.sarsa import Sarsa
from mcplay.textbook.sarsa_lambda import SarsaLambda
from mcplay.textbook.td0 import TD0

LEARNERS: dict[str, type] = {
    "first-visit-prediction": FirstVisitPrediction,
    "exploring-starts": ExploringStarts,
    "on-policy-control": OnPolicyControl,
    "importance-sampling": ImportanceSampling,
    "off-policy-prediction": OffPolicyPrediction,
    "off-policy-control": OffPolicyControl,
    "td0": TD0,
    "sarsa": Sarsa,
    "q-learning": QLearning,
    "expected-sarsa": ExpectedSarsa,
    "n-step-sarsa": NStepSarsa,
    "sarsa-lambda": SarsaLambda,
}
"""By the name of their file, in the order of the book."""

__all__ = [
    "TD0",
    "ExpectedSarsa",
    "ExploringStarts",
    "FirstVisitPrediction",
    "ImportanceSampling",
    "NStepSarsa",
    "OffPolicyControl",
    "OffPolicyPrediction",
    "OnPolicyControl",
    "QLearning",
    "Sarsa",
    "SarsaLambda",
]
