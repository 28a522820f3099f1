import pytest
import torch
from transformers import AutoConfig, AutoModel

from spacy_gtn_ed._nn.freezing import freeze_lowest, stack_of


def encoder(kind):
    torch.manual_seed(0)
    sizes = {"hidden_size": 16, "num_attention_heads": 2, "intermediate_size": 16}
    config = AutoConfig.for_model(kind, vocab_size=20, num_hidden_layers=3, **sizes)
    return AutoModel.from_config(config).train()


@pytest.mark.parametrize("kind", ["roberta", "distilbert", "electra", "deberta-v2"])
def test_backpropagation_stops_above_the_frozen_layers(kind):
    model = encoder(kind)
    freeze_lowest(model, 2)
    states = model(torch.tensor([[5, 6, 7]]), output_hidden_states=True).hidden_states
    assert [state.requires_grad for state in states] == [False, False, False, True]
    assert [layer.training for layer in stack_of(model)] == [False, False, True]


@pytest.mark.parametrize("kind", ["albert", "xlm"])
def test_an_encoder_without_one_list_of_layers_has_no_stack(kind):
    assert stack_of(encoder(kind)) == []
