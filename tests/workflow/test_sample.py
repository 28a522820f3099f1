import hashlib
import re
import shlex
from collections import Counter, defaultdict
from pathlib import Path

import pytest
import spacy
import srsly
import typer
from hypothesis import given, settings
from hypothesis import strategies as st
from typer.testing import CliRunner

from scripts import count_labels, sample_to_ace
from scripts.demo import describe
from scripts.markup import Document, Sentence, read_documents
from scripts.scheme import ACE_TYPES, FAMILY_OF, ROLES, STATUSES, part_of
from spacy_gtn_ed._corpus.reading import read_records
from spacy_gtn_ed._corpus.report import Report
from spacy_gtn_ed._errors import InputError
from spacy_gtn_ed._events import EventMention, Mention, set_events

ROOT = Path(__file__).parents[2]
ASSETS = ROOT / "assets"


@pytest.fixture(scope="module")
def documents():
    return read_documents(ASSETS / "news", ASSETS / "rare-types")


def read(folder, markup, **options):
    (folder / "a.txt").write_text(markup, **({"encoding": "utf-8"} | options))
    return read_documents(folder)


def test_it_is_large_and_balanced(documents):
    sentences = [sentence for document in documents for sentence in document.sentences]
    counts = Counter(event.label for sentence in sentences for event in sentence.events)
    assert len(sentences) >= 5000
    assert (len(ACE_TYPES), len(counts)) == (33, 48)
    assert min(counts[label] for label in ACE_TYPES) >= 60
    assert 0.35 < sum(not sentence.events for sentence in sentences) / len(sentences) < 0.45


def test_both_corpora_together_have_100_of_each_type_role_and_status(capsys):
    count_labels.main()
    totals = dict(re.findall(r"^(\S+) .* ([\d,]+)$", capsys.readouterr().out, re.M))
    assert min(int(totals[row].replace(",", "")) for row in (*FAMILY_OF, *ROLES, *STATUSES)) >= 100


def test_no_sentence_is_nearly_the_same_as_one_in_another_part(documents):
    """Near means that two thirds of their distinct words are shared."""
    by_trigram = defaultdict(list)
    for document in documents:
        for text, _ in document.sentences:
            if len(words := re.findall(r"\w+", text.lower())) >= 6:
                for trigram in zip(words, words[1:], words[2:], strict=False):
                    by_trigram[trigram].append((part_of(document.id), set(words), text))
    near = {
        (text, other_text)
        for group in by_trigram.values()
        for part, words, text in group
        for other_part, other, other_text in group
        if part < other_part and len(words & other) >= 2 / 3 * len(words | other)
    }
    assert not near


@pytest.mark.parametrize("saved", [{}, {"encoding": "utf-8-sig", "newline": "\r\n"}])
def test_the_documented_markup(saved, tmp_path):
    (markup,) = re.findall(r"```text\n(.*?)```", (ASSETS / "README.md").read_text("utf-8"), re.S)
    (document,) = read(tmp_path, markup, **saved)
    (text, (blast, arrests)), (_, none) = document.sentences
    assert text == "A bomb exploded in Lyon, but Lyon police made no arrests."
    assert (blast, blast.status) == (EventMention(7, 15, "Attack"), "actual")
    assert blast.arguments == (Mention(2, 6, "instrument"), Mention(19, 23, "place"))
    assert (arrests.status, arrests.arguments) == ("negated", (Mention(29, 40, "agent"),))
    assert none == []


def test_marks_alone_are_never_labelled_with_more(tmp_path):
    (document,) = read(tmp_path, "# d nw\nHe [died|Die].")
    (event,) = document.sentences[0].events
    assert (event.status, event.arguments) == (None, None)


DIED = "An ox and an ox [died|Die].\n  "


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ("a [b|Nope] c", "2: 'Nope' is not one of the 48 types"),
        *((line, "2: a bracket") for line in ["a [b c", "a [b] c", "[a [b|Die]|Die]", "[ |Die]"]),
        ("# d nw", "2: the id d is taken"),
        ("# e", "2: a document starts"),
        (DIED + "dead: actual", "3: the line for the next mark starts 'died:'"),
        (DIED + "died: real", "3: 'real' is not a status"),
        (DIED + "died: actual | ox", "3: 'ox' is not an argument"),
        (DIED + "died: actual | victim=An ox", "3: 'victim' is not a role"),
        (DIED + "died: actual | patient=ox", "3: 'ox' occurs 2 times"),
        (DIED + "died: actual | patient=ox@3", "3: the sentence has 'ox' as whole words 2 times"),
        (DIED + "died: actual | patient=nd", "3: the sentence has 'nd' as whole words 0 times"),
        (DIED + "died: actual\n  died: actual", "4: an indented line describes a mark"),
        (DIED + "died: actual\nWe [met|Meet].", "4: a mark lacks its indented line"),
    ],
)
def test_bad_markup_names_its_place_and_cause(lines, message, tmp_path):
    with pytest.raises(InputError, match=f"a.txt, line {message}"):
        read(tmp_path, f"# d nw\n{lines}\n")


def test_another_encoding_is_named_with_its_line(tmp_path):
    with pytest.raises(InputError, match="line 2: the text is not UTF-8"):
        read(tmp_path, "# d nw\nA café.", encoding="cp1252")


@st.composite
def sentences(draw):
    words = draw(st.lists(st.text("ab&<>é😀\"'", min_size=1, max_size=5), min_size=1, max_size=4))
    text = " ".join(words)
    spans = [match.span() for match in re.finditer(r"\S+", text)]
    mentions = st.sampled_from([Mention(*span, role) for span in spans for role in ROLES])
    statuses, arguments = st.sampled_from(STATUSES), st.lists(mentions, max_size=3).map(tuple)
    events = [
        EventMention(*span, "Recall", status=draw(statuses), arguments=draw(arguments))
        for span in spans
        if draw(st.booleans())
    ]
    return Sentence(text, events)


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.lists(sentences(), min_size=1))
def test_the_ace_reader_gets_back_every_event(tmp_path_factory, lines):
    def quote(text, event):
        arguments = [(a.label, text[a.start : a.end]) for a in event.arguments]
        return text[event.start : event.end], event.status, arguments

    folder = tmp_path_factory.mktemp("ace")
    for name, text in sample_to_ace.files_of([Document("d", "nw", lines)]):
        (folder / Path(name).name).write_text(text, encoding="utf-8")
    (record,) = read_records(folder, Report(), format="ace", spans_key=None, skip_bad=False)
    found = [quote(record.text, event) for event in record.triggers]
    assert found == [quote(text, event) for text, events in lines for event in events]
    assert {event.label for event in record.triggers} <= {"Business:Recall"}


def test_the_shipped_models_are_built_from_the_files_behind_their_figures(tmp_path):
    """If this fails, add the text to another folder, or rebuild and rescore the models."""
    commands = {c["name"]: c for c in srsly.read_yaml(ROOT / "project.yml")["commands"]}
    _, _, _, *markup, _ = shlex.split(commands["convert-sample"]["script"][0])
    (app := typer.Typer()).command()(sample_to_ace.main)
    assert CliRunner().invoke(app, [*(str(ROOT / m) for m in markup), str(tmp_path)]).exit_code == 0
    files = sorted(tmp_path.rglob("*.*"), key=lambda path: path.name)
    digest = hashlib.sha256(b"".join(map(Path.read_bytes, files))).hexdigest()
    assert digest[:16] == "0ec3bd38a831a6a6"


def test_the_demo_shows_whole_events():
    doc = spacy.blank("en")("No ox died")
    assert list(describe(doc)) == ["No ox died", "  no events"]
    ox = Mention(0, 5, "patient", 0.5)
    set_events(doc, [EventMention(6, 10, "Life:Die", 0.75, status="negated", arguments=(ox,))])
    _, event, argument = map(str.split, describe(doc))
    assert event == ["died", "Life:Die", "0.75", "negated"]
    assert argument == ["patient", "No", "ox", "0.50"]
