"""The family of card games. `rules` has the rule book, and `game` what the rest of mcplay sees."""
