import tomllib
import tracemalloc

import pytest

from mcplay.errors import McplayError
from mcplay.paths import decoded, toml_keys


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "words",
    [
        "It’s on",
        "Très naïve",
        "Lição – “1”",
        "Gå på kanten, så længe du tør. ",
        "A fall costs 5 × the step’s price, or about €2. ",
    ],
)
@pytest.mark.parametrize("repeats", [1, 30])
def test_a_few_accents_are_read_rightly(words, encoding, repeats):
    text = f'title = "{words * repeats}"\r\n'
    assert decoded(text.encode(encoding)) == text


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a." * 16_000 + "a = 1", "more than 16 parts"),
        ("a . " * 16_000, "more than 16 parts"),
        ("[" + '"a".' * 16_000 + "a]", "more than 16 parts"),
        ("x = { " + "'a'." * 16_000 + "a = 1 }", "more than 16 parts"),
        ('x = """\\""""  # \'\n' + "1." * 16_000 + "1 = 1", "more than 16 parts"),
        ("".join(f"[k{n}.a.b]\n" for n in range(4000)), "more than 10,000 keys"),
        ("slip = " + "9" * 5000, "more than 1,000 characters"),
        ("slip = 0x" + "f" * 5000, "more than 1,000 characters"),
        ("k" * 900_000 + " = 1", "more than 1,000 characters"),
        (f'["{"k" * 9000}"]\n' * 2, "not TOML: Cannot declare"),
        ("x = " + "[" * 9000, "not TOML"),
    ],
    ids=range(11),
)
def test_outsized_toml_is_refused_shortly_and_in_little_memory(text, cause):
    tracemalloc.start()
    try:
        with pytest.raises(McplayError, match=cause) as refusal:
            toml_keys(text)
        assert tracemalloc.get_traced_memory()[1] < 20e6
    finally:
        tracemalloc.stop()
    assert len(str(refusal.value)) < 200


@pytest.mark.parametrize("quote", ['"', "'", '"""', "'''"])
def test_texts_comments_and_lists_of_numbers_are_not_keys(quote):
    dots = "a." * 100 + "a = " + "9" * 5000
    text = f"# {dots}\nx = {quote}{dots}{quote}\nwind = [{'1.0, ' * 11_000}]"
    assert toml_keys(text) == tomllib.loads(text)
