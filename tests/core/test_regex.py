import gc
import pickle
import re

import pytest

from lobbi_hooks.core.regex import regex
from lobbi_hooks.plugins import Registry


def test_a_pattern_is_compiled_when_it_is_first_used():
    broken = regex("(")
    with pytest.raises(re.error):
        broken.search("")


def test_it_acts_as_a_compiled_one_and_can_be_sent_to_a_worker():
    word = regex("a(b)", re.IGNORECASE)
    assert word.sub(r"\1", "xAB") == "xB"
    assert pickle.loads(pickle.dumps(word)).findall("ab Ab") == ["b", "b"]


def test_the_functions_of_re_take_it():
    word = regex("a(b)", re.IGNORECASE)
    assert isinstance(word, re.Pattern)
    assert re.findall(word, "ab Ab") == ["b", "b"]
    assert re.compile(word).fullmatch("AB")


def test_every_pattern_of_the_rules_compiles():
    Registry()
    kind = type(regex(""))
    patterns = [one.pattern for one in gc.get_objects() if type(one) is kind and one._source != "("]
    assert len(patterns) > 300
