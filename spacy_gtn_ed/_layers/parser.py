"""The parser's network as a Thinc model, from Docs to the arrays that annotate them."""

from collections.abc import Callable
from typing import Any

import numpy
import torch
from spacy.tokens import Doc
from thinc.api import Model

from .._nn.lanes import assign_lanes
from .._nn.parser import FIRST, LONGEST, OUTSIDE, ParserNetwork, best_trees
from .features import BATCH_TOKENS, find, positions, read_attrs, runs
from .shim import LazyShim, Tables, shim_of
from .threads import one_thread

FEATURES = ["LOWER", "PREFIX", "SUFFIX", "SHAPE", "SPACY"]
LABELLED = ["TAG", "DEP", "ENT_TYPE"]  # The tables hold their labels, as lines of UTF-8.
NO_LABEL = -1

_IOB_INSIDE, _IOB_OUTSIDE, _IOB_FIRST = 1, 2, 3


def build_parser() -> Model:
    """It gives (tokens, 5): a row of each of the `LABELLED`, the head's offset, and the IOB."""
    return Model("gtn_parser", _forward, shims=[LazyShim(make_network, None)])


def labels_of(tables: Tables) -> list[list[str]]:
    return [tables[name].tobytes().decode().split("\n") for name in LABELLED]


def make_network(tables: Tables) -> ParserNetwork:
    return ParserNetwork([len(tables[name]) + 1 for name in FEATURES], *map(len, labels_of(tables)))


def read_rows(docs: list[Doc], tables: Tables) -> numpy.ndarray:
    """Return (tokens, features): the row in each table, which is 0 for an unknown key."""
    keys = read_attrs(docs, ["ORTH", *FEATURES])
    _, first, word = numpy.unique(keys[:, 0] ^ keys[:, -1], return_index=True, return_inverse=True)
    columns = zip(FEATURES, keys[first, 1:].T, strict=True)
    rows = [find(tables[name], some, missing=-1) + 1 for name, some in columns]
    return numpy.stack(rows, axis=1)[word]


def _forward(model: Model, docs: list[Doc], is_train: bool) -> tuple[numpy.ndarray, Callable]:
    """The network reads no whitespace, unless a Doc starts with it."""
    shim = shim_of(model)
    network: Any = shim.module.eval() if shim.module.training else shim.module
    doc = numpy.arange(len(docs)).repeat([len(doc) for doc in docs])
    given, is_space = read_attrs(docs, ["SENT_START", "IS_SPACE"]).T
    given = numpy.where(numpy.diff(doc, prepend=-1), 1, given)
    read = numpy.flatnonzero((is_space == 0) | (given > 0))
    with torch.no_grad(), one_thread():
        rows, owner = shim.to_tensors(read_rows(docs, shim.tables)[read], doc[read])
        embedded = network.embed(rows)
        is_start = (network.start_scores(embedded, owner) > 0).cpu().numpy()
        is_start = numpy.where(given[read], given[read] > 0, is_start)
        lengths = _lengths(positions(_lengths(is_start)) % LONGEST == 0)
        parts = runs(lengths, BATCH_TOKENS)
        found = [_parse(shim, embedded[tokens], lengths[some]) for some, tokens in parts]
    return _with_whitespace(numpy.concatenate(found), read, len(doc)), lambda _: []


def _with_whitespace(found: numpy.ndarray, read: numpy.ndarray, n_tokens: int) -> numpy.ndarray:
    """It hangs from the token before, and is in a name that goes on after it."""
    if len(read) == n_tokens:
        return found
    found[:, 3] = read[numpy.arange(len(read)) + found[:, 3]] - read
    whole = numpy.tile([NO_LABEL, NO_LABEL, NO_LABEL, -1, _IOB_OUTSIDE], (n_tokens, 1))
    following = found[read.searchsorted(numpy.arange(n_tokens)).clip(max=len(read) - 1)]
    in_name = (following[:, 4] == _IOB_INSIDE) & (numpy.arange(n_tokens) < read[-1])
    whole[in_name, 2::2] = following[in_name, 2::2]
    whole[read] = found
    return whole


def _lengths(is_start: numpy.ndarray) -> numpy.ndarray:
    return numpy.diff(numpy.flatnonzero(is_start), append=len(is_start))


def _parse(shim: LazyShim, embedded: torch.Tensor, lengths: numpy.ndarray) -> numpy.ndarray:
    network: Any = shim.module
    cells, grid_shape = assign_lanes(lengths)
    on_device = shim.to_tensors(cells, lengths)
    read, head = network(embedded, on_device[0], grid_shape), torch.empty_like(on_device[0])
    for tokens, is_real, scores in network.arc_scores(read, on_device[1]):
        head[tokens[is_real]] = tokens.gather(1, best_trees(scores, is_real))[is_real]
    tag, part, kind, label, offset = (
        array.cpu().numpy()
        for array in (read.tag, read.part, read.kind, network.label_scores(read, head), head)
    )
    offset = offset - numpy.arange(len(offset))
    label[:, 0] = numpy.where(offset, -numpy.inf, numpy.inf)  # The first label is the root's.
    # A name is of one kind, which all its words choose together.
    part = part.argmax(1)
    in_name = part != OUTSIDE
    is_first = (part == FIRST) | (positions(lengths) == 0) | ~in_name | ~numpy.roll(in_name, 1)
    kind = numpy.add.reduceat(kind, numpy.flatnonzero(is_first)).argmax(1)[is_first.cumsum() - 1]
    iob = numpy.where(in_name, numpy.where(is_first, _IOB_FIRST, _IOB_INSIDE), _IOB_OUTSIDE)
    columns = tag.argmax(1), label.argmax(1), numpy.where(in_name, kind, NO_LABEL), offset, iob
    return numpy.stack(columns, axis=1)
