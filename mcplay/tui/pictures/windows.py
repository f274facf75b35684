"""Which part of something long is in view."""


def window(length: int, room: int, focus: int) -> range:
    """As many of `length` places as there is room for, with `focus` near the middle."""
    first = max(min(focus - room // 2, length - room), 0)
    return range(first, min(first + max(room, 1), length))
