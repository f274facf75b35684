"""One module for each full screen, and the bases that they share."""
