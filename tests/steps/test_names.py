"""An argument's name, the table's two columns of names, and `who`."""

import json

import pytest
import spacy
from spacy.tokens import Doc, DocBin

import spacy_gtn_ed
from scripts.coreference import is_right, read_contrasts
from spacy_gtn_ed._detect.who import is_among
from spacy_gtn_ed._errors import InputError
from spacy_gtn_ed._events import EventMention, Mention, get_events, set_events
from spacy_gtn_ed._steps.names.component import add_names, find_names

STORY = (
    "<p>Police arrested Nils Ekberg, 36, in Leeds on Monday.</p><p>He was charged. "
    "Ekberg was jailed on Friday. Officers also arrested Vera Stamm.</p>"
)


@pytest.fixture(scope="module")
def nlp():
    return spacy_gtn_ed.load()


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("Police arrested Nils Ekberg on Monday. [He] was charged.", "Nils Ekberg"),
        ("Police arrested Nils Ekberg, 36. The [36-year-old] was charged.", "Nils Ekberg"),
        ("Police arrested Nils Ekberg, 36. The [52-year-old] was charged.", None),
        ("Police arrested Nils Ekberg on Monday. The [suspect] was charged.", "Nils Ekberg"),
        ("Vera Stamm was stabbed on Monday. The [suspect] was arrested.", None),
        ("Sgt. Tom Hale said a man was arrested. [He] was charged.", None),
        ("[Ekberg] jailed\n\nA court jailed Nils Ekberg on Monday.", "Nils Ekberg"),
        ("Police arrested [Defence Minister Omar al-Hadi] on Monday.", "Omar al-Hadi"),
        ("Police arrested [Ekberg's son]. Nils Ekberg was away.", None),
        ("Nils Ekberg and Jon Ekberg were arrested. [Ekberg] was charged.", None),
        ("Nils Ekberg met Nils Ekberg Jr. on Monday. Police held [Nils Ekberg].", "Nils Ekberg"),
        ("Nils Ekberg was killed on Monday. Police arrested [Mrs Ekberg].", "Ekberg"),
        ("Nils Ekberg and his wife, Ida Ekberg, fled. [Mrs Ekberg] was arrested.", "Ida Ekberg"),
        ("Mr Nils Ekberg was arrested on Monday. [She] was charged.", None),
        ("Mary Holt and John Dace left the bar. [He] was arrested.", None),
        ("Police arrested Jane Dace, 23, and Kim Holt, 23. The [23-year-old] was charged.", None),
        ("The World Health Organization met. Ada Orr sued the [WHO].", "World Health Organization"),
        ("Nils Ekberg, 27, was shot dead. A fourth [man] was wounded.", None),
        ("A [man] was shot on Monday. Photo: Nils Ekberg. Police made no arrests.", None),
        ("Police spokesman Tom Hale said the suspect fired twice. [He] then shot a clerk.", None),
        ("A man fled, according to Lt. Dan Ruiz. Ruiz said [he] was arrested later.", None),
        ("Sgt. Tom Hale was shot on Monday. [He] died on Tuesday.", "Tom Hale"),
        ("A boy killed Omar Diaz, 17. The [17-year-old] was charged with murder.", None),
        ("Police arrested Ada Orr, 39, on Monday. The [teen] was charged.", None),
        ("A car hit [James St.] on Monday.", None),
        ("[Russia] attacked the town.", None),
    ],
)
def test_a_mention_gets_its_name_or_none(nlp, text, name):
    start, end = text.index("["), text.index("]") - 1
    doc = nlp(text.replace("[", "").replace("]", ""))
    given = {(a.start, a.end): a.name for e in get_events(doc) for a in e.arguments}
    assert (find_names(doc, {(start, end): set()}) | given)[start, end] == name


def test_names_outlast_markup_and_saving_and_a_place_has_none(nlp):
    saved = DocBin(docs=[nlp(STORY)]).to_bytes()
    (doc,) = DocBin().from_bytes(saved).get_docs(nlp.vocab)
    names = {a.span.text: a.name for event in doc._.events for a in event.arguments}
    assert names["He"] == names["Ekberg"] == "Nils Ekberg"
    assert names["Leeds"] is names["Police"] is None


def test_who_keeps_one_persons_events_in_every_way_in(nlp, cli, tmp_path):
    rows = spacy_gtn_ed.table([STORY], nlp, who="nils ekberg")
    assert [row["text"] for row in rows] == ["arrested", "charged", "jailed"]
    assert {(row["agent_name"], row["patient_name"]) for row in rows} == {(None, "Nils Ekberg")}
    assert spacy_gtn_ed.table([nlp(STORY)], who="nils ekberg") == rows
    (source := tmp_path / "in.jsonl").write_text(json.dumps({"text": STORY}))
    (span,) = json.loads(cli("detect", source, "--who", "Stamm").out)["spans"]
    assert "Vera Stamm" in [argument["name"] for argument in span["arguments"]]
    assert not spacy_gtn_ed.incidents([STORY], nlp, who="Ada Orr")
    assert spacy_gtn_ed.incidents([STORY], nlp, who="Ekberg")
    with pytest.raises(InputError, match="no letters"):
        spacy_gtn_ed.table([STORY], nlp, who=" ")


@pytest.mark.parametrize(
    ("asked", "name", "is_found"),
    [
        ("orr", "Ada Orr", True),
        ("Dr. Zoe Orr", "Zoë Orr", True),
        ("Ada Orr", "Orr", False),
        ("Ada Orr", "Ben Orr", False),
        ("Ben Orr", "Ben Orr Jr.", False),
    ],
)
def test_who_goes_by_whole_words(asked, name, is_found):
    assert is_among([asked], [None, name]) is is_found


@pytest.mark.parametrize("words", ["Mr -", "- Jr", "President of", '" A " B', "Dr Dr Dr", "al -"])
def test_odd_names_are_no_error(words):
    words = words.split()
    parse = {"heads": [0] * len(words), "deps": ["ROOT", *["appos"] * len(words[1:])]}
    ents = ["B-PERSON", *["I-PERSON"] * len(words[1:])]
    doc = Doc(spacy.blank("en").vocab, words, tags=["NNP"] * len(words), ents=ents, **parse)
    agent = Mention(0, len(doc.text) - 1, "agent", name="stale")
    set_events(doc, [EventMention(0, len(words[0]), "Attack", arguments=(agent,))])
    assert get_events(add_names(doc))[0].arguments[0].name != "stale"


def test_a_labelled_name_is_in_its_text_and_a_namesake_is_wrong():
    texts = list(read_contrasts())
    assert all(name in one.text for one in texts for names in one.names.values() for name in names)
    assert is_right("Ada Orr", ["Dr Ada Orr"]) and not is_right("Ben Orr", ["Ada Orr", "Orr"])
