"""Judging people's work: their tables and policies, one row each."""
