"""The games: `registry` lists them, and each family has a module or a folder."""
