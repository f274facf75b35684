"""The family of racetracks. `rules` has the rule book."""
