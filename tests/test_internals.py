"""Each private name of another library still means what `_internals.py` takes it to mean."""

from pathlib import Path

import numpy
import pytest
import spacy
import torch
from spacy.tokens.underscore import Underscore
from thinc.api import ArgsKwargs, Linear, PyTorchShim, Relu, chain

from spacy_gtn_ed import _internals


def test_spacy_reads_overrides_as_json():
    assert _internals.parse_overrides(["--a.b", "3", "--a.c=x"]) == {"a.b": 3, "a.c": "x"}


def test_an_offered_extension_answers_for_a_doc():
    _internals.offer_extension("gtn_ed_length", len)
    assert spacy.blank("xx")("two words")._.gtn_ed_length == 2


def test_a_span_group_remembers_its_characters():
    doc = spacy.blank("xx")("one two three")
    doc.spans["key"] = [spacy.tokens.Span(doc, 2, 3, "label")]
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[:2])
    label = doc.vocab.strings["label"]
    assert _internals.packed_spans(doc.spans["key"]) == [(0, 0, label, 2, 3, 8, 13)]


def test_a_stand_in_takes_over_extensions_and_context(monkeypatch):
    for kind in ("token", "span"):
        monkeypatch.setattr(Underscore, f"{kind}_extensions", {"note": (None, None, None, None)})
    nlp = spacy.blank("xx")
    old, new = nlp("one two"), nlp("so one two")
    old[1]._.note, old[:2]._.note, old._context = "word", "pair", 7
    _internals.carry_over(old, new, lambda start, end: (start + 3, end + 3))
    assert (new[2]._.note, new[1:]._.note, new._context) == ("word", "pair", 7)


def test_thincs_shim_runs_the_module_that_we_give_it():
    shim = type("Shim", (_internals.ShimParts, PyTorchShim), {})(first := torch.nn.Identity())
    assert shim.module is first
    shim.module = torch.nn.ReLU()
    assert shim.predict(ArgsKwargs((torch.tensor(-1.0),), {})) == 0


def test_spacy_transformers_keeps_the_tokenizer_and_encoder_together():
    nlp = spacy.load(Path(__file__).parent / "released" / "pipeline-1" / "transformer")
    layers = nlp.get_pipe("gtn_event_detector").model.get_ref("encoder").walk()
    (shim,) = (shim for layer in layers for shim in layer.shims)
    parts = _internals.hugging_face_parts(shim)
    assert parts.transformer is shim.module
    assert parts.tokenizer("Troops fired")["input_ids"]


def test_torch_says_whether_it_takes_bfloat16():
    assert isinstance(_internals.onednn_takes_bfloat16(), bool)
    assert isinstance(_internals.avx512_lacks_bfloat16(), bool)


def test_a_doc_takes_other_tokens_and_its_old_ones_stay_readable():
    doc = spacy.blank("xx")("one two")
    old = doc[1]
    _internals.retokenize(doc, ["on", "e", "two"], [False, True, False])
    assert ([token.text for token in doc], old.text) == (["on", "e", "two"], "two")


def test_a_twin_shares_weights_and_runs_in_its_own_way():
    model = chain(Linear(1, 1), Relu(1, 1)).initialize()
    twin, inputs = _internals.twin_of(model), numpy.ones((1, 1), "float32")
    _internals.wrap_forward(twin.layers[1], lambda usual, layer, x, is_train: (x * 0 - 7, None))
    assert twin.predict(inputs) == -7 and model.predict(inputs) >= 0
    assert twin.layers[0].get_param("W") is model.layers[0].get_param("W")


@pytest.mark.skipif(not _internals.has_int8_product(), reason="torch has no int8 kernels here")
def test_the_largest_integers_multiply_exactly():
    weight = torch.tensor([[63] * 64, [-63] * 64], dtype=torch.int8)
    product = _internals.int8_product(weight, torch.tensor([1.0, 0.5]))
    rows = torch.tensor([[255] * 64, [128] * 64], dtype=torch.uint8)
    assert product(rows).tolist() == [[127 * 63 * 64, -127 * 63 * 32], [0, 0]]


def test_a_transformers_output_is_told_from_other_user_data(monkeypatch):
    monkeypatch.setattr(Underscore, "doc_extensions", {"trf_data": (None, None, None, None)})
    doc = spacy.blank("xx")("one")
    doc._.trf_data, doc.user_data["trf_data"] = 1, 2
    assert [doc.user_data[k] for k in filter(_internals.is_transformer_output, doc.user_data)] == [
        1
    ]
