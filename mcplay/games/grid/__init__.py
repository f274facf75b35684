"""The family of games on a board of squares. `rules` has the rule book."""
