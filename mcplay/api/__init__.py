"""The functions that `import mcplay` offers. They take and give things as Gymnasium does."""
