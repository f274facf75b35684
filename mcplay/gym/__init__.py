"""The bridge to Gymnasium: `game_as_env` goes one way, and `env_as_game` the other."""
