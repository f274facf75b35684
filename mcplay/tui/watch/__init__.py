"""Learning as it happens: Watch, races and prediction."""
