"""People at play: turns, shared luck, opponents, and the scoring of a person's moves."""
