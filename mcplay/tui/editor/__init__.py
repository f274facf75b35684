"""Drawing a map."""
