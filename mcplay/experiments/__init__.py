"""Many runs at once: comparisons over seeds, and figures."""
