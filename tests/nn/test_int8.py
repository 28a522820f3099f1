import pytest
import torch
from transformers import AutoConfig, AutoModel

from spacy_gtn_ed._internals import has_int8_product
from spacy_gtn_ed._nn import int8
from spacy_gtn_ed._nn.adapters import Adapters

pytestmark = pytest.mark.skipif(not has_int8_product(), reason="torch has no int8 kernels here")

SIZES = {"hidden_size": 64, "num_attention_heads": 2, "intermediate_size": 96, "vocab_size": 50}


def make(kind="roberta"):
    """An encoder with one unit that runs large, as pretrained ones have, and a padded batch."""
    torch.manual_seed(0)
    config = AutoConfig.for_model(kind, num_hidden_layers=2, initializer_range=0.1, **SIZES)
    encoder = AutoModel.from_config(config).eval()
    encoder.embeddings.LayerNorm.bias.data[0] = 20
    for module in encoder.encoder.modules():
        if isinstance(module, torch.nn.Linear):
            module.bias.data.normal_(std=0.3)
            module.weight.data[:, 0] /= 20
    mask = torch.arange(12) < torch.tensor([[5], [12], [9]])
    ids = torch.randint(3, 50, mask.shape).where(mask, config.pad_token_id)
    return encoder, {"input_ids": ids, "attention_mask": mask.long()}, mask


def error(found, wanted):
    return (found - wanted).norm() / wanted.norm()


@pytest.mark.parametrize("kind", int8.ENCODER_TYPES)
@torch.no_grad()
def test_the_states_are_close_to_those_in_floats(kind):
    encoder, inputs, mask = make(kind)
    found = int8.Int8Encoder(encoder, torch.arange(3, 30))(inputs)
    assert 0 < error(found[mask][:, 1:], encoder(**inputs)[0][mask][:, 1:]) < 0.02


@torch.no_grad()
def test_a_sentence_has_the_very_same_states_in_any_batch(monkeypatch):
    encoder, inputs, _ = make()
    run = int8.Int8Encoder(encoder, torch.arange(3, 30))
    together = run(inputs)
    assert run({name: rows[:1, :5] for name, rows in inputs.items()})[0].equal(together[0, :5])
    monkeypatch.setattr(int8, "_MOST_PIECES", 20)
    assert run(inputs).equal(together)


def test_adapters_get_the_gradient_that_they_would_in_floats():
    encoder, inputs, mask = make()
    weights = list(Adapters(encoder, 2, 0).weights().values())
    for weight in weights:
        weight.data.normal_(std=0.05)
    wanted = torch.randn(int(mask.sum()), 64)
    runs = int8.Int8Encoder(encoder, torch.arange(3, 30))(inputs), encoder(**inputs)[0]
    gradients = (torch.autograd.grad(states[mask], weights, wanted) for states in runs)
    assert error(*map(torch.nn.utils.parameters_to_vector, gradients)) < 0.05
