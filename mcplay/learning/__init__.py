"""The agents. They see sampled episodes only: nothing here imports the solver."""
