"""The family of games on a board of squares. `game` has the rule book."""
