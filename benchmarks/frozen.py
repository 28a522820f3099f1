"""The same sums as a RoBERTa with frozen lower layers makes, in about half of the time.

The frozen layers' output stays on disk for every epoch and run, and no layer sees padding.
"""

import hashlib
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any
from unittest.mock import patch

import safetensors.torch
import torch
from spacy.training.batchers import minibatch_by_words
from torch import Tensor, nn

from spacy_gtn_ed._files import atomic_file

_MOST_PIECES = 1500


def kept(layers: int, folder: Path) -> AbstractContextManager:
    """Within this, the lowest `layers` are computed once for each window of text."""

    def run(model: Any, inputs: dict[str, Tensor]) -> Tensor:
        mask = inputs["attention_mask"].bool()
        rows = inputs["input_ids"][mask].split(mask.sum(1).tolist())
        outputs = []
        for batch in minibatch_by_words(rows, _MOST_PIECES):
            states = torch.cat([_lower(model, layers, ids, folder) for ids in batch])
            for layer in model.encoder.layer[layers:]:
                states = _unpadded(layer, states, [len(ids) for ids in batch])
            outputs.append(states.float())
        padded = outputs[0].new_zeros(*mask.shape, model.config.hidden_size)
        return padded.index_put((mask,), torch.cat(outputs))

    return patch("spacy_gtn_ed._layers.transformer.run_in_buckets", run)


@torch.no_grad()
def _lower(model: Any, layers: int, ids: Tensor, folder: Path) -> Tensor:
    key = hashlib.sha256(repr((layers, ids.tolist())).encode()).hexdigest()
    if not (path := folder / key).exists():
        states = model.embeddings(ids[None])[0]
        for layer in model.encoder.layer[:layers]:
            states = _unpadded(layer, states, [len(ids)])
        with atomic_file(path) as scratch:
            safetensors.torch.save_file({"states": states.float()}, scratch)
    return safetensors.torch.load_file(path, str(ids.device))["states"]


def _unpadded(layer: Any, states: Tensor, lengths: list[int]) -> Tensor:
    """Apply a layer to windows that lie end to end, (pieces, width)."""
    attention = layer.attention.self
    queries, keys, values = (
        linear(states).unflatten(1, (attention.num_attention_heads, -1)).split(lengths)
        for linear in (attention.query, attention.key, attention.value)
    )
    mixed = [
        nn.functional.scaled_dot_product_attention(
            *(part.transpose(0, 1) for part in window),
            dropout_p=attention.dropout.p if layer.training else 0.0,
        ).transpose(0, 1)
        for window in zip(queries, keys, values, strict=True)
    ]
    return layer.feed_forward_chunk(layer.attention.output(torch.cat(mixed).flatten(1), states))
