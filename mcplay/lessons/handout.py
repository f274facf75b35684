"""A lesson as Markdown, with its runs played: a handout, or a part of the manual."""

import re
import textwrap
from collections.abc import Iterator, Sequence

from mcplay.games.maps.map_files import map_of
from mcplay.lessons.lesson import Lesson, LessonPage, LessonQuestion, paragraphs
from mcplay.words import printable

_MARKUP = re.compile(r"[\\`*_\[\]<>|~&#]")
_LIST_MARK = re.compile(r"^(\d*)([-+=.)])(?=[ =-]|$)", re.MULTILINE)


def markdown(lesson: Lesson, level: int = 1, number: str = "", seed: int | None = None) -> str:
    """`level` is that of its title, which `number` goes before. `seed` replaces its runs' own."""
    blocks = [f"{'#' * level} {number}{_plain(lesson.title)}", *_prose(lesson.summary)]
    for page in lesson.pages:
        blocks += [f"{'#' * (level + 1)} {_plain(page.heading)}", *_page(page)]
        if page.question:
            blocks += _question(page.question, seed)
    return "\n\n".join(blocks) + "\n"


def _page(page: LessonPage) -> Iterator[str]:
    yield from _prose(page.text)
    if page.words:
        entries = (f"**{_plain(word)}**: {_plain(text)}" for word, text in page.words.items())
        yield "\n".join(f"- {_wrapped(entry, '  ')}" for entry in entries)
    if page.board and (world := map_of(page.board)):
        yield "\n".join(["```text", *world.rows, "```"])


def _question(question: LessonQuestion, seed: int | None) -> Iterator[str]:
    experiment = question.experiment if seed is None else question.experiment.with_seed(seed)
    outcome = question.outcome(experiment.play())
    yield _wrapped(f"**Predict.** {_plain(question.text)}")
    yield "\n".join(f"{n}. {_plain(choice.text)}" for n, choice in enumerate(question.choices, 1))
    if look := list(_prose(question.look or question.hint)):
        yield from ("**What to look for.**", *look)
    answer = "none of those" if outcome.answer is None else f"answer {outcome.answer + 1}"
    to_whom = f" to {' and '.join(labels)}" if (labels := experiment.run_labels) else ""
    yield f"**What happened** with seed {experiment.seed}{to_whom}: {answer}."
    if len(outcome.table) > 1:
        header, *rows = outcome.table
        rule = ["---", *["---:"] * (len(header) - 1)]
        yield "\n".join(map(_row, (header, rule, *rows)))
    for paragraph in outcome.paragraphs:
        yield from _prose(paragraph)


def _row(cells: Sequence[str]) -> str:
    return f"| {' | '.join(cells)} |"


def _prose(text: str) -> Iterator[str]:
    return (_wrapped(_plain(paragraph)) for paragraph in paragraphs(text))


def _plain(text: str) -> str:
    """A lesson's text is never markup."""
    return _MARKUP.sub(r"\\\g<0>", printable(text))


def _wrapped(text: str, indent: str = "") -> str:
    lines = textwrap.fill(text, 98, break_long_words=False, break_on_hyphens=False)
    return _LIST_MARK.sub(r"\1\\\2", lines).replace("\n", f"\n{indent}")
