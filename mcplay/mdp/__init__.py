"""What a game is, whichever it is: its spaces, its outcome table, a policy and an episode."""
