"""Every use of another library's private names. tests/test_internals.py fails if one changes."""

import platform
import struct
from collections.abc import Callable
from copy import copy
from functools import partial
from typing import Any


def parse_overrides(arguments: list[str]) -> dict[str, Any]:
    """`gtn-ed train` must read `--section.key VALUE` exactly as `spacy train` does."""
    from spacy.cli._util import parse_config_overrides

    return parse_config_overrides(arguments)


def offer_extension(name: str, getter: Callable[[Any], Any]) -> None:
    """Answer `doc._.NAME`, unless the program has an extension of that name.

    After `Doc.set_extension`, a program that sets its own would fail, and spaCy imports this
    package in every program that makes a pipeline.
    """
    from spacy.tokens import Doc
    from spacy.tokens.underscore import Underscore

    def get(self: Underscore) -> Any:
        ours = isinstance(self._obj, Doc) and not self.has(name)
        return getter(self._obj) if ours else self.get(name)

    setattr(Underscore, name, property(get))


def packed_spans(group: Any) -> list[tuple[int, ...]]:
    """Each span's id, kb_id, label, tokens and characters, as they were when it was added.

    A SpanGroup gives out only the token numbers, which merging or splitting leaves stale.
    """
    import srsly
    from spacy.tokens import SpanGroup

    packed = srsly.msgpack_loads(SpanGroup.to_bytes(group))["spans"]
    return [struct.unpack(">QQQllll", span) for span in packed]


def placed_extensions(doc: Any) -> list[Any]:
    """The keys of the user data that hold a token's or a span's extension, by its characters."""
    keys = (key for key in doc.user_data if isinstance(key, tuple) and key[:1] == ("._.",))
    return [key for key in keys if key[2] is not None]


def is_transformer_output(key: Any) -> bool:
    """Whether a key of the user data holds `doc._.trf_data`, which takes kilobytes a token."""
    return isinstance(key, tuple) and "trf_data" in key


def carry_over(old: Any, new: Any, move: Callable[[int, int], tuple[int, int]]) -> None:
    """Give a Doc's stand-in its categories and user data, and its context in `nlp.pipe`."""
    new.cats, new._context, new.user_data = old.cats, old._context, dict(old.user_data)
    values = {key: new.user_data.pop(key) for key in placed_extensions(old)}
    for (mark, name, start, end, *rest), value in values.items():
        first, after = move(start, end or start + 1)
        new.user_data[mark, name, first, end and after, *rest] = value


def retokenize(doc: Any, words: list[str], spaces: list[bool]) -> None:
    """Start a Doc afresh with other tokens. A Token from before still points into the old ones."""
    old = doc.mem
    doc.__init__(doc.vocab, words, spaces)
    doc.mem.refs.append(old)


def twin_of(model: Any) -> Any:
    """Other layers with the same weights. Thinc's own `copy` duplicates those."""
    twins = {layer: copy(layer) for layer in model.walk()}
    for twin in twins.values():
        twin._layers = [twins[layer] for layer in twin.layers]
        twin._refs = {name: twins.get(layer, layer) for name, layer in twin._refs.items()}
    return twins[model]


def wrap_forward(layer: Any, wrapper: Callable) -> None:
    """Change how a layer runs, and leave it to be saved as it was."""
    layer._func = partial(wrapper, layer._func)


class ShimParts:
    """For subclasses of Thinc's PyTorchShim, which has no public name for what it wraps."""

    _model: Any

    @property
    def module(self) -> Any:
        return self._model

    @module.setter
    def module(self, module: Any) -> None:
        self._model = module


def hugging_face_parts(shim: Any) -> Any:
    """The tokenizer and encoder of spacy-transformers' shim, which ours takes over."""
    return shim._hfmodel


def set_hugging_face_parts(shim: Any, parts: Any) -> None:
    shim._hfmodel, shim._model = parts, parts.transformer


def onednn_takes_bfloat16() -> bool:
    """Torch has no public test of whether its CPU kernels take bfloat16."""
    import torch

    return torch.backends.mkldnn.is_available() and torch.ops.mkldnn._is_mkldnn_bf16_supported()


def avx512_lacks_bfloat16() -> bool:
    """The public `torch.cpu.get_capabilities` is newer than the oldest torch that we take."""
    import torch

    return torch.cpu._is_avx512_supported() and not torch.cpu._is_avx512_bf16_supported()


def has_int8_product() -> bool:
    """Torch builds oneDNN's integer kernels for x86 processors."""
    import torch

    return torch.backends.mkldnn.is_available() and platform.machine() in ("x86_64", "AMD64")


def int8_product(weight: Any, scales: Any) -> Callable[[Any], Any]:
    """Return a function from bytes, in which 128 is zero, to `bytes @ weight.T * scales`.

    These are the oneDNN operators that torchao's quantized models compile to. Torch's public way
    to them takes one scale for a whole batch, or needs a C++ compiler at run time.
    """
    import torch

    operators, zeros = torch.ops.onednn, torch.zeros(len(weight), dtype=torch.int64)
    packed = operators.qlinear_prepack(weight, None)
    unscaled_floats: tuple = 1.0, 0, torch.float32, "none", [], ""
    return lambda rows: operators.qlinear_pointwise(
        rows, 1.0, 128, packed, scales, zeros, None, *unscaled_floats
    )
