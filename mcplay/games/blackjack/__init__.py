"""Blackjack as Gymnasium has it (`rules`, `game`) and as casinos do (`casino_rules`, `casino`).

`family` has what they share.
"""
