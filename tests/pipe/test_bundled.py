import gc
import json
import pickle
import shutil
import weakref
from concurrent.futures import ThreadPoolExecutor

import pytest
import spacy
from spacy.training import Example
from thinc.api import Adam, fix_random_seed
from toys import (
    EXPECTED,
    MODEL_2,
    NAME,
    blank,
    confidences,
    details,
    fit,
    found,
    run_stories,
    stories,
)

from scripts.scheme import ACE_TYPES
from spacy_gtn_ed._errors import InputError
from spacy_gtn_ed._shipped.catalogue import BUNDLED, SHIPPED, ShippedModel

SENSES = [
    ("The bank fired two traders on Monday.", "fired", "Personnel:End-Position"),
    ("Snipers fired at the convoy from a rooftop.", "fired", "Conflict:Attack"),
    ("The bowls are glazed and fired in a small kiln.", "fired", None),
    ("Prosecutors charged the mayor with bribery.", "charged", "Justice:Charge-Indict"),
    ("She charged her phone overnight.", "charged", None),
    ("The state executed the prisoner at dawn.", "executed", "Justice:Execute"),
    ("The team executed the plan perfectly.", "executed", None),
    ("His lawyers appealed the verdict to a higher court.", "appealed", "Justice:Appeal"),
    ("The design appealed to younger buyers.", "appealed", None),
    ("The two presidents met in Oslo.", "met", "Contact:Meet"),
    ("The factory met its targets for the year.", "met", None),
    ("The suspect is being held without bail.", "held", "Justice:Arrest-Jail"),
    ("The caucuses were held on Monday.", "held", None),
]
FLOOD = "The earthquake killed nine people."
GOODS = ["drug", "cars", "cheese"]
# The recipe in docs/training.md: the bundled model labels ordinary text for the old types.
REPLAYED = ["Officers arrested a suspect.", "They married last spring.", "Two people died."]


@pytest.fixture(scope="module")
def english():
    nlp = spacy.load("en_core_web_sm")
    nlp.add_pipe(NAME)
    return nlp


@pytest.mark.parametrize(("text", "word", "label"), SENSES)
def test_it_tells_senses_apart(english, text, word, label):
    assert {span.text: span.label_ for span in english(text).spans["events"]}.get(word) == label


def test_the_events_of_one_text_outlive_the_name_of_their_doc_but_do_not_leak(english):
    events = english("Rebels attacked the town.").spans["events"]
    gc.collect()
    assert [span.sent.text for span in events] == ["Rebels attacked the town."]
    doc = weakref.ref(events.doc)
    assert found(pickle.loads(pickle.dumps(doc()))) == found(doc())
    del events
    gc.collect()
    assert doc() is None


def test_threads_may_all_make_the_first_call():
    def run(_):
        return confidences(run_stories(nlp))

    for _ in range(3):
        nlp = blank("en")
        with ThreadPoolExecutor(4) as pool:
            assert list(pool.map(run, range(8))) == [run(0)] * 8


@pytest.mark.parametrize("name", SHIPPED)
def test_a_shipped_model_has_the_whole_scheme_in_15_mb(name):
    manifest = SHIPPED[name].manifest
    assert [len(manifest[key]) for key in ("types", "roles", "statuses")] == [48, 9, 5]
    assert sum(map(len, SHIPPED[name].files().values())) <= 15e6


def test_add_pipe_gives_all_types_unless_it_is_asked_for_aces(english, tmp_path):
    assert len(english.get_pipe(NAME).labels) == 48
    assert [event.type for event in english(FLOOD)._.events] == ["Disaster:Natural", "Life:Die"]
    english.to_disk(tmp_path)
    nlp = spacy.load(tmp_path, config={f"components.{NAME}.types": "ace"})
    assert {label.partition(":")[2] for label in nlp.get_pipe(NAME).labels} == {*ACE_TYPES}
    assert [event.type for event in nlp(FLOOD)._.events] == ["Life:Die"]
    assert details([nlp("Police did not arrest him.")]) == [
        ("negated", [("Police", "agent"), ("him", "patient")])
    ]


@pytest.mark.parametrize(("options", "count"), [((), 2), (("--type", "ace"), 1)])
def test_so_does_detect(cli, tmp_path, options, count):
    (tmp_path / "a.txt").write_text(FLOOD)
    assert len(json.loads(cli("detect", tmp_path / "a.txt", *options).out)["spans"]) == count


@pytest.mark.parametrize(
    ("lang", "model"), [("de", {}), ("en", MODEL_2), ("en", {"gtn": False}), ("en", {"width": 32})]
)
def test_another_language_or_model_does_not_get_it(lang, model):
    nlp = blank(lang, model=model)
    assert nlp.get_pipe(NAME).labels == ()
    with pytest.raises(InputError, match="untrained"):
        run_stories(nlp)
    with pytest.raises(InputError, match="from_bundled needs"):
        nlp.get_pipe(NAME).initialize(lambda: stories(nlp), from_bundled=True)


def test_initialize_starts_afresh_and_a_saved_pipeline_keeps_its_own_weights(tmp_path):
    nlp = blank("en")
    run_stories(nlp)
    fit(nlp).to_disk(tmp_path)
    assert confidences(run_stories(nlp)) == confidences(run_stories(fit(blank("en"))))
    used = blank("en")
    run_stories(used)
    for loaded in (spacy.load(tmp_path), used.from_disk(tmp_path)):
        assert loaded.get_pipe(NAME).labels == ("Attack", "End")
        assert [found(doc) for doc in run_stories(loaded)] == EXPECTED


def test_the_manifest_describes_the_weights_and_guards_them(tmp_path):
    assert json.loads(BUNDLED.files()["cfg"])["labels"] == BUNDLED.manifest["types"]
    assert BUNDLED.settings()["model"]["encoder"]["@architectures"] == BUNDLED.manifest["encoder"]
    copy = ShippedModel(shutil.copytree(BUNDLED.folder, tmp_path / "copy"))
    (copy.folder / "weights" / "cfg").write_bytes(b"{}")
    with pytest.raises(InputError, match="damaged"):
        copy.files()


def test_adding_a_label_sets_it_aside():
    nlp = blank("en")
    run_stories(nlp)
    nlp.get_pipe(NAME).add_label("Mine")
    assert nlp.get_pipe(NAME).labels == ("Mine",)
    with pytest.raises(InputError, match="untrained"):
        run_stories(nlp)


def test_a_saved_pipeline_keeps_its_copy_when_the_bundled_weights_change(tmp_path, monkeypatch):
    blank("en").to_disk(tmp_path)
    expected = confidences(run_stories(blank("en")))
    later = fit(blank("en")).get_pipe(NAME).learned.dump()
    monkeypatch.setattr(ShippedModel, "files", lambda self: later)
    assert blank("en").get_pipe(NAME).labels == ("Attack", "End")
    assert confidences(run_stories(spacy.load(tmp_path))) == expected != []


def test_fine_tuning_adds_a_type_and_keeps_the_others(english):
    fix_random_seed(0)
    nlp = spacy.load("en_core_web_sm")
    detector = nlp.add_pipe(NAME)
    recalls = [f"{who} recalled the {what}." for who in ("Ford", "Regulators") for what in GOODS]
    examples = []
    for gold in nlp.pipe(recalls + [text for text, _, _ in SENSES] + REPLAYED):
        if gold.text in recalls:
            gold.spans["events"] = [spacy.tokens.Span(gold, 1, 2, "Recall")]
        examples.append(Example(nlp(gold.text, disable=[NAME]), gold))
    detector.initialize(lambda: examples, nlp=nlp, from_bundled=True)
    assert detector.labels == (*english.get_pipe(NAME).labels, "Recall")
    unseen = "Police arrested him after he married in Rome."
    assert confidences([nlp(unseen)]) == pytest.approx(confidences([english(unseen)]), abs=0.02)
    optimizer = Adam(0.001, use_averages=False)
    for _ in range(80):
        detector.update(examples, sgd=optimizer, drop=0.2)
    assert found(nlp("Regulators recalled the toy.")) == [(1, 2, "Recall")]
    assert found(nlp(unseen)) == found(english(unseen)) != []
