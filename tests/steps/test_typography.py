"""How a text is typeset never changes its events."""

import json
import random
import re
import textwrap
from pathlib import Path

import pytest
import spacy
from hypothesis import given, settings
from hypothesis import strategies as st
from spacy.tokens import DocBin

import spacy_gtn_ed
from scripts.markup import read_documents

FOLDER = Path(__file__).parents[2] / "assets" / "wire"
SENTENCES = [s.text for d in read_documents(FOLDER) for s in d.sentences if s.text.endswith(".")]
LONG_WORD = re.compile(r"(?<= )[a-z]{7,}(?= )")


def on_a_word(form):
    def change(text, chance):
        if not (words := list(LONG_WORD.finditer(text))):
            return text
        word = chance.choice(words)
        return text[: word.start()] + form(word[0]) + text[word.end() :]

    return change


CHANGES = [
    lambda text, _: re.sub(r'"(?=\w)', "“", text).replace('"', "”").replace("'", "’"),
    lambda text, _: text.replace("'", "&#8217;"),
    lambda text, _: text.replace("'", "’").encode().decode("cp1252", "ignore"),
    lambda text, _: re.sub(" --? ", "—", text).replace("-", "\u2011"),
    lambda text, _: text.replace("fi", "ﬁ").replace("fl", "ﬂ"),
    lambda text, _: f"⚡️{text[:-1]}🇳🇬. 😢",
    lambda text, _: text.replace(", ", ",[7] ") + "[2][13]",
    lambda text, chance: textwrap.fill(text, chance.randrange(40, 80)),
    on_a_word("**{}**".format),
    on_a_word("[{}](https://example.org/a)".format),
    on_a_word("{}🔥".format),
    on_a_word(lambda word: f"{word[:2]}-\n{word[2:]}"),
]


@pytest.fixture(scope="module")
def nlp():
    return spacy_gtn_ed.load()


def told(nlp, text):
    def letters(value):
        return re.sub(r"\W", "", value) if isinstance(value, str) else value

    rows = spacy_gtn_ed.table([{"text": text, "day": "2020-05-06"}], nlp, date_field="day")
    for row in rows:
        start, end = row.pop("start"), row.pop("end")
        assert text[end - 1] in (row["text"][-1], "ﬁ", "ﬂ") and not text[start].isspace()
    return [{name: letters(value) for name, value in row.items()} for row in rows]


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.sampled_from(SENTENCES), st.sampled_from(CHANGES), st.integers(0, 9))
def test_typography_never_changes_a_row(nlp, text, change, seed):
    assert told(nlp, change(text, random.Random(seed))) == told(nlp, text)


def test_a_users_own_pipeline_reads_curly_quotes_and_ligatures():
    own = spacy.load("en_core_web_sm")
    own.add_pipe("gtn_event_detector")
    for text, label, status in [
        ("The court didn’t convict Bo Orr.", "Justice:Convict", "negated"),
        ("The judge ﬁned Bo Orr.", "Justice:Fine", "actual"),
    ]:
        assert [(event.type, event.status) for event in own(text)._.events] == [(label, status)]


def test_parts_are_on_the_doc_and_give_no_event_or_argument(nlp):
    doc = nlp(
        "<h1>Bomb <i>blast</i></h1><p>By Ann Lee, War Reporter</p>"
        "<p>OSLO, May 4 (Reuters) &mdash; Gunmen attacked a bus.</p>"
    )
    assert [(part.label_, part.text) for part in doc.spans["parts"]] == [
        ("headline", "Bomb <i>blast"),
        ("byline", "By Ann Lee, War Reporter"),
        ("dateline", "OSLO, May 4 (Reuters) &mdash;"),
    ]
    assert [event.trigger.text for event in doc._.events] == ["blast", "attacked"]
    assert [one.span.text for one in doc._.events[-1].arguments] == ["Gunmen", "bus"]


def test_cells_and_the_page_hold_visible_text(cli, tmp_path):
    text = "<p>Police <!-- a tip --> ar&shy;rested <b>“two</b> men” in Leeds.</p>"
    texts = [text, "Police arrested a man on March 1… [+800 chars]"]
    (source := tmp_path / "in.jsonl").write_text("\n".join(json.dumps({"text": t}) for t in texts))
    first, second = spacy_gtn_ed.table(texts)
    assert (first["text"], first["sentence"]) == ("arrested", "Police arrested “two men” in Leeds.")
    assert second["time"] is None
    run = cli("detect", source, "-o", tmp_path / "out.html")
    assert "of 1 record was cut short" in run.err
    assert "of 1 record was cut short" in cli("detect", source, "-o", tmp_path / "out.spacy").err
    assert "a tip" not in (tmp_path / "out.html").read_text("utf-8")


def test_a_title_field_is_the_headline_on_the_saved_doc(cli, tmp_path):
    record = {"head": "It was a raid.", "text": "Gunmen attacked a bus."}
    (source := tmp_path / "in.jsonl").write_text(json.dumps(record))
    cli("detect", source, "--title-field", "head", "-o", tmp_path / "out.spacy")
    (doc,) = DocBin().from_disk(tmp_path / "out.spacy").get_docs(spacy.blank("en").vocab)
    assert [(part.label_, part.text) for part in doc.spans["parts"]] == [
        ("headline", record["head"])
    ]
