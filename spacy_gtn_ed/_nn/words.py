"""Tokens as a taught type compares them: each word, and several views of its context."""

from dataclasses import dataclass
from typing import Any

import numpy
import torch
from numpy import ndarray

PARTICLE, OTHER, VERB, NOUN, NAME, ADJECTIVE = range(-1, 5)  # From VERB on: content words.

_FRAME_WIDTH = 127  # Dependency labels are hashed into this many columns.
_PASSAGE = 3  # Sentences on each side.


@dataclass(frozen=True)
class Words:
    """Arrays with a row for each token. The vectors have length 1, or 0 if there is none."""

    form: ndarray  # This and the next three are hashes.
    lemma: ndarray
    prefix: ndarray
    dep: ndarray
    kind: ndarray
    rarity: ndarray  # From 0 for the commonest word towards 1.
    sentence: ndarray
    vector: ndarray  # Of the word itself,
    near: ndarray  # of its neighbours in the parse,
    frame: ndarray  # of the labels on its dependents,
    topic: ndarray  # and of the rest of its sentence.
    passage: ndarray  # The mean topic of the sentences around it.
    state: ndarray  # The encoder's output, as it comes.

    def __getitem__(self, index: Any) -> "Words":
        return Words(**{name: rows[index] for name, rows in vars(self).items()})

    def __len__(self) -> int:
        return len(self.form)


def contexts(
    meaning: ndarray, weight: ndarray, head: ndarray, dep: ndarray, lengths: ndarray, doc: ndarray
) -> dict[str, ndarray]:
    """The fields of `Words` that look beyond a token. `weight` is 0 unless it is a content word.

    `lengths` and `doc` have a row for each sentence.
    """
    sentence, n = numpy.arange(len(lengths)).repeat(lengths), len(head)
    child = numpy.flatnonzero(head != numpy.arange(n))
    content, is_link = meaning * weight[:, None], (weight == 0)[:, None]

    def of_children(rows: ndarray) -> ndarray:
        return _sums(rows[child], head[child], n)

    # A preposition stands for its object, and for its own head.
    own = 0.3 * meaning + 0.7 * content
    near = of_children(own + is_link * of_children(content))
    near[child] += (own + is_link * content[head])[head[child]]
    frame = numpy.zeros((n, _FRAME_WIDTH), dtype="float32")
    frame[head[child], dep[child] % _FRAME_WIDTH] = 1
    whole = _sums(content, sentence, len(lengths))
    around = numpy.arange(len(lengths))[:, None] + numpy.arange(-_PASSAGE, _PASSAGE + 1)
    inside = (around == (around := around.clip(0, len(lengths) - 1))) & (
        doc[around] == doc[:, None]
    )
    passage = (unit(whole)[around] * inside[..., None]).sum(1) / inside.sum(1, "float32")[:, None]
    return {
        "sentence": sentence,
        "near": unit(near),
        "frame": unit(frame),
        "topic": unit(whole[sentence] - content),
        "passage": passage[sentence],
    }


def unit(rows: ndarray) -> ndarray:
    return rows / numpy.sqrt(numpy.einsum("ij,ij->i", rows, rows))[:, None].clip(min=1e-4)


def dot(a: ndarray, b: ndarray) -> ndarray:
    """Each row with each row. NumPy's product would start a thread for every core."""
    return (torch.from_numpy(a) @ torch.from_numpy(b).T).numpy()


def _sums(rows: ndarray, index: ndarray, n: int) -> ndarray:
    total = torch.zeros(n, rows.shape[1])
    return total.index_add_(0, torch.from_numpy(index), torch.from_numpy(rows)).numpy()
