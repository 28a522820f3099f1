import pickle

import numpy
import pytest
import spacy
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from spacy.tokens import Doc, Span

import spacy_gtn_ed
from spacy_gtn_ed._errors import InputError
from spacy_gtn_ed._loading import own_parser
from spacy_gtn_ed._nn.parser import LONGEST, best_trees

TEXT = "Police arrested Ada Orr in New York on Monday. Mr. Marek of the U.S. Army was hurt."
ATTRS = ["TAG", "DEP", "HEAD", "SENT_START", "ENT_IOB", "ENT_TYPE"]


@pytest.fixture(scope="module")
def nlp():
    return own_parser()


def test_it_finds_sentences_arcs_and_names(nlp):
    doc = nlp(TEXT)
    assert [sentence[0].text for sentence in doc.sents] == ["Police", "Mr."]
    assert [(t.tag_, t.dep_, t.head.text) for t in doc[:4]] == [
        ("NNS", "nsubj", "arrested"),
        ("VBD", "ROOT", "arrested"),
        ("NNP", "compound", "Orr"),
        ("NNP", "dobj", "arrested"),
    ]
    assert [(e.text, e.label_) for e in doc.ents[:2]] == [
        ("Ada Orr", "PERSON"),
        ("New York", "GPE"),
    ]


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.integers(1, 12), min_size=1, max_size=5), st.integers(0, 1000))
def test_any_scores_give_one_tree_for_each_sentence(lengths, seed):
    is_real = torch.arange(max(lengths)) < torch.tensor(lengths)[:, None]
    scores = torch.randn(*is_real.shape, max(lengths), generator=torch.manual_seed(seed))
    trees = best_trees(scores - 1e9 * ~is_real[:, None], is_real).numpy()
    for heads, length in zip(trees, lengths, strict=True):
        top = heads = heads[:length]
        assert (heads == numpy.arange(length)).sum() == 1
        for _ in range(length):
            top = heads[top]
        assert len({*top.tolist()}) == 1


WORDS = st.sampled_from([*TEXT.split(), "\n", "  ", ".", '"', "zzqx", "and", ","])


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.lists(st.lists(WORDS, max_size=30), min_size=1, max_size=4))
def test_a_doc_is_parsed_alike_alone_and_among_others(nlp, texts):
    for words, doc in zip(texts, nlp.pipe(Doc(nlp.vocab, words) for words in texts), strict=True):
        assert (doc.to_array(ATTRS) == nlp(Doc(nlp.vocab, words)).to_array(ATTRS)).all()
        for sentence in doc.sents:
            assert [token.dep_ for token in sentence].count("ROOT") == 1
            assert all(sentence.start <= token.head.i < sentence.end for token in sentence)
        assert all(entity.label_ for entity in doc.ents)


def test_whitespace_changes_no_arc_and_splits_no_name(nlp):
    plain, broken = nlp(TEXT), nlp(TEXT.replace("Ada Orr", "Ada\nOrr"))
    words = [token for token in broken if not token.is_space]
    assert [(t.dep_, t.head.text) for t in words] == [(t.dep_, t.head.text) for t in plain]
    assert broken.ents[0].text == "Ada\nOrr" and broken[3].tag_ == "_SP"


def test_it_keeps_what_a_doc_has(nlp):
    doc = nlp.make_doc(TEXT)
    doc[4].is_sent_start, doc[10].is_sent_start = True, False
    doc.ents = [Span(doc, 0, 1, "MINE")]
    doc = nlp(doc)
    assert [sentence.start for sentence in doc.sents] == [0, 4]
    assert [entity.label_ for entity in doc.ents] == ["MINE"]


def test_a_text_with_no_end_is_cut_into_sentences(nlp):
    assert max(map(len, nlp("and they ran " * 400).sents)) == LONGEST


def test_a_saved_pipeline_holds_its_own_weights(nlp, tmp_path):
    nlp.to_disk(tmp_path)
    for other in (spacy.load(tmp_path), pickle.loads(pickle.dumps(nlp))):
        assert (other(TEXT).to_array(ATTRS) == nlp(TEXT).to_array(ATTRS)).all()
    (tmp_path / "gtn_parser" / "parser.safetensors").write_bytes(b"broken")
    with pytest.raises(InputError, match="damaged"):
        spacy.load(tmp_path)


def test_load_needs_no_other_pipeline_and_can_take_one(monkeypatch):
    with_lemmas = spacy_gtn_ed.load(parser="en_core_web_sm")(TEXT)
    assert with_lemmas[1].lemma_ == "arrest" and with_lemmas._.events
    monkeypatch.setattr(spacy, "load", None)
    assert spacy_gtn_ed.load()(TEXT)._.events[0].type == "Justice:Arrest-Jail"
    assert spacy_gtn_ed.table([TEXT])
