"""spacy-transformers as the detector's encoder. Only a config that names it imports this module."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from spacy.tokens import Doc, Span
from spacy.util import registry
from spacy_transformers.layers import TransformerModel, split_trf_batch, trfs2arrays
from thinc.api import Model, chain, reduce_mean
from thinc.types import Floats2d

from .._errors import InputError, require_at_least
from .._internals import hugging_face_parts
from .features import sentence_lengths
from .memory import keep_few_kernels
from .recasing import recased
from .transformer_shim import EncoderSettings, EncoderShim

_SLACK = 16  # For special pieces, and for words that split another way in running text.


@registry.architectures("spacy-gtn-ed.TransformerModel.v1")
@registry.architectures("spacy-gtn-ed.TransformerModel.v2")
@registry.architectures("spacy-gtn-ed.TransformerModel.v3")
def build_transformer(
    name: str,
    window: int,
    learn_rate_scale: float,
    frozen_layers: int = 0,
    bfloat16: bool = False,
    tokenizer_config: dict | None = None,
    transformer_config: dict | None = None,
    adapter_rank: int = 0,
    revision: str | None = None,
    join_sentences: bool = True,
    int8: bool = False,
    recase: bool = False,
) -> Model:
    """For a `transformer` component, or a TransformerEncoder. See docs/models.md."""
    require_at_least(1, window=window)
    require_at_least(0, frozen_layers=frozen_layers, adapter_rank=adapter_rank)
    if learn_rate_scale < 0:
        raise InputError(f"learn_rate_scale must be 0 or more, not {learn_rate_scale}.")
    keep_few_kernels()
    # Whatever it was saved in: half precision cannot hold Adam's small steps.
    configs = dict(tokenizer_config or {}), (transformer_config or {}) | {"dtype": "float32"}
    model = TransformerModel(name, list, *configs)
    settings = EncoderSettings(
        name, revision, learn_rate_scale, frozen_layers, adapter_rank, bfloat16, int8
    )
    shims = model.layers[0].shims
    shims[0] = shim = EncoderShim(hugging_face_parts(shims[0]), settings, configs)
    model.attrs["get_spans"] = partial(_windows, shim, window, join_sentences, recase)
    model.init = partial(_init, model.init, shim)
    return model


def _init(init: Callable, shim: EncoderShim, model: Model, X: Any = None, Y: Any = None) -> None:
    if model.attrs["has_transformer"]:
        return
    if shim.encoder_settings.revision is None:
        init(model, X=X, Y=Y)
    else:
        model.attrs["set_transformer"](model, shim.fetch())
    if shim.encoder_settings.adapter_rank:  # A resumed run has weights for them.
        shim.prepare_to_learn()


@registry.architectures("spacy-gtn-ed.TransformerEncoder.v1")
def build_transformer_encoder(transformer: Model) -> Model[list[Doc], list[Floats2d]]:
    """A transformer that the detector owns. A token's vector is the mean of its word pieces."""
    return chain(transformer, split_trf_batch(), trfs2arrays(reduce_mean(), 1.0))


def _windows(
    shim: EncoderShim, window: int, join: bool, recase: bool, docs: list[Doc]
) -> list[list[Span]]:
    """Cover each Doc with runs of whole sentences, of at most `window` word pieces each."""
    tokenizer, config = hugging_face_parts(shim).tokenizer, shim.module.config
    # Some tokenizers state no limit. RoBERTa reserves two of its positions.
    positions = getattr(config, "max_position_embeddings", 0) - 2
    if 0 < positions < tokenizer.model_max_length:
        tokenizer.model_max_length = positions
    size = min(window, tokenizer.model_max_length - _SLACK)
    if recase:
        docs = [recased(doc, tokenizer) for doc in docs]
    words = list({token.text for doc in docs for token in doc})
    pieces = tokenizer([f" {word}" for word in words] or [""], add_special_tokens=False)
    cost = dict(zip(words, map(len, pieces["input_ids"]), strict=False))
    return [list(_cut(doc, [cost[token.text] for token in doc], size, join)) for doc in docs]


def _cut(doc: Doc, costs: list[int], size: int, join: bool) -> Iterator[Span]:
    start = end = used = 0
    for length in sentence_lengths([doc]).tolist():
        # Only a sentence that would not fit alone is cut between its tokens.
        total = sum(costs[end : end + length])
        units = [(length, total)] if total <= size else [(1, c) for c in costs[end : end + length]]
        for i, (tokens, cost) in enumerate(units):
            if end > start and (used + cost > size or not (join or i)):
                yield doc[start:end]
                start, used = end, 0
            end, used = end + tokens, used + cost
    if end > start:
        yield doc[start:end]
