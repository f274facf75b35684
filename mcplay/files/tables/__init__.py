"""People's own tables: arrays, JSON and CSV. docs/table-formats.md lists the layouts.

`reading` picks a reader for a file. Each reader adds what it finds to one `contents.Contents`, and
`finishing` alone decides what that means, so a table gets one grade whatever holds it. All that is
particular to a game is asked of `game.notation`. Errors here are phrases, which `reading` makes
into a sentence that names the file and the row.
"""
