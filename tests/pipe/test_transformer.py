import pytest
import spacy
import torch
from spacy.tokens import Doc
from thinc.api import Adam, fix_random_seed
from torch.nn.utils import parameters_to_vector
from toys import (
    EXPECTED,
    MODEL_2,
    NAME,
    STORIES,
    blank,
    confidences,
    fit,
    found,
    run_stories,
    stories,
)
from transformers import BertConfig, BertModel, BertTokenizer

from spacy_gtn_ed._errors import InputError
from spacy_gtn_ed._layers.transformer_shim import has_bfloat16
from spacy_gtn_ed._nn.buckets import run_in_buckets

POSITIONS = 40


def save_tiny_encoder(folder, layers=1):
    words = sorted({word for story in STORIES for word in story[0].lower().split()})
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "x", "##x", *words]
    folder.mkdir(exist_ok=True)
    (folder / "vocab.txt").write_text("\n".join(pieces), encoding="utf-8")
    BertTokenizer.from_pretrained(folder).save_pretrained(folder)
    sizes = {"hidden_size": 32, "num_attention_heads": 2, "intermediate_size": 32}
    config = BertConfig(
        vocab_size=len(pieces), num_hidden_layers=layers, max_position_embeddings=POSITIONS, **sizes
    )
    torch.manual_seed(0)
    BertModel(config).save_pretrained(folder)
    return folder


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    return save_tiny_encoder(tmp_path_factory.mktemp("tiny encoder"))


def transformer(name, **settings):
    architecture = {"@architectures": "spacy-gtn-ed.TransformerModel.v2", "name": str(name)}
    return architecture | {"window": 200, "learn_rate_scale": 0.5} | settings


def owned(name, model=None, **settings):
    encoder = {"@architectures": "spacy-gtn-ed.TransformerEncoder.v1"}
    encoder["transformer"] = transformer(name, **settings)
    return blank(model=(model or {}) | {"encoder": encoder})


def shared(name, **settings):
    fix_random_seed(0)
    nlp = spacy.blank("xx")
    nlp.add_pipe("transformer", config={"model": transformer(name, **settings)})
    listener = {"@architectures": "spacy-transformers.TransformerListener.v1"}
    listener["pooling"] = {"@layers": "reduce_mean.v1"}
    nlp.add_pipe(NAME, config={"model": {"encoder": listener}})
    return nlp


def layer_of(nlp):
    layers = (layer for _, pipe in nlp.pipeline for layer in pipe.model.walk())
    return next(layer for layer in layers if layer.name == "transformer")


@pytest.mark.parametrize(
    "build",
    [owned, shared, lambda name: owned(name, MODEL_2, bfloat16=True)],
    ids=["owned", "shared", "model-2-bfloat16"],
)
def test_it_learns_and_reloads_without_the_encoders_folder(build, tmp_path):
    nlp = fit(build(save_tiny_encoder(tmp_path / "encoder")))
    nlp.to_disk(tmp_path / "saved")
    (tmp_path / "encoder").rename(tmp_path / "gone")
    reloaded = spacy.load(tmp_path / "saved")
    assert [found(doc) for doc in run_stories(reloaded)] == EXPECTED
    assert confidences(run_stories(reloaded)) == pytest.approx(confidences(run_stories(nlp)))
    odd = [Doc(reloaded.vocab), Doc(reloaded.vocab, [" "]), stories(reloaded)[0].predicted]
    assert [found(doc) for doc in reloaded.pipe(odd)] == [[], [], EXPECTED[0]]
    assert found(reloaded("")) == found(reloaded(" ")) == []


@pytest.mark.parametrize("build", [owned, shared])
def test_the_encoder_has_its_own_learning_rate_and_zero_freezes_it(build, tiny):
    moved = []
    for scale in (0.0, 0.1, 0.2):
        nlp = fit(build(tiny, learn_rate_scale=scale), steps=0)
        weight = layer_of(nlp).transformer.encoder.layer[0].output.dense.weight
        before = weight.detach().clone()
        nlp.update(stories(nlp), sgd=False)
        for _, pipe in nlp.pipeline:
            pipe.finish_update(Adam(0.1, L2=0.0))
        moved.append((weight - before).abs().max().item())
    assert moved[0] == 0
    assert moved[2] == pytest.approx(2 * moved[1], rel=0.01) != 0


@pytest.mark.parametrize("build", [owned, shared])
@pytest.mark.parametrize("frozen", [0, 1, 2])
def test_only_the_layers_above_the_frozen_ones_learn_or_drop_out(build, frozen, tmp_path):
    nlp = fit(build(save_tiny_encoder(tmp_path, layers=3), frozen_layers=frozen), steps=0)
    encoder = layer_of(nlp).transformer
    parts = [encoder.embeddings, *encoder.encoder.layer]
    before = [parameters_to_vector(part.parameters()).detach() for part in parts]
    nlp.update(stories(nlp), sgd=False)
    for _, pipe in nlp.pipeline:
        pipe.finish_update(Adam(0.1))
    after = [parameters_to_vector(part.parameters()) for part in parts]
    free = [not frozen] + [layer >= frozen for layer in range(3)]
    assert [not old.equal(new) for old, new in zip(before, after, strict=True)] == free
    assert [part.training for part in parts] == free


@pytest.mark.parametrize(("frozen", "message"), [(-1, "frozen_layers"), (1, "at most 0")])
def test_frozen_layers_must_leave_one_to_learn(frozen, message, tiny):
    with pytest.raises(InputError, match=message):
        fit(owned(tiny, frozen_layers=frozen), steps=1)


def test_version_1_trains_as_version_2_does(tiny):
    def trained(version):
        name = {"@architectures": f"spacy-gtn-ed.TransformerModel.{version}"}
        nlp = fit(owned(tiny, **name), steps=3)
        return nlp.get_pipe(NAME).model.predict([stories(nlp)[0].predicted]).tolist()

    assert trained("v1") == trained("v2")


def test_bfloat16_is_used_only_where_the_cpu_has_it(tiny, monkeypatch):
    def scores(has_it, **settings):
        monkeypatch.setattr("spacy_gtn_ed._layers.transformer_shim.has_bfloat16", lambda _: has_it)
        nlp = fit(owned(tiny, **settings), steps=0)
        return nlp.get_pipe(NAME).model.predict([stories(nlp)[0].predicted]).ravel().tolist()

    assert scores(False, bfloat16=True) == scores(True) != scores(True, bfloat16=True)
    assert scores(True, bfloat16=True) == pytest.approx(scores(True), abs=0.05)


@pytest.mark.parametrize("native", [False, True])
def test_bfloat16_that_avx512_only_emulates_does_not_count(native, monkeypatch):
    monkeypatch.setattr(torch.cpu, "_is_avx512_supported", lambda: True)
    monkeypatch.setattr(torch.cpu, "_is_avx512_bf16_supported", lambda: native)
    monkeypatch.setattr(torch.backends.mkldnn, "is_available", lambda: True)
    monkeypatch.setattr(torch.ops.mkldnn, "_is_mkldnn_bf16_supported", lambda: True, raising=False)
    assert has_bfloat16(torch.device("cpu")) == native


def test_windows_hold_whole_sentences_and_cut_off_no_piece(tiny):
    nlp = fit(owned(tiny), steps=0)
    words = ["x"] * 15 + ["xxx"] * 100
    heads = [0] * 5 + [5] * 10 + [15] * 100
    doc = Doc(nlp.vocab, words, heads=heads, deps=["dep"] * len(words))
    output = layer_of(nlp).predict([doc])
    assert output.align.lengths.tolist() == [1] * 15 + [3] * 100
    assert output.spans[0][0].end >= 15
    assert max(output.wordpieces.lengths) <= POSITIONS


def test_missing_transformer_output_is_an_error(tiny):
    nlp = fit(shared(tiny), steps=1)
    with nlp.select_pipes(disable="transformer"), pytest.raises(InputError, match="has not run"):
        run_stories(nlp)


def test_buckets_equal_one_padded_batch(tiny):
    model = BertModel.from_pretrained(tiny).eval()
    mask = torch.arange(20) < torch.tensor([3, 20, 9, 19, 1])[:, None]
    inputs = {"input_ids": torch.randint(5, 15, mask.shape) * mask, "attention_mask": mask.float()}
    torch.testing.assert_close(run_in_buckets(model, inputs)[mask], model(**inputs)[0][mask])


@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float16], ids=str)
def test_an_encoder_saved_in_half_precision_learns_and_reloads_in_float32(dtype, tmp_path):
    half, full = (save_tiny_encoder(tmp_path / name) for name in ("half", "full"))
    encoder = BertModel.from_pretrained(full).to(dtype)
    encoder.save_pretrained(half)
    encoder.float().save_pretrained(tmp_path / "rounded")
    (tmp_path / "rounded" / "model.safetensors").replace(full / "model.safetensors")
    fit(owned(half), steps=3).to_disk(tmp_path / "saved")
    ours, expected = (
        parameters_to_vector(layer_of(nlp).transformer.parameters())
        for nlp in (spacy.load(tmp_path / "saved"), fit(owned(full), steps=3))
    )
    torch.testing.assert_close(ours, expected)
