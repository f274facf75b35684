"""The app: it shows what the other packages compute, and holds no rules of its own."""
