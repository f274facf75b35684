"""Keeping work, and the list of what has been kept."""
