"""The traits of literals."""

import random
import re

from lobbi_hooks.languages import literals

WORDS = r"""/ \ . .. \. ^ $ \A \Z < > = ? ' " ; ` : // [ ] (?! a-z a x{} %s https:// ^/(?!/)
    SELECT from Update set delete insert into text html .HTML image svg application Content-Type
    Location bash login signin un auth not forbidden access denied logged in"""
PIECES = [*WORDS.split(), " ", "", "SET ?", "<a b="]


def test_the_signs_that_spare_a_pattern_hide_no_trait():
    rng, seen = random.Random(22), set()
    for _ in range(20_000):
        text = "".join(rng.choices(PIECES, k=rng.randint(1, 3)))
        expected = [trait for trait, _, pattern in literals._TRAITS if re.search(pattern, text)]
        assert [trait for trait in literals.traits_of(text) if ":" not in trait][1:] == expected
        seen.update(expected)
    assert seen == {trait for trait, _, _ in literals._TRAITS}
