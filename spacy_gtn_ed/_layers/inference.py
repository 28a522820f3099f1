"""Run spaCy's own networks in less time and memory."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy
import torch
from thinc.api import Model, NumpyOps

from .._internals import wrap_forward
from .threads import one_thread

FACTORIES = ("tok2vec", "tagger", "parser", "ner")  # The components that gain.

_ROWS = 1024  # Their products stay in the cache.


class _TorchProducts(NumpyOps):
    """Thinc's BLIS takes about twice as long. NumPy's would start a thread for every core."""

    def gemm(  # type: ignore[override]
        self, x: Any, y: Any, out: Any = None, trans1: bool = False, trans2: bool = False
    ) -> Any:
        a, b, into = _tensor(x), _tensor(y), None if out is None else torch.from_numpy(out)
        with one_thread():
            return torch.mm(a.T if trans1 else a, b.T if trans2 else b, out=into).numpy()


def speed_up(model: Model) -> None:
    """It can still be trained and saved. A GPU's or Apple's ops stay."""
    ops = _TorchProducts()
    for layer in model.walk():
        if type(layer.ops) is NumpyOps:
            layer.ops = ops
            if predict := {"maxout": _maxout, "layernorm": _layer_norm}.get(layer.name):
                wrap_forward(layer, partial(_forward, predict))


def _forward(
    predict: Callable, usual: Callable, model: Model, inputs: Any, is_train: bool
) -> tuple[Any, Any]:
    """Thinc's own makes more passes, and holds all activations for a backward function."""
    if is_train:
        return usual(model, inputs, is_train)
    weights = {name: _tensor(model.get_param(name)) for name in model.param_names}
    with one_thread():
        return predict(_tensor(inputs), weights).numpy(), None


def _maxout(inputs: torch.Tensor, weights: dict[str, torch.Tensor]) -> torch.Tensor:
    width, pieces = weights["b"].shape
    matrix, bias = weights["W"].transpose(0, 1).flatten(0, 1).T, weights["b"].T.flatten()
    scores = (torch.addmm(bias, rows, matrix) for rows in inputs.split(_ROWS))
    return torch.cat([part.view(-1, pieces, width).amax(1) for part in scores])


def _layer_norm(inputs: torch.Tensor, weights: dict[str, torch.Tensor]) -> torch.Tensor:
    return torch.layer_norm(inputs, inputs.shape[1:], weights["G"], weights["b"], eps=1e-8)


def _tensor(array: Any) -> torch.Tensor:
    """Weights are loaded read-only, which torch warns of, and are small beside a batch."""
    return torch.from_numpy(numpy.require(array, requirements=["C", "W"]))
