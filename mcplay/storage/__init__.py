"""Saves, people's own tables, records and preferences: their formats, and where they live."""
