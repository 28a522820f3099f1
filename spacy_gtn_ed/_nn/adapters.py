"""Low-rank adapters on a Hugging Face encoder, through peft."""

from copy import deepcopy
from typing import Any

import torch
from torch import Tensor, nn

from .freezing import stack_of

_NAME = "default"


class Adapters:
    """Puts adapters on the encoder's linear layers above `frozen_layers`, and freezes all else."""

    def __init__(self, encoder: nn.Module, rank: int, frozen_layers: int) -> None:
        import peft  # It takes seconds.

        layers = stack_of(encoder)[frozen_layers:] or [encoder]
        inside = {module for layer in layers for module in layer.modules()}
        names = [n for n, m in encoder.named_modules() if m in inside and isinstance(m, nn.Linear)]
        config = peft.LoraConfig(r=rank, lora_alpha=2 * rank, target_modules=names)
        self._tuner = peft.LoraModel(encoder, {_NAME: config}, _NAME)  # type: ignore[arg-type]

    def weights(self) -> dict[str, Tensor]:
        named = self._tuner.model.named_parameters()
        return {name: weight for name, weight in named if self._tuner.prefix in name}

    @torch.no_grad()
    def load(self, weights: dict[str, Tensor]) -> None:
        for name, weight in self.weights().items():
            weight.copy_(weights[name])

    def merged(self, *, in_place: bool = False) -> nn.Module:
        """The encoder in its first shape, with the adapters added into its weights."""
        return (self._tuner if in_place else deepcopy(self._tuner)).merge_and_unload()


def with_adapter(layer: Any, inputs: Tensor, outputs: Tensor) -> Tensor:
    """Add the part of a linear layer's adapter, if it has one, to the layer's own outputs."""
    if isinstance(layer, nn.Linear):
        return outputs
    narrow = layer.lora_A[_NAME](inputs) * layer.scaling[_NAME]
    return outputs.addmm_(narrow, layer.lora_B[_NAME].weight.T)
