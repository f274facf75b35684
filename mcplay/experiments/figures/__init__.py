"""Pictures for slides. `catalog`, `names`, `slides` and the two `data` need no matplotlib."""
