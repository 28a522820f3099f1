"""Faster matrix products for spaCy's own networks on a CPU."""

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


def multiply_with_torch(model: Model) -> None:
    """A GPU's or Apple's ops stay."""
    ops = _TorchProducts()
    for layer in model.walk():
        if type(layer.ops) is NumpyOps:
            layer.ops = ops
