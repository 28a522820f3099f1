"""Run spaCy's own networks in less time and memory."""

from typing import Any

import torch
from thinc.api import Model, NumpyOps

from .threads import one_thread


class _TorchProducts(NumpyOps):
    """Thinc's BLIS takes about twice as long. NumPy's would start a thread for every core."""

    def gemm(  # type: ignore[override]
        self, x: Any, y: Any, out: Any = None, trans1: bool = False, trans2: bool = False
    ) -> Any:
        # Weights are loaded read-only, which torch warns of, and are small beside a batch.
        a, b = (torch.from_numpy(self.xp.require(m, requirements="CW")) for m in (x, y))
        into = None if out is None else torch.from_numpy(out)
        with one_thread():
            return torch.mm(a.T if trans1 else a, b.T if trans2 else b, out=into).numpy()


def for_prediction_only(model: Model) -> None:
    """After this, the model cannot be trained or saved. A GPU's or Apple's ops stay."""
    ops = _TorchProducts()
    for layer in list(model.walk()):
        if type(layer.ops) is NumpyOps:
            layer.ops = ops
        if layer.name.startswith("residual"):
            model.replace_node(layer, Model("forget", _forget, layers=[layer], ops=layer.ops))


def _forget(model: Model, inputs: Any, is_train: bool) -> tuple[Any, None]:
    """Even in prediction, a layer's backward function holds its activations until the last ends."""
    return model.layers[0].predict(inputs), None
