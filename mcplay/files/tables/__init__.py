"""People's own tables: arrays, JSON, CSV and strategy charts. docs/tables.md lists the layouts.

`reading` picks a reader for a file, and each reader enters what it finds in a `draft.Draft`, which
alone decides what conflicts and what may be filled in. Errors here are phrases, which `reading`
makes into a sentence that names the file and the row.
"""
