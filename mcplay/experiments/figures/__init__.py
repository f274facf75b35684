"""Pictures for slides. Only `slides`, `catalog` and `names` do without matplotlib."""
