"""Choosing and taking a lesson."""
