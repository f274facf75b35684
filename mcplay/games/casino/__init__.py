"""Blackjack as casinos deal it, with doubles, splits and surrender."""
