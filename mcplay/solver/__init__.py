"""The truth: exact values from the outcome table, by dynamic programming."""
