"""A person at play: alone, in a match or blind, and their record."""
