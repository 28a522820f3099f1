"""Learning from a teacher's scores, and starting from the bundled encoder."""

import numpy
import pytest
import spacy
from spacy.tokens import Doc
from spacy.training import Example
from thinc.api import Adam, fix_random_seed

from spacy_gtn_ed._events import EventMention, Mention, get_events, set_events
from spacy_gtn_ed._layers.shim import shim_of
from spacy_gtn_ed._loading import own_parser
from spacy_gtn_ed._pipe.targets import BY_SCORE
from spacy_gtn_ed._teach.teaching import bundled_lexicon

NAME = "gtn_event_detector"
TEXT = "Traders zorbled the shares."


def example(nlp, *, by_score):
    doc, gold = (nlp(TEXT, disable=[NAME]) for _ in range(2))
    argument = Mention(0, 7, "who", 0.7)
    set_events(gold, [EventMention(8, 15, "Zorble", 0.6, arguments=(argument,))])
    if by_score:
        gold.spans["events"].attrs[BY_SCORE] = True
    return Example(doc, gold)


@pytest.mark.parametrize(("by_score", "expected"), [(True, [0.6, 0.7]), (False, [1, 1])])
def test_scores_are_learned_only_from_a_teacher(by_score, expected):
    fix_random_seed(0)
    nlp = own_parser()
    detector = nlp.add_pipe(NAME, config={"model": {"encoder": {"word_dropout": 0}}})
    examples = [example(nlp, by_score=by_score)]
    detector.initialize(lambda: examples, nlp=nlp)
    optimizer = Adam(0.003, use_averages=False)
    for _ in range(90):
        detector.update(examples, sgd=optimizer)
    (event,) = get_events(nlp(TEXT))
    assert [event.score, event.arguments[0].score] == pytest.approx(expected, abs=0.05)


def test_a_warm_start_has_the_bundled_states_and_only_the_corpus_types():
    nlp = own_parser()
    detector = nlp.add_pipe(NAME)
    encoder, examples = detector.model.get_ref("encoder"), [example(nlp, by_score=False)]
    before = encoder.predict([examples[0].predicted])[0]
    detector.initialize(lambda: examples, nlp=nlp, warm_start=True)
    assert detector.labels == ("Zorble",) and detector.roles == ("who",)
    assert {"lemma", "entity", "vectors"} <= shim_of(encoder).tables.keys()
    numpy.testing.assert_allclose(encoder.predict([examples[0].predicted])[0], before, atol=1e-5)


@pytest.mark.parametrize(("lang", "encoder"), [("de", {}), ("en", {"features": ["shape"]})])
def test_other_languages_and_encoders_start_from_nothing(lang, encoder):
    nlp = spacy.blank(lang)
    detector = nlp.add_pipe(NAME, config={"model": {"encoder": encoder}})
    doc = Doc(nlp.vocab, ["Es", "brennt"], heads=[1, 1], deps=["sb", "ROOT"])
    gold = doc.copy()
    set_events(gold, [EventMention(3, 9, "Fire")])
    detector.initialize(lambda: [Example(doc, gold)], nlp=nlp, warm_start=True)
    assert len(shim_of(detector.model.get_ref("encoder")).tables["word"]) == 2


def test_lemmas_are_guessed_where_the_parser_gives_none():
    words = ["floods", "hoped", "hopped", "denies", "dying", "breaches", "zorbled"]
    stems = ["flood", "hope", "hop", "deny", "die", "breach", "zorbled"]
    assert list(map(bundled_lexicon().stem, words)) == stems
