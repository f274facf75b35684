"""Checking someone's own Monte Carlo code, by replaying its episodes.

See docs/reference/checking.md.
"""
