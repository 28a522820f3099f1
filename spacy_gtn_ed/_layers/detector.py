"""The two detector architectures: any encoder, then a graph module, then token scores."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy
from spacy.tokens import Doc
from spacy.util import registry
from thinc.api import ArgsKwargs, Model, torch2xp, xp2torch
from thinc.types import Floats2d

from .._errors import InputError, require_at_least
from .._nn.classifier import TokenClassifier
from .._nn.gated_gcn import GatedGCN
from .._nn.gtn import Graph, Softmax
from .._nn.moganed import Attention, Moganed
from .features import Parses, read_parses, split_by_doc, with_plain_marks
from .shim import LazyShim, Tables, shim_of

MAX_TRIGGER_LENGTH = 8

_SAMPLE_DOCS = 10


@dataclass(frozen=True)
class Screen:
    """A quick detector, trained apart, that spares a slow one the sentences without hope."""

    model: Model
    threshold: float


@registry.architectures("spacy-gtn-ed.GatedGCN.v1")
def build_gated_gcn(
    encoder: Model[list[Doc], list[Floats2d]],
    width: int,
    depth: int,
    gtn: bool = True,
    softmax: Softmax = "scaled",
    residual: bool = True,
    pooling: bool = True,
    max_length: int = MAX_TRIGGER_LENGTH,
    screen: Model | None = None,
    screen_threshold: float = 0.0,
) -> Model[list[Doc], Floats2d]:
    """The paper's Model I. docs/models.md describes the settings."""
    require_at_least(0, depth=depth)
    graph = partial(GatedGCN, width=width, depth=depth, gtn=gtn, softmax=softmax)
    model = _build(encoder, graph, width, residual, pooling, max_length)
    if not 0 <= screen_threshold <= 1:
        raise InputError(f"screen_threshold must be from 0 to 1, not {screen_threshold}.")
    if screen is not None:
        if not any(layer.name == "transformer" for layer in encoder.walk()):
            raise InputError("Only a detector that owns a transformer can have a screen.")
        model.layers.append(screen)
        model.attrs["screen"] = Screen(screen, screen_threshold)  # Thinc saves no such attribute.
    return model


@registry.architectures("spacy-gtn-ed.MOGANED.v1")
def build_moganed(
    encoder: Model[list[Doc], list[Floats2d]],
    width: int,
    hops: int,
    gtn: bool = True,
    softmax: Softmax = "scaled",
    attention: Attention = "neighbours",
    residual: bool = True,
    pooling: bool = True,
    max_length: int = MAX_TRIGGER_LENGTH,
) -> Model[list[Doc], Floats2d]:
    """The paper's Model II. docs/models.md describes the settings."""
    require_at_least(1, hops=hops)
    graph = partial(Moganed, width=width, hops=hops, gtn=gtn, softmax=softmax, attention=attention)
    return _build(encoder, graph, width, residual, pooling, max_length)


def _build(
    encoder: Model, graph: partial, width: int, residual: bool, pooling: bool, max_length: int
) -> Model[list[Doc], Floats2d]:
    require_at_least(1, width=width, max_length=max_length)
    classifier = partial(
        TokenClassifier, max_length=max_length, width=width, residual=residual, pooling=pooling
    )
    settings = (graph.func, graph.keywords, classifier.keywords)
    return Model(
        "graph",
        _forward,
        init=_init,
        layers=[encoder],
        refs={"encoder": encoder},
        dims={"n_types": None},
        attrs={"dropout_rate": 0.0, "max_length": max_length, "read_parses": read_parses},
        shims=[LazyShim(partial(_make_module, graph, classifier), settings)],
    )


def _make_module(graph: Callable, classifier: Callable, tables: Tables) -> TokenClassifier:
    n_in, n_types = tables["sizes"].tolist()
    return classifier(graph(n_in, len(tables["deps"])), n_in, n_types)


def _init(model: Model, X: list[Doc], Y: object = None) -> None:
    """X is all the training Docs, parsed and not empty: the vocabularies come from them."""
    encoder, sample = model.get_ref("encoder"), X[:_SAMPLE_DOCS]
    _clear_screen(model)
    for layer in encoder.walk():
        if "fit" in layer.attrs:
            layer.attrs["fit"](layer, X)
    encoder.initialize(X=sample)
    # A transformer's listener learns its width too late to be asked when loading, so save it.
    n_in = encoder.maybe_get_dim("nO") or encoder.predict(sample)[0].shape[1]
    parses = read_parses(X)
    shim_of(model).build(
        {
            "deps": numpy.unique(parses.dep[parses.has_head]),
            "sizes": numpy.array([n_in, model.get_dim("n_types")]),
        }
    )


def grow(model: Model, docs: list[Doc], n_types: int) -> None:
    """Make room in a trained model for the Docs' words and for more types, after the old ones."""
    for layer in model.walk():
        if "grow" in layer.attrs:
            layer.attrs["grow"](layer, docs)
    shim = shim_of(model)
    n_in, n_old = shim.tables["sizes"].tolist()
    state = shim.module.state_dict()
    shim.build(shim.tables | {"sizes": numpy.array([n_in, n_types])})
    model.set_dim("n_types", n_types, force=True)
    kept = [block * n_types + i for block in range(3) for i in range(n_old)]
    kept += range(3 * n_types, 3 * n_types + model.attrs["max_length"])
    for name, fresh in shim.module.output.state_dict(prefix="output.").items():
        fresh[kept] = state[name]
        state[name] = fresh
    if (direct := state.get("direct.weight")) is not None:
        state["direct.weight"] = direct.new_zeros(n_types, n_in)
        state["direct.weight"][:n_old] = direct
    shim.module.load_state_dict(state)


def _forward(model: Model, docs: list[Doc], is_train: bool) -> tuple[Floats2d, Callable]:
    states, backprop_encoder = encode(model, docs, is_train)
    scores, backprop = score_tokens(model, states, model.attrs["read_parses"](docs), is_train)
    return scores, lambda d_scores: backprop_encoder(backprop(d_scores))


def encode(model: Model, docs: list[Doc], is_train: bool) -> tuple[Floats2d, Callable]:
    """Return the encoder's output with a row for each token, which several layers may read."""
    if is_train:
        _clear_screen(model)
    else:
        _require_transformer_output(model, docs)
    encoder = model.get_ref("encoder")
    listens = any(layer.name.endswith("listener") for layer in encoder.walk())
    by_doc, backprop = encoder(docs if listens else list(map(with_plain_marks, docs)), is_train)
    filled = [rows for rows in by_doc if len(rows)]  # Some encoders give an empty Doc no width.
    xp = model.ops.xp
    states = xp.require(filled[0], requirements="C") if len(filled) == 1 else xp.concatenate(filled)
    return states, lambda d_states: backprop(split_by_doc(d_states, docs))


def _clear_screen(model: Model) -> None:
    """It would hide what the detector goes on to learn."""
    if "screen" in model.attrs:
        for layer in model.attrs["screen"].model.walk():
            if layer.shims:
                shim_of(layer).clear()


def _require_transformer_output(model: Model, docs: list[Doc]) -> None:
    """A listener would pass on zeros, and the detector would find nothing without a word."""
    listens = any(layer.name == "transformer-listener" for layer in model.walk())
    if listens and any(len(doc) and getattr(doc._, "trf_data", None) is None for doc in docs):
        raise InputError(
            "The detector listens to a transformer, which has not run on this Doc. Keep the "
            "`transformer` component enabled, and ahead of the detector."
        )


def score_tokens(
    model: Model, states: Floats2d, parses: Parses, is_train: bool
) -> tuple[Floats2d, Callable]:
    """Run the graph module and the classifier on the encoder's output."""
    shim, n_sentences = shim_of(model), len(parses.lengths)
    head, label, sentence = shim.to_tensors(
        parses.head,
        parses.label_rows(shim.tables["deps"]),
        numpy.arange(n_sentences).repeat(parses.lengths),
    )
    inputs = xp2torch(states, requires_grad=is_train, device=shim.device)
    arguments = (inputs, Graph(head, label, sentence, n_sentences), model.attrs["dropout_rate"])
    scores, torch_backprop = shim(ArgsKwargs(arguments, {}), is_train)

    def backprop(d_scores: Floats2d) -> Floats2d:
        torch_backprop(d_scores)
        return torch2xp(inputs.grad)  # type: ignore[return-value,arg-type]

    return torch2xp(scores), backprop  # type: ignore[return-value]
