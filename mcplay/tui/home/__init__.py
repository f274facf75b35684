"""The first screen. It appears before NumPy is imported, and the games' pictures follow."""
