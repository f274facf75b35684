"""What is said of a result, from its own numbers, for every front end to render."""
