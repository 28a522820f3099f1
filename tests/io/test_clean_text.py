import re

import numpy
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_gtn_ed._io.text.cleaning import Cleaned

HIDDEN = [
    "<b></b>",
    "</b>",
    "<a href=\"/x?a=1&amp;b\" title='2 > 1'>",
    "<!-- no -->",
    "\xad",
    "&shy;",
]
HIDDEN += ["\u200b", "\ufeff", "&lt;/i&gt;"]
SPACES = [" ", "  ", "\n", "\r\n", "\xa0", "&nbsp;", "\t ", "<br>", "<br />\n", " <img src=x> "]
BREAKS = ["\n\n", "\r\n \r\n", "</p><p>", "<br><br>", "</H1>\n", "<li>", "\n&nbsp;\n"]
LETTERS = {
    "a": "a",
    "&#97;": "a",
    "&eacute;": "é",
    "😀": "😀",
    "&#x1F600;": "😀",
    "&#146;": "’",
    "ﬁ": "fi",
}

PIECES = [
    *"<>&;#/='\" \n\r\0\xadpb1*[]-—…😀ﬁ",
    "amp",
    "lt",
    "<!--",
    "</p>",
    "<sup>",
    "<![",
    "AP (AP) ",
]

_hidden = st.lists(st.sampled_from(HIDDEN), max_size=2).map("".join)
_word = st.lists(st.tuples(_hidden, st.sampled_from(list(LETTERS))), min_size=1, max_size=3)


@settings(derandomize=True)
@given(st.lists(st.tuples(_word, _hidden, st.sampled_from(SPACES + BREAKS)), max_size=5))
def test_every_character_goes_back_to_its_place(words):
    text, clean, places = "", "", {}
    for letters, after, gap in words:
        for before, letter in letters:
            text += before + letter
            clean += LETTERS[letter]
            places[len(text) - len(letter), len(text)] = (
                len(clean) - len(LETTERS[letter]),
                len(clean),
            )
        text += after + gap
        clean += "\n" if gap in BREAKS else " "
    cleaned = Cleaned(text)
    assert cleaned.visible.split() == clean.split()
    for (start, _), (first, _) in places.items():
        for (_, end), (_, after) in places.items():
            assert end <= start or cleaned.find_visible(start, end) == (first, after)


@settings(derandomize=True, max_examples=200)
@given(st.lists(st.sampled_from(PIECES)).map("".join), st.integers(1, 4))
def test_stretches_go_back_together_as_each_does_alone(text, length):
    cleaned = Cleaned(text)
    starts = range(len(cleaned.text) - length + 1)
    together = cleaned.places(numpy.array(starts, "uint64"), numpy.uint64(length))
    assert together == [cleaned.place(start, start + length) for start in starts]


@settings(derandomize=True, max_examples=500)
@given(st.lists(st.sampled_from(PIECES)).map("".join))
def test_any_text_keeps_its_order(text):
    cleaned = Cleaned(text)
    places = [cleaned.place(i, i + 1) for i in range(len(cleaned.text))]
    for edges in zip(*places, strict=True):
        assert [0, *edges, len(text)] == sorted([0, *edges, len(text)])
    assert all(0 <= part.start < part.end <= len(cleaned.text) for part in cleaned.parts)
    assert not re.search(r"\A\s|\s\s|\s\Z|[^\S \n]", cleaned.text)


@pytest.mark.parametrize(
    "text",
    [
        "a < b and c > d",
        "if a<b and c>d",
        "a<b and x=3, so c>d",
        "Write to <john@example.org> or <https://example.org/?a=1&copy=2>.",
        "AT&T; R&D and &notable;",
        "The <script> tag hit <!-- sites",
        "Two fled --> if a<b, then more",
        "Acme <ACME> was <<attacked>> <3 <two men were killed>",
    ],
)
def test_what_only_looks_like_markup_is_text(text):
    assert Cleaned(text).visible == text


@pytest.mark.parametrize(
    ("text", "clean"),
    [
        ("<!DOCTYPE html><style>p > a {}</style><script src=x>if (a<b) go()</script>Hit", "Hit"),
        ("<p>\n Men\n <b>\n  died\n </b>\n <br>\n here\n</p>", "Men died here"),
        ("<![CDATA[&lt;p&gt;AT&amp;amp;T &amp;shy;fell]]>", "AT&T fell"),
        (
            '<x-card id="1">Men</x-card> died<sup>1</sup> on the 4<sup>th</sup>',
            "Men died on the 4th",
        ),
        ("ar\xad\nrested\r\r\nthem\r\rToday", "arrested them\nToday"),
    ],
)
def test_pages_and_feeds(text, clean):
    assert Cleaned(text).visible == clean


@pytest.mark.parametrize(
    ("text", "clean"),
    [
        ("<img alt='Ann's van'><p>One</p><img alt='Bo's van'><p>Two</p>", "One\nTwo"),
        ("One <p data-v-9f>Two <div @click='go()'>Three", "One\nTwo\nThree"),
        ("Men <video autoplay muted></video>died", "Men died"),
        ("They don&#39t &amp we do", "They don't & we do"),
        ("<p>One</p><script>write('<script')</script><p>Two</p>", "One\nTwo"),
        ("<p>One</p><script>var a = 'Two", "One"),
        ("<p>One</p><a href='/cut", "One"),
        ("<p>One<template><p>no</p></template> <!-- no -->two</p>", "One two"),
        ("<ul><li hidden>no<li>One</ul><div style='display: none'><div>no</div></div>", "One"),
        ("<![if !IE]><p>One</p><![endif]><![odd", "One"),
        ("<b>One</b> is x <y and more", "One is x <y and more"),
        ("<video muted>One <i class='md:not-sr-only'>two</i><i class=sr-only>no</i>", "One two"),
        (
            "<span>the “</span><span>Two”, Mc</span><span>Rae, 1</span><span>2</span>",
            "the “Two”, McRae, 12",
        ),
        ("<title>One</title><h1><img src=logo></h1><dialog>no</dialog>", "One"),
        ("<ul><li hidden><a href=#>no<li>One</ul>", "One"),
        ("<div>Police arrested<br>Bo Orr on Monday.</div>", "Police arrested Bo Orr on Monday."),
        ("<title>Site</title><h1>One</h1>", "One"),
        ("<a href='/'>World</a><a href='/1'>Men died</a>", "World\nMen died"),
        ("<span>M</span><span>en di</span><span>ed</span>", "Men died"),
        (
            "<p>Men died in\n\n  Leeds, 10<sup>3</sup> of them</p>",
            "Men died in Leeds, 10 3 of them",
        ),
        ("<p>A &lt;script&gt; tag hit <b>sites</b></p>", "A <script> tag hit sites"),
        ("<p>Acme <ACME> wrote to <ann@example.org></p>", "Acme <ACME> wrote to <ann@example.org>"),
    ],
)
def test_html_is_read_as_a_browser_reads_it(text, clean):
    assert Cleaned(text).visible == clean


@pytest.mark.parametrize(
    ("text", "clean"),
    [
        ("Men **[died](https://a.org/x_(y))** in _Hull_ ![van](/v.png)", "Men died in Hull"),
        ("# Fire\n> Men died\n> here.\n* One\n* Two", "Fire\nMen died here.\nOne\nTwo"),
        ("2 * 3 * 4 is snake_case_too [sic]", "2 * 3 * 4 is snake_case_too [sic]"),
        ("Men died.[1][12][note 2] Two fled,² or 5 m².", "Men died. Two fled, or 5 m²."),
        (
            "An ex-\nplosion hit a well-\nknown 4-\nstar inn",
            "An explosion hit a well-known 4-star inn",
        ),
        (
            "a U.S.-\nled, Gulf-\nbacked, Lashkar-\ne-Islam",
            "a U.S.-led, Gulf-backed, Lashkar-e-Islam",
        ),
        ("It ended on May\n9. Then it rained", "It ended on May 9. Then it rained"),
        ("on Sun-\nday, ar‐\n\frested", "on Sunday, arrested"),
        ("It killed [12] men in Hull,12 Danes", "It killed [12] men in Hull,12 Danes"),
        ("[Men](a.html) [died](tg://u?id=1), [sic](sic)", "Men died, [sic](sic)"),
        ("Wash-\r\nington, anti-\nWar", "Washington, anti-War"),
        ("He wasnâ€™t in SÃ£o TomÃ©, “CAFÉ”", "He wasn’t in São Tomé, “CAFÉ”"),
        ("The oﬃce wasn\x92t 𝐡𝐢𝐭", "The office wasn’t hit"),
    ],
)
def test_words_are_mended(text, clean):
    assert Cleaned(text).visible == clean


@pytest.mark.parametrize(
    ("text", "paragraphs"),
    [
        ("Nine hurt in Quito bus crash\nRescuers pulled them out.", 2),
        ("It rained all day.\nMinister quits\nShe left the building on Monday.", 3),
        ("Nine Hurt In Quito\nAda Orr, a nurse, pulled nine people out of the bus.", 2),
        ("On Monday a court in the north convicted\nAda Orr of fraud.", 1),
        ("Police arrested Prime Minister\nAda Orr and took her to the\ncity's only jail.", 1),
        ("Police arrested the minister and Mr.\nOrr on Monday.", 1),
        ("Floods cut off the town of Mitchell overnight as the Maranoa\nRiver kept rising.", 1),
        ("Nine hurt as a bus overturns near Quito\nEcuador said it was an accident.", 2),
        ("Quito bus crash\nPolice held two men on Monday.\nwww.example.org", 2),
        ("🔹Nine hurt\n🔹Ten held\n⚡️ Bus crashes", 3),
        ("<p>Nine hurt in crash\nRescuers pulled them out of it.</p>", 1),
    ],
)
def test_a_heading_ends_and_wrapped_prose_joins(text, paragraphs):
    assert len(Cleaned(text).visible.split("\n")) == paragraphs


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("Two died. A van hit San Fran… [+310 chars]", "Two died. A van hit"),
        ("Two died on May 4, 20... [310 chars]", "Two died on"),
        ("Two died on Monday […]", "Two died on Monday"),
        (
            "Bomb Kills Ten In Hull, Police Arrest Tw… [+9 chars]",
            "Bomb Kills Ten In Hull, Police Arrest",
        ),
    ],
)
def test_nothing_is_read_from_a_cut_word(text, kept):
    assert (Cleaned(text).text, Cleaned(text).is_cut_off) == (kept, True)
    assert not Cleaned("The toll rose to 12…").is_cut_off


STORY = "Gunmen attacked a market in the old town on Monday, officials there said."


@pytest.mark.parametrize(
    ("opening", "parts"),
    [
        ("JOS, Nigeria (AP) — ", ["dateline"]),
        ("SÃO PAULO/LIMA, March 4 (Reuters) - ", ["dateline"]),
        ("Washington (CNN)", ["dateline"]),
        ("(Reuters) - ", ["dateline"]),
        ("St. Cloud, Minn. -- ", ["dateline"]),
        ("Mumbai: ", ["dateline"]),
        ("By Ann Lee LIMA (AFP) – ", ["byline", "dateline"]),
        ("Market hit\nBy Ann Lee and Bo Orr\nLIMA — ", ["headline", "byline", "dateline"]),
        ("Monday, May 4, 2020\n\nMarket hit\n\nPanic\n\n", ["dateline", "headline", "subheading"]),
        (
            "<a>Menu</a><h1>Market hit.</h1><h2>Panic.</h2>",
            ["subheading", "headline", "subheading"],
        ),
        ("TEN KILLED: ", ["subheading"]),
        ("Ada Orr -- The Mayor -- ", []),
        ("Australian Federal Police (AFP) ", []),
        ("By Monday Night ", []),
        ("Police: ", []),
    ],
)
def test_an_articles_parts_are_told_from_its_story(opening, parts):
    cleaned = Cleaned(opening + STORY)
    assert [part.label for part in cleaned.parts] == parts
    assert (cleaned.text.split("\n")[-1] == STORY) == bool(parts)


def test_a_title_is_the_headline_whatever_it_looks_like():
    text = f"It was a raid.\n\n{STORY}"
    assert [len(Cleaned(text, has_title=given).parts) for given in (False, True)] == [0, 1]
    assert Cleaned("Troops move in\n\neBay quit.<p>More", has_title=True).text.count("\n") == 2
