"""Map files: reading, checking and writing them. The built-in maps are in `built_in`."""
