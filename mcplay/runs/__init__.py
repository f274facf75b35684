"""Runs: advancing a learner or a prediction, and measuring it against the solver."""
