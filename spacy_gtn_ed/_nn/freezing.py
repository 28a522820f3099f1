"""Hold the lower part of a Hugging Face encoder still, so that backpropagation stops above it."""

from itertools import takewhile
from typing import Any

from torch import nn


def stack_of(encoder: Any) -> list[nn.Module]:
    """The encoder's layers, lowest first. Empty if they are not one list, as in ALBERT and XLM."""
    depth = getattr(encoder.config, "num_hidden_layers", None)
    lists = (module for module in encoder.modules() if isinstance(module, nn.ModuleList))
    stacks = [list(layers) for layers in lists if len(layers) == depth]
    return stacks[0] if len(stacks) == 1 else []


def freeze_lowest(encoder: nn.Module, layers: int) -> None:
    """Turn off gradients and dropout in the lowest layers and in the embeddings under them."""
    lowest_free = stack_of(encoder)[layers]
    holders = {module for module in encoder.modules() if lowest_free in module.modules()}
    for module in takewhile(lambda module: module is not lowest_free, encoder.modules()):
        if module not in holders:
            module.eval().requires_grad_(False)
