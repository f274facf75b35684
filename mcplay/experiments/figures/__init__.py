"""Pictures for slides. Only `canvas`, `catalog` and `names` do without matplotlib."""
