import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_gtn_ed._io.cleaning import Cleaned

HIDDEN = ["<b>", "</b>", "<a href=\"/x?a=1&amp;b\" title='2 > 1'>", "<!-- no -->", "\xad", "&shy;"]
HIDDEN += ["\u200b", "\ufeff", "&lt;i&gt;"]
SPACES = [" ", "  ", "\n", "\r\n", "\xa0", "&nbsp;", "\t ", "<br>", "<br />\n", " <img src=x> "]
BREAKS = ["\n\n", "\r\n \r\n", "</p><p>", "<br><br>", "</H1>\n", "<li>", "\n&nbsp;\n"]
LETTERS = {"a": "a", "&#97;": "a", "&eacute;": "é", "😀": "😀", "&#x1F600;": "😀", "&#146;": "’"}

_hidden = st.lists(st.sampled_from(HIDDEN), max_size=2).map("".join)
_word = st.lists(st.tuples(_hidden, st.sampled_from(list(LETTERS))), min_size=1, max_size=3)


@settings(derandomize=True)
@given(st.lists(st.tuples(_word, _hidden, st.sampled_from(SPACES + BREAKS)), max_size=5))
def test_every_character_goes_back_to_its_place(words):
    text, clean, places = "", "", {}
    for letters, after, gap in words:
        for before, letter in letters:
            text += before + letter
            places[len(clean)] = len(text) - len(letter), len(text)
            clean += LETTERS[letter]
        text += after + gap
        clean += "\n" if gap in BREAKS else " "
    cleaned = Cleaned(text)
    assert cleaned.text == clean.strip()
    for first, (start, _) in places.items():
        for last, (_, end) in places.items():
            assert last < first or cleaned.place(first, last + 1) == (start, end)


@settings(derandomize=True)
@given(st.lists(st.sampled_from([*"<>&;#/='\" \n\r\0\xadpb1", "amp", "lt", "<!--"])).map("".join))
def test_any_text_keeps_its_order(text):
    cleaned = Cleaned(text)
    edges = [edge for i in range(len(cleaned.text)) for edge in cleaned.place(i, i + 1)]
    assert [0, *edges, len(text)] == sorted([0, *edges, len(text)])
    assert not re.search(r"\A\s|\s\s|\s\Z|[^\S \n]", cleaned.text)


@pytest.mark.parametrize(
    "text",
    [
        "a < b and c > d",
        "if a<b and c>d",
        "a<b and x=3, so c>d",
        "Write to <john@example.org> or <https://example.org/?a=1&copy=2>.",
        "AT&T; R&D, &notable; and P&amp",
        "Acme <ACME> was <<attacked>> <3 <two men were killed>",
    ],
)
def test_what_only_looks_like_markup_is_text(text):
    assert not Cleaned(text).is_changed


@pytest.mark.parametrize(
    ("text", "clean"),
    [
        ("<!DOCTYPE html><style>p > a {}</style><script src=x>if (a<b) go()</script>Hit", "Hit"),
        ("The <script> tag hit <!-- sites", "The tag hit <!-- sites"),
        ("<p>\n Men\n <b>\n  died\n </b>\n <br>\n here\n</p>", "Men died here"),
        ("<![CDATA[&lt;p&gt;AT&amp;amp;T &amp;shy;fell]]>", "AT&T fell"),
        ('<x-card id="1">Men</x-card> <video controls>died<sup>1</sup>', "Men died 1"),
        ("ar\xad\nrested\r\r\nthem\r\rToday", "arrested them\nToday"),
    ],
)
def test_pages_and_feeds(text, clean):
    assert Cleaned(text).text == clean
