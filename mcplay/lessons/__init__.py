"""Lessons: data files that ask for a prediction, run a real screen, and explain that run."""
