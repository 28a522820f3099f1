import csv
import json
import sys
from pathlib import Path

import pytest
import spacy

import spacy_gtn_ed
from spacy_gtn_ed._corpus.markup import Sentence, as_markup, read_sentence
from spacy_gtn_ed._errors import InputError
from spacy_gtn_ed._events import EventMention, get_events
from spacy_gtn_ed._pipe.taught import Lesson, Marked
from spacy_gtn_ed._shipped.catalogue import PROBE
from spacy_gtn_ed._teach import examples, teaching
from spacy_gtn_ed._teach.estimate import within

NAME = "gtn_event_detector"
FLOODS = Path(__file__).parents[2] / "benchmarks" / "floods.txt"
NEWS = PROBE.read_text("utf-8").splitlines()[1:]
RIVER = "Heavy rain flooded the town after the river rose, and two people died."


def found(nlp, text, label="Flood"):
    return [span.text for span in nlp(text).spans["events"] if span.label_ == label]


def whole_events(nlp, texts):
    docs = enumerate(nlp.pipe(texts))
    return {
        (i, e, round(e.score, 4), e.status, e.arguments) for i, d in docs for e in get_events(d)
    }


def read(*lines, note=pytest.fail):
    return examples.read_lines(((f"line {n}", x) for n, x in enumerate(lines, 1)), note)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    spacy_gtn_ed.teach(FLOODS).to_disk(path := tmp_path_factory.mktemp("taught"))
    return path


@pytest.fixture(scope="module")
def taught(folder):
    return spacy.load(folder)


@pytest.fixture
def small(parser):
    """A new detector behind the shared parser."""
    nlp = spacy.blank("en", vocab=parser.vocab)
    for name in parser.pipe_names[:-1]:
        nlp.add_pipe(name, source=parser)
    nlp.add_pipe(NAME)
    return nlp


def test_it_adds_events_and_changes_none(taught):
    before, after = (whole_events(nlp, [*NEWS, RIVER]) for nlp in (spacy_gtn_ed.load(), taught))
    assert len(before) > 50 and before < after
    assert {event.label for _, event, *_ in after - before} == {"Flood"}
    assert len(after - before) <= 3


def test_it_finds_its_examples_and_tells_senses_apart(taught):
    for text, events in examples.read_path(FLOODS, taught, pytest.fail):
        assert found(taught, text) == [event.quoted for event in events]
    assert found(taught, RIVER) == ["flooded"]
    assert found(taught, "He burst out crying.") == []
    assert found(taught, "") == found(taught, " \n ") == []


def test_it_finds_words_that_no_example_has(small):
    lines = [
        "The firm [tripled|Rise] its sales in the spring.",
        "Profits [soared|Rise] to a record last year.",
        "Shares [jumped|Rise] 8% in early trading.",
        "Oil prices [climbed|Rise] for a third day.",
        "Exports [surged|Rise] by a fifth in March.",
    ]
    with pytest.warns(UserWarning, match="Too few examples: Rise has 5"):
        spacy_gtn_ed.teach(lines, model=small)
    assert found(small, "Bank shares skyrocketed 20% on record profits.", "Rise") == ["skyrocketed"]


def test_new_events_get_what_the_model_gives_others(taught):
    (event,) = [e for e in taught(RIVER)._.events if e.type == "Flood"]
    detector = taught.get_pipe(NAME)
    assert (event.status in detector.statuses) == bool(detector.statuses)
    assert bool(event.arguments) == bool(detector.roles)


@pytest.mark.filterwarnings("ignore:Too few")
def test_a_second_lesson_keeps_the_first_and_may_name_old_types(taught, small):
    small.get_pipe(NAME).from_bytes(taught.get_pipe(NAME).to_bytes())
    small.get_pipe(NAME).cfg["types"] = ["flood"]
    lines = "They [called off|call off] the match.\nThe army [pummelled|attack] the hill fort."
    with pytest.warns(UserWarning, match="already has Conflict:Attack"):
        spacy_gtn_ed.teach(lines, model=small)
    assert set(small.get_pipe(NAME).labels) == {"Flood", "call off", "Conflict:Attack"}
    assert found(small, RIVER) == ["flooded"]
    assert found(small, "We called off the match.", "call off") == ["called off"]
    assert found(small, "They called a doctor.", "call off") == []
    assert found(small, "She called her mother at home.", "call off") == []
    assert found(small, "The army pummelled the hill fort.", "Conflict:Attack") == ["pummelled"]
    assert found(small, "Rebels attacked the town.", "Conflict:Attack") == ["attacked"]


def test_the_estimate_does_not_see_the_sentence_that_it_scores(small):
    lines = ["The [zorp|Z] was loud.", "A [quib|Z] fell.", "A [quib|Z] fell.", "We saw a [vex|Z]."]
    with pytest.warns(UserWarning, match="Z has 3"):
        spacy_gtn_ed.teach(lines, model=small)
    assert small.meta["teaching"] == {"Z": {"examples": 3, "found": 0, "wrong": 0}}
    assert found(small, "The zorp was loud.", "Z") == ["zorp"]


def test_the_saved_lessons_are_checked_and_a_stale_file_is_ignored(taught, tmp_path):
    taught.get_pipe(NAME).to_disk(tmp_path)
    with (tmp_path / "taught.safetensors").open("ab") as file:
        file.write(b" ")
    detector = spacy.blank("en").add_pipe(NAME)
    with pytest.raises(InputError, match=r"taught\.safetensors has changed"):
        detector.from_disk(tmp_path)
    detector.to_disk(tmp_path)
    assert "Flood" not in detector.from_disk(tmp_path).labels


def test_detect_keeps_the_lemmas_and_explain_skips_taught_events(taught, small):
    small.get_pipe(NAME).from_bytes(taught.get_pipe(NAME).to_bytes())
    assert "LEMMA" in small.get_pipe(NAME).learned.token_attrs
    labels = {event.label for event in spacy_gtn_ed.explain(taught, RIVER).events}
    assert "Life:Die" in labels and "Flood" not in labels


def test_try_prints_lines_that_can_be_taught(cli, folder, tmp_path):
    text = f"Floods [sic] cut the | coast\nroad.\n\nThe cat slept.\n\n<b>{RIVER}</b>"
    (news := tmp_path / "news.txt").write_text(text, encoding="utf-8")
    result = cli("teach", FLOODS, folder, "--try", news)
    assert result.code == 0 and "Flood: found" in result.err and "of 10 examples" in result.err
    lines = result.out.splitlines()
    assert len(lines) == 4 and lines[0] < lines[2]
    assert {e.quoted for _, events in read(*lines) for e in events} == {"Floods", "flooded"}
    assert cli("detect", news, "--model", folder, "-o", out := tmp_path / "a.csv").code == 0
    assert [row["label"] for row in csv.DictReader(out.open(encoding="utf-8-sig"))].count(
        "Flood"
    ) == 2


def test_no_folder_loses_anything(cli, folder, tmp_path):
    (other := tmp_path / "other.txt").write_text("The [party|Party] began.")
    spacy.blank("en").to_disk(trained := tmp_path / "trained")
    for arguments, message in [
        ([tmp_path], "is no part of a pipeline"),
        ([other], "would replace the input"),
        ([folder, "--model", folder], "would replace the input"),
        ([folder], "would lose Flood"),
        ([trained], "a pipeline of another kind"),
    ]:
        assert message in cli("teach", other, *arguments).err
    assert list(json.loads((folder / "meta.json").read_bytes())["teaching"]) == ["Flood"]
    assert {path.name for path in tmp_path.iterdir()} == {"other.txt", "trained"}


def test_lines_as_people_type_them(parser, tmp_path):
    typed = [
        "\ufeff# mine",
        "  The “river”\u00a0[ burst | Big flood ] [sic] its banks. ",
        "    burst: actual | place=banks",
        "",
        "\t#wet News | Roads [flooded|big FLOOD]",
    ]
    (path := tmp_path / "a.txt").write_bytes("\r\n".join(typed).encode())
    assert examples.with_labels_of([], examples.read_path(path, parser, pytest.fail)) == [
        ('The "river" burst [sic] its banks.', [EventMention(12, 17, "Big flood")]),
        ("#wet News | Roads flooded", [EventMention(18, 25, "Big flood")]),
    ]
    notes = []
    read("It [burst|Flood].", "It [burst] again.", note=notes.append)
    assert notes == ["line 2: [burst] names no type, so the line counts as a counter-example."]


@pytest.mark.parametrize(
    "mark",
    "[a|Flood a|Flood] [a|] [|Flood] [a|b|Flood] (a|Flood) a|Flood [a:Flood] [a](Flood)".split(),  # noqa: SIM905
)
def test_a_mistyped_mark_is_never_a_counter_example(mark):
    with pytest.raises(InputError, match=r"^line 2: "):
        read("It [burst|Flood].", f"It was {mark} there.")


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (["No marks."], "No line of"),
        (["A [b|ALL]."], "cannot be named"),
        ([1], "give a string"),
        (["[Flood|Rain] fell.", "It [Flood|burst].", "It [Flood|rose]."], "other way round"),
    ],
)
def test_examples_that_teach_nothing_are_refused(taught, lines, message):
    with pytest.raises(InputError, match=message):
        spacy_gtn_ed.teach(lines, model=taught)


def test_a_corpus_is_cut_into_sentences_and_sampled(parser, tmp_path, monkeypatch):
    span = {"start": 24, "end": 31, "label": "Flood"}
    record = {"text": "The cat slept. The road flooded.", "spans": [span]}
    (path := tmp_path / "a.jsonl").write_text(json.dumps(record))
    sentences = examples.read_path(path, parser, pytest.fail)
    assert sentences == [
        ("The cat slept.", []),
        ("The road flooded.", [EventMention(9, 16, "Flood")]),
    ]
    monkeypatch.setattr(examples, "MOST_EXAMPLES", 2)
    many = [Sentence(f"a {i}", [EventMention(0, 1, "Common")]) for i in range(9)]
    kept = examples.chosen(many + sentences, (notes := []).append)
    assert kept[2:] == sentences and "Used 4 of 11" in notes[0]


def test_written_markup_reads_back():
    events = [EventMention(6, 9, "A", 0.4), EventMention(6, 7, "B", 0.9)]
    line = as_markup(Sentence("# [a| b c", events))
    assert line == "[a/ [b|B] c" and read_sentence(line, "").events == [EventMention(4, 5, "B")]


@pytest.mark.filterwarnings("ignore:Too few")
def test_no_word_of_the_examples_is_saved(tmp_path):
    nlp = spacy_gtn_ed.load()
    with pytest.raises(InputError):
        spacy_gtn_ed.teach(["No mark."], model=nlp)
    assert not nlp.vocab.in_memory_zone
    lines = ["Ozvaldine [blabbered|Blab] to kx@quorvel.example.", "Then Thrupwick snoozled."]
    spacy_gtn_ed.teach(lines, model=nlp).to_disk(tmp_path)
    saved = b"".join(p.read_bytes() for p in tmp_path.rglob("*") if p.is_file()).lower()
    assert not [w for w in (b"ozvaldine", b"quorvel", b"thrupwick", b"snoozl") if w in saved]
    assert found(nlp, "Ozvaldine blabbered to us.", "Blab") == ["blabbered"]
    assert nlp.meta["name"] == "gtn_events" and "behind en_gtn_parser" in nlp.meta["description"]


def test_teaching_again_loses_no_example_and_no_file(cli, folder, small, tmp_path, monkeypatch):
    monkeypatch.setattr(sys.modules["spacy_gtn_ed._cli.teach"], "load_detector", lambda name: small)
    text, path = FLOODS.read_text("utf-8"), tmp_path / "again.txt"
    path.write_text(text.replace("|Flood] ", "|Flood] then "), "utf-8")
    assert "of the sentences that it was taught" in cli("teach", path, folder).err
    path.write_text("The road [flooded|Flood].")
    assert "has 10 examples of Flood, and would be left with 1" in cli("teach", path, folder).err
    (mine := folder / "vocab" / "notes.txt").touch()
    assert "notes.txt is no part of a pipeline" in cli("teach", FLOODS, folder).err
    mine.unlink()


def test_a_left_out_sentence_is_as_if_it_were_not_there(taught):
    detector = taught.get_pipe(NAME)
    docs = list(taught.pipe(["The road flooded.", "Tears flooded out.", "Rain flooded homes."]))
    words = teaching.words_of(docs, detector, detector.learned.taught.lexicon)
    marks, used = [Marked(2, 3, "A"), Marked(9, 10, "A")], words.sentence != 0
    weights = teaching.weights_for(detector)
    masked = Lesson.of(words, marks, weights, used)
    assert masked.find(words, 0) == Lesson.of(words[used], within(marks, used), weights).find(
        words, 0
    )
    assert not masked.matchers["A"].rivals.state.size
