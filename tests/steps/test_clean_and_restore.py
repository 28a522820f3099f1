import pickle

import pytest
import spacy
from hypothesis import given, settings
from hypothesis import strategies as st
from spacy.language import Language
from spacy.tokens import Doc, Token
from spacy.vocab import Vocab

import spacy_gtn_ed
from spacy_gtn_ed._detect.records import InputRecord, Wanted
from spacy_gtn_ed._detect.running.runner import Runner
from spacy_gtn_ed._events import EventMention, Mention, get_events, set_events
from spacy_gtn_ed._io.text.cleaning import Cleaned
from spacy_gtn_ed._steps import cutting
from spacy_gtn_ed._steps.cleaning import CLEAN as CLEANER
from spacy_gtn_ed._steps.restoring import RESTORE

CLEAN = "Rebels attack port\n\nPolice arrested two men in New York after troops fired on a crowd."
PAGE = (
    "<h1>Rebels attack port</h1>\r\n<p>Police <b>ar&shy;rested</b> two&nbsp;men in New\n"
    '<a href="/ny">York</a>  after troops \u200bfired on a crowd&#46;</p>\n'
)
PARTS = ["met", "m<i>et</i>", "m\xadet", "&#109;et", "Ann", "can't", ".", "😀"]
PARTS += ["<p>", "</b>", "<b>", " ", " ", " ", "\n", "\n\n", "&nbsp;", "\u200b"]


@Language.component("meetings")
def meetings(doc):
    """Each "met" has the whole text as its argument."""
    places = [(token.idx, token.idx + 3) for token in doc if token.text == "met"]
    whole = (Mention(0, len(doc.text.rstrip()), "all", 0.25),)
    set_events(doc, [EventMention(*p, "X", 0.5, status="denied", arguments=whole) for p in places])
    return doc


@Language.component("note_words")
def note_words(doc):
    for token in doc:
        token._.seen_as = token.text
    return doc


@pytest.fixture(scope="module")
def nlp():
    """Its parser gives lemmas and tensors, which must be restored too."""
    return spacy_gtn_ed.load(parser="en_core_web_sm")


def by_rule():
    nlp = spacy.blank("en")
    for name in (CLEANER, "meetings", RESTORE):
        nlp.add_pipe(name)
    return nlp


@pytest.fixture(scope="module")
def ruled():
    return by_rule(), Runner(by_rule(), Wanted()), Runner(by_rule(), Wanted(), keep_docs=True)


def find(runner, *texts):
    return [r for batch in runner.run(InputRecord({"text": t}, "") for t in texts) for r in batch]


def told(text, events):
    def read(mention):
        words = Cleaned(text[mention.start : mention.end]).text
        return words, mention.label, pytest.approx(mention.score, abs=1e-4)

    return [(read(e), e.status, [read(a) for a in e.arguments or ()]) for e in events]


def test_a_page_gives_the_events_and_annotations_of_its_clean_text(nlp):
    doc, clean = nlp(PAGE), nlp(CLEAN)
    assert (doc.text, clean.text) == (PAGE, CLEAN)
    assert told(PAGE, get_events(doc)) == told(CLEAN, get_events(clean))
    assert "ar&shy;rested" in [event.trigger.text for event in doc._.events]
    words = [
        [(t.lemma_, t.tag_, t.head.lemma_) for t in d if t.pos_ != "SPACE"] for d in (doc, clean)
    ]
    assert words[0] == words[1] and ("arrest", "VBD", "arrest") in words[0]
    assert doc.ents[-1].text == 'New\n<a href="/ny">York' and len(doc.tensor) == len(doc)
    assert next(doc.sents).text == "<h1>Rebels attack port</h1>\r\n"
    assert nlp(PAGE).spans["events"][0].text == doc.spans["events"][0].text


def test_a_blank_line_ends_a_sentence_unless_the_pipeline_is_the_users(nlp, parser):
    for blank in ("\n\n", "\r\n \r\n", "<br><br>"):
        assert len(list(nlp(f"Police arrested the{blank}two men.").sents)) == 2
    assert len(list(nlp("Police arrested the\ntwo men.").sents)) == 1
    parsed = parser("Police arrested the\n\ntwo men.")
    assert nlp(parsed) is parsed and len(list(parsed.sents)) == 1
    own = spacy.blank("en")
    own.add_pipe("meetings")
    assert not find(Runner(own, Wanted()), "They m\xadet")[0].events


def test_detect_agrees_with_the_pipeline(nlp):
    runner = Runner(nlp, Wanted())
    for result in find(runner, PAGE) + find(runner, CLEAN, PAGE, "<p> </p>"):
        text = result.record.text
        expected = get_events(nlp(text))
        assert result.events == expected and told(text, result.events) == told(text, expected)
    sentence = list(find(runner, PAGE)[0].spans())[-1]["sentence"]
    assert sentence == CLEAN.partition("\n\n")[2]


def test_processes_and_a_saved_pipeline_read_as_it_does(nlp, tmp_path):
    nlp.to_disk(tmp_path)
    pairs = [(PAGE, 1), ("", 2), ("<br>", 3)]
    for pipeline, processes in ((nlp, 2), (spacy.load(tmp_path), 1)):
        docs = list(pipeline.pipe(pairs, as_tuples=True, n_process=processes))
        assert [(doc.text, context) for doc, context in docs] == pairs
        assert told(PAGE, get_events(docs[0][0])) == told(PAGE, get_events(nlp(PAGE)))
    assert get_events(pickle.loads(pickle.dumps(by_rule()))("<b>met</b>"))[0].start == 3


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(st.sampled_from(PARTS), max_size=12).map("".join))
def test_offsets_are_those_of_the_text_as_given(ruled, text):
    nlp, runner, keeper = ruled
    doc, clean = nlp(text), Cleaned(text).text
    [saved] = find(keeper, text)[0].docbin.get_docs(Vocab())
    assert doc.text == saved.text == text
    expected = [token.text for token in nlp.make_doc(clean) if token.text == "met"]
    for events in (get_events(doc), get_events(saved), find(runner, text)[0].events):
        assert [Cleaned(text[e.start : e.end]).text for e in events] == expected
        for event in events:
            [whole] = event.arguments
            assert Cleaned(text[whole.start : whole.end]).text == clean and event.status == "denied"


@settings(derandomize=True, deadline=None, max_examples=25)
@given(st.lists(st.sampled_from(PARTS), max_size=12).map("".join))
def test_no_sentence_of_the_parser_crosses_a_break(nlp, text):
    doc = nlp(text)
    assert "".join(sentence.text_with_ws for sentence in doc.sents) == text
    assert not any("\n" in Cleaned(sentence.text).text for sentence in doc.sents)


def test_a_text_is_cleaned_before_it_is_cut(monkeypatch):
    nlp = by_rule()
    monkeypatch.setattr(cutting, "PIECE_CHARACTERS", 12)
    text = "<p>They met</p><!-- they met not --><p>and <a href='a met b'>met</a> again</p>"
    [result] = find(Runner(nlp, Wanted()), text)
    assert [e.start for e in result.events] == [text.index("met"), text.rindex("met")]


def test_a_table_reads_through_markup_and_leaves_the_pipeline_as_it_was(nlp):
    def state():
        layers = nlp.get_pipe("tok2vec").model.walk()
        return nlp.pipe_names, [(layer.name, layer.ops) for layer in layers]

    before = state()
    assert "arrested" in [row["text"] for row in spacy_gtn_ed.table([PAGE], nlp)]
    assert state() == before


def test_what_a_users_component_adds_to_the_clean_text_is_kept():
    Token.set_extension("seen_as", default=None, force=True)
    nlp = by_rule()
    nlp.add_pipe("note_words", before=RESTORE)
    ruler = nlp.add_pipe("span_ruler", before=RESTORE)
    ruler.add_patterns([{"label": "Pair", "pattern": "Ann met", "id": "x"}])
    given = Doc(nlp.vocab, ["<b>Ann</b>", "m\xadet"], [True, False], user_data={"id": 7})
    doc = nlp(given)
    assert [token._.seen_as for token in doc] == [None, "Ann", None, "met"]
    [span] = doc.spans["ruler"]
    assert (span.text, span.id_, doc.user_data["id"]) == ("Ann</b> m\xadet", "x", 7)
