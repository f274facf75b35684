"""Write tutorial.md from the built-in lessons, playing their runs: python docs/tutorial.py"""

from pathlib import Path

from mcplay.lessons import course, handout, reading

_OPENING = """\
<!-- Made by tutorial.py from mcplay/lessons/built_in. Change those files, and run it again. -->

# Tutorial

These lessons teach Monte Carlo learning from the beginning, in about three minutes each. They are
best taken in the app, where you make each prediction and then watch it tried:

```sh
mcplay lesson 1
```

This page has the same text, with the numbers of the same runs. To write a lesson of your own, see
[Lessons](lessons.md).
"""


def page() -> str:
    lessons = (
        handout.markdown(reading.read(entry.path), level=2, number=f"{entry.number}. ")
        for entry in course.entries()
    )
    return "\n".join([_OPENING, *lessons])


if __name__ == "__main__":
    Path(__file__).with_suffix(".md").write_text(page(), "utf-8", newline="\n")
