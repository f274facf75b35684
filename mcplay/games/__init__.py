"""Rules, state numbering and outcome tables. `catalog.get_game` finds a game by name."""
