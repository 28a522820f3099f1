"""Thinc's PyTorch wrapper, for modules whose sizes come from the training data."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, Self, cast

import numpy
import safetensors.torch
import torch
from thinc.api import ArgsKwargs, Model, Optimizer, PyTorchShim, get_torch_default_device, xp2torch

from .._errors import InputError
from .._internals import ShimParts
from .optimizer import step
from .threads import keep_forks_from_hanging, one_thread

Tables = dict[str, numpy.ndarray]

ROW_SCALES = ":scales"  # Beside a matrix that is stored as int8, as the bundled embeddings are.
_TABLE = "table:"


class AveragingShim(ShimParts, PyTorchShim):
    """Takes quicker optimizer steps, and makes `use_averages` work for torch weights."""

    table_rate = 1.0  # The share of the learning rate for tables of embeddings.

    def finish_update(self, optimizer: Optimizer, scale: float = 1.0) -> None:
        for name, weight in self.module.named_parameters():
            share = self.table_rate if name.startswith("tables.") else 1.0
            step(optimizer, (self.id, name), weight, scale * share)

    @contextmanager
    def use_params(self, params: dict[Any, Any]) -> Iterator[None]:
        # Thinc's own version looks for the optimizer's averages under keys that it never uses.
        swapped = [
            (weight.data, weight.data.clone(), params[self.id, name])
            for name, weight in self.module.named_parameters()
            if (self.id, name) in params
        ]
        try:  # In place, since cuDNN keeps an LSTM's weights in one buffer.
            for weight, _, average in swapped:
                weight.copy_(xp2torch(average, device=weight.device))
            yield
        finally:
            for weight, original, _ in swapped:
                weight.copy_(original)


class LazyShim(AveragingShim):
    """Builds its module from `tables`: the vocabularies and sizes found at initialization.

    Tables stay on the CPU, where Docs are. They are saved with the weights, as safetensors.
    """

    def __init__(self, make_module: Callable[[Tables], torch.nn.Module], settings: Any) -> None:
        super().__init__(torch.nn.Module())
        keep_forks_from_hanging()
        self.settings = settings  # Equal settings build the same module.
        self._make_module = make_module
        self._device = get_torch_default_device()  # Now: another thread has another default.
        self.tables: Tables = {}

    def __call__(self, inputs: ArgsKwargs, is_train: bool) -> tuple[Any, Callable]:
        """Return the module's output, and a function that backpropagates a gradient for it."""
        if self.module.training != is_train:
            self.module.train(is_train)
        with torch.set_grad_enabled(is_train), one_thread():
            output = self.module(*inputs.args, **inputs.kwargs)

        @one_thread()
        def backprop(gradient: Any) -> None:
            output.backward(xp2torch(gradient, device=output.device))

        return output, backprop

    @one_thread()
    def finish_update(self, optimizer: Optimizer, scale: float = 1.0) -> None:
        super().finish_update(optimizer, scale)

    @property
    def device(self) -> torch.device:
        """Thinc's answer, for a module with no weights yet, is the calling thread's default."""
        return next((weight.device for weight in self.module.parameters()), self._device)

    def build(self, tables: Tables) -> None:
        self.tables, self.table_rate = tables, 1.0
        self.module = self._make_module(tables).to(self._device)

    def to_device(self, device_type: str, device_id: int) -> None:
        self._device = torch.device("cpu" if device_type == "cpu" else f"cuda:{device_id}")
        self.module.to(self._device)

    def clear(self) -> None:
        self.tables, self.module = {}, torch.nn.Module()

    def upload(self, array: Any) -> torch.Tensor:
        """On CUDA, this does not wait for the work that is already queued."""
        tensor = torch.from_dlpack(array)
        return tensor.to(self.device, non_blocking=self.device.type == "cuda")

    def to_tensors(self, *arrays: numpy.ndarray) -> list[torch.Tensor]:
        """Move integer arrays to the module's device, in one transfer."""
        flat = self.upload(numpy.concatenate(arrays, axis=None, dtype="int64"))
        parts = flat.split([array.size for array in arrays])
        return [part.view(array.shape) for part, array in zip(parts, arrays, strict=True)]

    def to_bytes(self) -> bytes:
        # Cloned, because cuDNN keeps an LSTM's weights in one buffer, which safetensors refuses.
        tensors = {name: value.cpu().clone() for name, value in self.module.state_dict().items()}
        tensors |= {_TABLE + name: torch.from_numpy(table) for name, table in self.tables.items()}
        return safetensors.torch.save(tensors)

    def from_bytes(self, bytes_data: bytes) -> Self:
        try:
            tensors = safetensors.torch.load(bytes_data)
        except safetensors.SafetensorError as error:
            raise InputError(f"The detector's saved weights are damaged: {error}") from error
        if not tensors:  # Saved before initialization.
            self.clear()
            return self
        for name in [name for name in tensors if name.endswith(ROW_SCALES)]:
            stem = name.removesuffix(ROW_SCALES)
            tensors[stem] = tensors[stem] * tensors.pop(name)
        names = [name for name in tensors if name.startswith(_TABLE)]
        try:
            self.build({name.removeprefix(_TABLE): tensors.pop(name).numpy() for name in names})
            self.module.load_state_dict(tensors)
        except (KeyError, RuntimeError) as error:
            raise InputError(
                "The detector's saved weights do not fit the model in the config. Load it with "
                f"the model settings that it was trained with. {error}"
            ) from error
        return self


def shim_of(model: Model) -> LazyShim:
    return cast(LazyShim, model.shims[0])
