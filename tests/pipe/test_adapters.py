import shutil

import pytest
import spacy
import srsly
import torch
from test_transformer import layer_of, owned, save_tiny_encoder
from thinc.api import Adam
from toys import EXPECTED, NAME, confidences, example, fit, found, run_stories, stories
from transformers import BertModel

from spacy_gtn_ed._errors import InputError
from spacy_gtn_ed._internals import has_int8_product
from spacy_gtn_ed._layers.transformer_shim import ADAPTERS

V3 = {"@architectures": "spacy-gtn-ed.TransformerModel.v3", "revision": "main", "adapter_rank": 2}


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    return save_tiny_encoder(tmp_path_factory.mktemp("encoder"), layers=2)


@pytest.fixture(scope="module")
def saved(tiny, tmp_path_factory):
    nlp = fit(owned(tiny, frozen_layers=1, **V3))
    nlp.to_disk(folder := tmp_path_factory.mktemp("adapted"))
    return folder, confidences(run_stories(nlp))


def shim(nlp):
    return layer_of(nlp).layers[0].shims[0]


def adapters_alone(nlp):
    return srsly.msgpack_dumps({ADAPTERS: srsly.msgpack_loads(shim(nlp).to_bytes())[ADAPTERS]})


def test_they_are_saved_merged_and_change_only_the_free_layers_by_their_rank(tiny, saved):
    nlp = spacy.load(saved[0])
    assert [found(doc) for doc in run_stories(nlp)] == EXPECTED
    assert confidences(run_stories(nlp)) == pytest.approx(saved[1], abs=1e-5)
    before, after = BertModel.from_pretrained(tiny).state_dict(), shim(nlp).module.state_dict()
    assert after.keys() == before.keys()
    changes = {
        name: after[name] - old for name, old in before.items() if (after[name] != old).any()
    }
    assert len(changes) == 6 and all(".layer.1." in name for name in changes)
    assert {int(torch.linalg.matrix_rank(c, atol=1e-5)) for c in changes.values()} == {2}


def test_they_alone_restore_the_encoder_which_then_saves_whole(saved, tiny, tmp_path):
    nlp = spacy.load(saved[0])
    thin = adapters_alone(nlp)
    shim(nlp).module.encoder.layer[1].output.dense.weight.data.zero_()
    shim(nlp).from_bytes(thin)
    nlp.to_disk(tmp_path / "again")
    shutil.move(tiny, tmp_path / "gone")
    try:
        again = spacy.load(tmp_path / "again")
        with pytest.raises(InputError, match="go online once"):
            shim(nlp).from_bytes(thin)
    finally:
        shutil.move(tmp_path / "gone", tiny)
    assert confidences(run_stories(again)) == pytest.approx(saved[1], abs=1e-5)


def test_more_training_is_saved_whole_and_drops_the_outdated_adapters(saved, tmp_path):
    nlp = spacy.load(saved[0])
    optimizer = Adam(0.01, use_averages=False)
    for _ in range(5):
        nlp.get_pipe(NAME).update(stories(nlp), sgd=optimizer)
    assert ADAPTERS not in srsly.msgpack_loads(shim(nlp).to_bytes())
    nlp.to_disk(tmp_path)
    expected = confidences(run_stories(nlp))
    assert confidences(run_stories(spacy.load(tmp_path))) == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize(("join", "lengths"), [(True, [4]), (False, [2, 2])])
def test_sentences_share_a_window_unless_told_not_to(tiny, join, lengths):
    nlp = fit(owned(tiny, join_sentences=join, **V3), steps=0)
    doc = example(nlp, "Troops fired She stepped", [1, 1, 3, 3], "nsubj ROOT " * 2, []).predicted
    assert [len(span) for span in layer_of(nlp).attrs["get_spans"]([doc])[0]] == lengths


def test_in_int8_they_learn_and_are_saved_as_floats(tiny, tmp_path):
    nlp = fit(owned(tiny, frozen_layers=1, int8=True, **V3))
    nlp.to_disk(tmp_path)
    setting = f"components.{NAME}.model.encoder.transformer.int8"
    states = []
    for nlp in (spacy.load(tmp_path, config={setting: on}) for on in (True, False)):
        assert [found(doc) for doc in run_stories(nlp)] == EXPECTED
        states += nlp.get_pipe(NAME).model.get_ref("encoder").predict([stories(nlp)[0].predicted])
    assert (abs(states[0] - states[1]).max() > 1e-4) == has_int8_product()


def test_int8_does_not_stop_a_whole_encoder_from_learning(tiny):
    nlp = fit(owned(tiny, int8=True, **V3 | {"adapter_rank": 0}), steps=2)
    before, after = BertModel.from_pretrained(tiny).encoder, shim(nlp).module.encoder
    assert not after.layer[0].output.dense.weight.equal(before.layer[0].output.dense.weight)
