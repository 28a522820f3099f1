"""From parsed Docs to whole events, in memory that follows a batch and not the longest Doc."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

import numpy
from spacy.tokens import Doc
from thinc.api import Model

from .._events import EventMention, Events, Mention
from .._layers.detector import score_tokens
from .._layers.features import BATCH_TOKENS, Parses, read_attrs, runs
from .._layers.words import make_words, read_keys
from .accusations import without_doubtful_accusations
from .arguments import Labels, as_array, describe
from .lattice import Lattice
from .parsing import require_parse
from .screening import encode_only, hopeful_sentences
from .targets import on_tokens
from .taught import Marked, Taught


@dataclass
class Predictor:
    model: Model
    argument_model: Model | None  # If it has weights.
    labels: Labels
    threshold: float
    argument_threshold: float
    taught: Taught | None = None

    def __call__(self, docs: Iterable[Doc], given: Iterable[Events] | None = None) -> list[Events]:
        """With `given`, those are each Doc's triggers."""
        source, found = iter([e for e in events if e.start < e.end] for events in given or ()), []
        for batch in _by_tokens(docs):
            require_parse(batch)
            found += self._batch(batch, None if given is None else [next(source) for _ in batch])
        return found

    def _batch(self, docs: list[Doc], given: list[Events] | None) -> list[Events]:
        by_doc: list[Events] = [[] for _ in docs]
        firsts = list(accumulate(map(len, docs), initial=0))
        if not firsts[-1] or (given is not None and not any(given)):
            return by_doc
        parses = self.model.attrs["read_parses"](docs)
        hopeful = hopeful_sentences(self.model, docs, parses).repeat(parses.lengths)
        # The screen knows nothing of given triggers and taught types.
        wanted = hopeful | (given is not None or self.taught is not None)
        if not wanted.any():
            return by_doc
        states = encode_only(self.model, docs, wanted)
        index, length, is_space = read_attrs(docs, ["IDX", "LENGTH", "IS_SPACE"]).T
        if given is None:
            keys = read_keys(docs, self.taught.lexicon) if self.taught else None
            triggers, names = self._triggers(states, parses, hopeful, is_space, keys)
        else:
            placed = [
                as_array(on_tokens(*pair), self.labels) for pair in zip(docs, given, strict=True)
            ]
            triggers = numpy.concatenate(
                [p + numpy.array([i, i, 0]) for p, i in zip(placed, firsts, strict=False)]
            )
            names = [(event.label, event.score) for events in given for event in events]
        starts, ends, blank = index.data, (index + length).data, is_space.data
        details: Iterable[Any] = [(None, ())] * len(names)
        if self.argument_model is not None:
            details = describe(
                self.argument_model, self.labels, states, parses, triggers, self.argument_threshold
            )
        owners = numpy.searchsorted(firsts, triggers[:, 0], side="right") - 1
        for (a, b, _), name, (status, found), owner in zip(
            triggers.tolist(), names, details, owners.tolist(), strict=True
        ):
            arguments = tuple(
                Mention(starts[i], ends[j - 1], role, confidence)
                for i, j, role, confidence in found
                if not (blank[i] or blank[j - 1])
            )
            known = arguments if self.labels.roles else None
            by_doc[owner].append(
                EventMention(starts[a], ends[b - 1], *name, status=status, arguments=known)
            )
        if self.argument_model and (least := self.argument_model.attrs["accusation_threshold"]):
            pairs = zip(docs, by_doc, strict=True)
            return [without_doubtful_accusations(doc, events, least) for doc, events in pairs]
        return by_doc

    def _triggers(
        self,
        states: Any,
        parses: Parses,
        hopeful: numpy.ndarray,
        is_space: numpy.ndarray,
        keys: numpy.ndarray | None,
    ) -> tuple[numpy.ndarray, list[tuple[str, float | None]]]:
        """Return the triggers as rows of start, end and type, and each one's label and score."""
        rows, names, types = [], [], self.labels.types
        for sentences, tokens in runs(parses.lengths, BATCH_TOKENS):
            part, first = parses.part(sentences, tokens), tokens.start
            scores, _ = score_tokens(self.model, states[tokens], part, False)
            lattice = Lattice(self.model.ops.to_numpy(scores), part.lengths, len(types))
            decoded = [
                one for one in lattice.decode(self.threshold) if hopeful[first + one[0].start]
            ]
            found = [Marked(a, b, types[kind], score) for (a, b, kind), score in decoded]
            if self.taught and keys is not None:
                local = self.model.ops.to_numpy(states[tokens])
                words = make_words(keys[tokens], part, local, self.taught.lexicon)
                found = sorted(found + self.taught.find(words, self.threshold, found))
            # For its arguments, a taught trigger is of unknown type, unless the model has it too.
            kinds = {(a, b): kind for (a, b, kind), _ in decoded}
            for start, end, label, score in found:
                if not (is_space[first + start] or is_space[first + end - 1]):
                    rows.append((first + start, first + end, kinds.get((start, end), len(types))))
                    names.append((label, score))
        return numpy.array(rows, dtype="int64").reshape(-1, 3), [*names]


def _by_tokens(docs: Iterable[Doc]) -> Iterator[list[Doc]]:
    batch: list[Doc] = []
    size = 0
    for doc in docs:
        if batch and size + len(doc) > BATCH_TOKENS:
            yield batch
            batch, size = [], 0
        batch.append(doc)
        size += len(doc)
    yield batch
