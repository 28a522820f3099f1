"""Run an encoder of BERT's shape on the CPU, with its linear layers in 8-bit integers.

A sentence's states are the same in any batch, to the last bit. Less would not do, since rounding
to integers magnifies the smallest difference. So each word piece has a scale of its own, nothing
is padded, and attention reads one sentence at a time.
"""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import scaled_dot_product_attention

from .._internals import int8_product
from .adapters import with_adapter

ENCODER_TYPES = ("bert", "roberta", "xlm-roberta")

_MOST_PIECES = 768  # At a time, so that the states stay in the processor's cache.
_LARGEST_WEIGHT = 63  # Without VNNI, a processor adds each two products in 16 bits.
_TINY = 1e-20


class Int8Encoder:
    """The encoder's own weights must stay as they are. Its adapters may learn."""

    def __init__(self, encoder: Any, sample: Tensor) -> None:
        """`sample` holds the pieces of any sentence, which shows the units that run large."""
        self._encoder = encoder.eval()
        self._matrices: dict[Tensor, _Matrix] = {}
        with torch.no_grad():
            self._read([sample])

    def __call__(self, inputs: dict[str, Tensor]) -> Tensor:
        """Return the last hidden states, (rows, pieces, width), padded as the input is."""
        mask = inputs["attention_mask"].bool()
        groups: list[list[Tensor]] = [[]]
        for ids in inputs["input_ids"][mask].split(mask.sum(1).tolist()):
            if groups[-1] and sum(map(len, groups[-1])) + len(ids) > _MOST_PIECES:
                groups.append([])
            groups[-1].append(ids)
        states = torch.cat([self._read(group) for group in groups])
        return states.new_zeros(*mask.shape, states.shape[1]).index_put_((mask,), states)

    def _read(self, sentences: list[Tensor]) -> Tensor:
        states = torch.cat([self._encoder.embeddings(ids[None])[0] for ids in sentences])
        lengths = [len(ids) for ids in sentences]
        for layer in self._encoder.encoder.layer:
            states = self._add(layer.attention.output, self._attend(layer, states, lengths), states)
            wide = self._linear(layer.intermediate.dense, states, uneven=True)
            states = self._add(layer.output, layer.intermediate.intermediate_act_fn(wide), states)
        return states

    def _attend(self, layer: Any, states: Tensor, lengths: list[int]) -> Tensor:
        own = layer.attention.self
        shape = 1, len(states), own.num_attention_heads, -1
        by_sentence = (
            self._linear(part, states, uneven=True).view(shape).transpose(1, 2).split(lengths, 2)
            for part in (own.query, own.key, own.value)
        )
        read = map(scaled_dot_product_attention, *by_sentence)
        return torch.cat([heads[0].transpose(0, 1) for heads in read]).flatten(1)

    def _add(self, output: Any, inputs: Tensor, states: Tensor) -> Tensor:
        return output.LayerNorm(output.dropout(self._linear(output.dense, inputs)).add_(states))

    def _linear(self, layer: nn.Linear, inputs: Tensor, *, uneven: bool = False) -> Tensor:
        if layer.weight not in self._matrices:
            self._matrices[layer.weight] = _Matrix(
                layer.weight.detach(), inputs if uneven else None
            )
        outputs = _Linear.apply(inputs, self._matrices[layer.weight], layer.bias.detach())
        return with_adapter(layer, inputs, outputs)


class _Matrix:
    """A few units of the states are so large that they would leave the rest few levels.

    So the weights take over half of that range, as in SmoothQuant (Xiao et al., 2023).
    """

    def __init__(self, weight: Tensor, sample: Tensor | None) -> None:
        self._weight = weight
        self.evening = (
            None if sample is None else (_largest(weight.T) / _largest(sample.T)).T.sqrt()
        )
        self.forward = _quantized(weight if self.evening is None else weight / self.evening)

    @cached_property
    def backward(self) -> Callable[[Tensor], Tensor]:
        return _quantized(self._weight.T.contiguous())


class _Linear(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, inputs: Tensor, matrix: _Matrix, bias: Tensor) -> Tensor:
        context.matrix = matrix
        even = inputs if matrix.evening is None else inputs * matrix.evening
        return _times(even, matrix.forward, bias)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None, None]:
        return _times(gradient, context.matrix.backward, gradient.new_zeros(1)), None, None


def _quantized(weight: Tensor) -> Callable[[Tensor], Tensor]:
    scales = _largest(weight) / _LARGEST_WEIGHT
    return int8_product((weight / scales).round_().char(), scales.flatten())


def _times(rows: Tensor, product: Callable[[Tensor], Tensor], bias: Tensor) -> Tensor:
    scales = _largest(rows) / 127
    # The cast drops the fraction, so the half makes it round.
    outputs = product(torch.addcmul(rows.new_tensor(128.5), rows, 1 / scales).short().byte())
    return torch.addcmul(bias, outputs, scales, out=outputs)


def _largest(rows: Tensor) -> Tensor:
    return torch.maximum(rows.amax(1, keepdim=True), -rows.amin(1, keepdim=True)).clamp_(min=_TINY)
