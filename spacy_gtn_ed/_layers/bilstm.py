"""The default encoder: embeddings and a BiLSTM over each sentence."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy
from spacy.tokens import Doc
from spacy.util import registry
from thinc.api import ArgsKwargs, Model, torch2xp
from thinc.types import Floats2d

from .._errors import InputError, require_at_least
from .._nn.encoder import UNKNOWN, BiLSTMEncoder, Tokens
from .._nn.lanes import assign_lanes
from . import vectors as pretrained
from .features import (
    BATCH_TOKENS,
    Feature,
    find,
    read_features,
    runs,
    sentence_lengths,
    split_by_doc,
)
from .shim import LazyShim, Tables, shim_of

# Rare keys train the row for unknown ones. A small corpus cannot spare them: many of its
# triggers occur only once.
_SMALL_CORPUS = 50_000


@registry.architectures("spacy-gtn-ed.BiLSTM.v1")
@registry.architectures("spacy-gtn-ed.BiLSTM.v2")
def build_bilstm(
    features: list[Feature],
    word_width: int,
    feature_width: int | None,
    width: int,
    word_dropout: float,
    vectors: str | None = None,
    table_rows: int | None = None,
    table_width: int | None = None,
    min_count: int = 2,
) -> Model[list[Doc], list[Floats2d]]:
    """docs/models.md describes the settings."""
    require_at_least(1, word_width=word_width, feature_width=feature_width, width=width)
    require_at_least(1, table_rows=table_rows, table_width=table_width, min_count=min_count)
    if feature_width is None and word_width != 2 * width:
        raise InputError("With feature_width = null, word_width must be twice width.")
    if not isinstance(word_dropout, int | float) or not 0 <= word_dropout < 1:
        raise InputError(f"word_dropout must be at least 0 and below 1, not {word_dropout!r}.")
    if (table_rows or table_width) and vectors in (None, pretrained.PIPELINE):
        raise InputError("table_rows and table_width need `vectors` to name a pipeline to copy.")
    names = ["word", *dict.fromkeys(features)]
    sizes = {"word_width": word_width, "feature_width": feature_width, "width": width}
    module = partial(BiLSTMEncoder, word_dropout=word_dropout, **sizes)  # type: ignore[arg-type]
    return Model(
        "bilstm",
        partial(_forward, names),
        init=_init,
        dims={"nO": 2 * width},
        attrs={
            "dropout_rate": 0.0,
            "fit": partial(_fit, names, min_count, vectors, table_rows, table_width),
            "grow": partial(_grow, names, min_count),
        },
        shims=[LazyShim(partial(_make_module, names, module), (names, sizes, vectors))],
    )


def _read(names: list[str], tables: Tables) -> list[str]:
    """Weights may do without some of the features, as the bundled ones do."""
    return [name for name in names if name in tables]


def _make_module(names: list[str], make: Callable, tables: Tables) -> BiLSTMEncoder:
    return make(
        {name: len(tables[name]) + 1 for name in _read(names, tables)},
        int(tables["vector_width"][0]),
    )


def _fit(
    names: list[str],
    min_count: int,
    source: str | None,
    rows: int | None,
    width: int | None,
    model: Model,
    docs: list[Doc],
) -> None:
    """Collect the vocabularies from all the training Docs, and start new weights."""
    tables = _vocabularies(names, min_count, docs)
    vector_width = 0
    if source == pretrained.PIPELINE:
        vector_width = pretrained.pipeline_vectors(docs[0]).shape[1]
    elif source:
        tables |= pretrained.copy_table(source, rows=rows, width=width)
        vector_width = tables["vectors"].shape[1]
    shim_of(model).build(tables | {"vector_width": numpy.array([vector_width])})


def _vocabularies(names: list[str], min_count: int, docs: list[Doc]) -> Tables:
    tables = {}
    for name, keys in read_features(docs, names).items():
        distinct, counts = numpy.unique(keys, return_counts=True)
        tables[name] = distinct if len(keys) < _SMALL_CORPUS else distinct[counts >= min_count]
    return tables


def _grow(
    names: list[str], min_count: int, model: Model, docs: list[Doc], *, every_feature: bool = False
) -> None:
    """Add the Docs' keys to trained tables. Each starts as the unknown key that it was.

    With `every_feature`, one that the weights did without gets a table of zeros.
    """
    shim = shim_of(model)
    tables, state = dict(shim.tables), shim.module.state_dict()
    zeros = state["tables.word.weight"][:1] * 0
    wanted = names if every_feature else _read(names, tables)
    for name, keys in _vocabularies(wanted, min_count, docs).items():
        known, weight = shim.tables.get(name, keys[:0]), f"tables.{name}.weight"
        tables[name] = numpy.union1d(known, keys)
        state[weight] = state.get(weight, zeros)[[UNKNOWN, *_rows(known, tables[name]).tolist()]]
    shim.build(tables)
    shim.module.load_state_dict(state)


def _rows(known: numpy.ndarray, keys: numpy.ndarray) -> numpy.ndarray:
    return find(known, keys, missing=UNKNOWN - 1) + 1


def _init(model: Model, X: list[Doc] | None = None, Y: object = None) -> None:
    if X and not shim_of(model).tables:
        model.attrs["fit"](model, X)


def _forward(
    names: list[str], model: Model, docs: list[Doc], is_train: bool
) -> tuple[list[Floats2d], Callable]:
    shim = shim_of(model)
    features, lengths = read_features(docs, _read(names, shim.tables)), sentence_lengths(docs)
    rows = numpy.stack([_rows(shim.tables[name], keys) for name, keys in features.items()])
    vectors, word = numpy.empty((0, 0), dtype="float32"), numpy.empty(0, dtype="int64")
    if shim.tables["vector_width"][0]:
        vectors, word = pretrained.read_vectors(docs, shim.tables)

    def run(sentences: slice, part: slice) -> tuple[Any, Callable]:
        cells, grid_shape = assign_lanes(lengths[sentences])
        used, index = numpy.unique(word[part], return_inverse=True) if is_long else (..., word)
        tensors = shim.to_tensors(rows[:, part], index, cells)
        tokens = Tokens(*tensors, shim.upload(vectors[used]), grid_shape)  # type: ignore[call-arg,arg-type]
        output, backprop = shim(ArgsKwargs((tokens, model.attrs["dropout_rate"]), {}), is_train)
        return torch2xp(output), backprop

    if is_long := not is_train and lengths.sum() > BATCH_TOKENS:  # Bound the LSTM's memory.
        states = model.ops.alloc2f(rows.shape[1], model.get_dim("nO"), zeros=False)
        for sentences, part in runs(lengths, BATCH_TOKENS):
            states[part], torch_backprop = run(sentences, part)
    else:
        states, torch_backprop = run(slice(None), slice(None))

    def backprop(d_states: list[Floats2d]) -> list[Doc]:
        torch_backprop(model.ops.xp.concatenate(d_states))
        return []

    return split_by_doc(states, docs), backprop
