"""People's own tables: arrays, JSON and CSV. docs/reference/tables.md lists the layouts.

A table is read in two steps. First its layout is turned into plain (state, action, value)
`entries`, by `columns`, `mappings` or `arrays`. Then `meaning` alone decides what those say, so a
table gets one grade whatever holds it. `reading` takes a file through both.

All that is particular to a game is asked of its `notation`, and `families` says which that is.
Errors here are phrases, which `reading` makes into a sentence that names the file and the row.
"""
