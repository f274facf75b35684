"""Functions that draw on a sheet. They keep no state and know nothing of Textual."""
