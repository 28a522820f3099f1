"""Keep the sentences in which a quick detector sees no event away from a slow encoder."""

from itertools import compress
from typing import Any

import numpy
from spacy.tokens import Doc
from thinc.api import Model

from .._layers.detector import encode, score_tokens
from .._layers.features import BATCH_TOKENS, Parses, bare_doc, runs
from .._layers.shim import shim_of
from .lattice import Lattice


def hopeful_sentences(model: Model, docs: list[Doc], parses: Parses) -> numpy.ndarray:
    """Return (sentences,): those that pass the model's screen, or all if it has none."""
    screen = model.attrs.get("screen")
    if screen is None or not screen.threshold or not shim_of(screen.model).tables:
        return numpy.ones(len(parses.lengths), dtype=bool)
    (states, _), rates = encode(screen.model, docs, False), []
    for sentences, tokens in runs(parses.lengths, BATCH_TOKENS):
        part = parses.part(sentences, tokens)
        scores = model.ops.to_numpy(score_tokens(screen.model, states[tokens], part, False)[0])
        rates.append(Lattice(scores, part.lengths, screen.model.get_dim("n_types")).rates())
    return numpy.concatenate(rates) >= screen.threshold


def encode_only(model: Model, docs: list[Doc], wanted: numpy.ndarray) -> Any:
    """Return the states of whole sentences, whose tokens are `wanted`, and zeros for the rest."""
    if wanted.all():
        return encode(model, docs, False)[0]
    by_doc = numpy.split(wanted, numpy.cumsum([len(doc) for doc in docs])[:-1])
    kept = (list(compress(doc, mask)) for doc, mask in zip(docs, by_doc, strict=True))
    shorter = [bare_doc(tokens) for tokens in kept if tokens]
    found = encode(model, shorter, False)[0]
    states = model.ops.alloc2f(len(wanted), found.shape[1])
    states[model.ops.xp.asarray(wanted)] = found
    return states
