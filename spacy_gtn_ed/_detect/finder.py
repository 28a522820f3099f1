"""Run a pipeline over records, in memory that does not grow with their number."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import accumulate, chain, groupby

from spacy.language import Language
from spacy.pipeline import Lemmatizer
from spacy.tokens import Doc, DocBin

from .._errors import InputError
from .._events import DETAILS, Events, get_events
from .._io.bad_records import printable
from .._io.cleaning import Cleaned
from .._io.tokenizing import make_doc
from .._layers.device import Device
from .._layers.memory import return_freed_memory
from .._pipe.choosing import ALL, named_types
from .._pipe.component import EventDetector
from .._pipe.scraped import clean_doc, restore, restore_events
from .._pipe.view import write_events
from .batching import CLEAN_PIECE_CHARACTERS, PIECE_CHARACTERS, batches, pieces
from .components import (
    already_done,
    events_key,
    speed_up,
    take_over_cleaning,
    trigger_sources,
    trim,
)
from .records import InputRecord, Result

# The first words stay in the vocabulary, since the tokenizer caches nothing in a memory zone.
WARM_STRINGS = 10_000
# Each long text leaves gaps in the heap that the next may not fit. Returning them takes time.
RETURN_EVERY = 500_000  # Characters.

_SURROGATES = re.compile("[\ud800-\udfff]")  # JSON can spell them, and spaCy cannot store them.
_TRANSFORMER_OUTPUT = "trf_data"


class Finder:
    """Takes over `nlp`. With `keep_docs`, every component runs, and results hold their Docs."""

    def __init__(
        self,
        nlp: Language,
        types: Sequence[str] = (),
        min_score: float | None = None,
        *,
        statuses: Sequence[str] = (),
        keep_docs: bool = False,
        trimmed: bool = True,
    ) -> None:
        self._nlp, self._key, self._keep_docs = nlp, events_key(nlp), keep_docs
        self.language = nlp.lang
        self.device = Device.current()  # Chosen as `nlp` was loaded, for that task alone.
        self._min_score = min_score or 0.0
        writers, self._stale = trigger_sources(nlp, self._key)
        usual = [label for pipe in writers for label in pipe.labels]
        self.roles = [role for pipe in writers for role in getattr(pipe, "roles", ())]
        added: set[str] = set()
        for pipe in (pipe for pipe in writers if isinstance(pipe, EventDetector)):
            added.update(pipe._all_labels.on_request)
            if types or (trimmed and pipe.cfg["types"] is None):  # To count what is left out.
                pipe.cfg["types"] = ALL
            if min_score is not None:
                pipe.cfg["threshold"] = min_score
        known = [label for pipe in writers for label in pipe.labels]
        self._types = named_types(types, known, [label for label in known if label not in added])
        told = [status for pipe in writers for status in getattr(pipe, "statuses", ())]
        self._statuses = named_types(statuses, told, (), "status")
        self._on_request = set() if types else {*known} - {*usual}
        self.left_out = 0  # Events of those types, for the caller to collect.
        # A text is cleaned before it is cut, and only its events need their offsets back.
        self._cleans = take_over_cleaning(nlp)
        self._make_doc = clean_doc if self._cleans else make_doc
        if trimmed:  # These cannot be undone.
            if not keep_docs:
                trim(nlp)
            speed_up(nlp)
        self._since_return = 0
        self._max_strings = len(nlp.vocab.strings) + WARM_STRINGS
        limit = min(nlp.max_length, CLEAN_PIECE_CHARACTERS if self._cleans else PIECE_CHARACTERS)
        self._pieces = partial(pieces, limit=limit, is_clean=self._cleans)

    def find(self, records: Iterable[InputRecord | None]) -> Iterator[list[Result]]:
        """Yield the results in order, a batch at a time."""
        for batch in batches(records):
            if self._since_return > RETURN_EVERY:
                return_freed_memory()
                self._since_return = 0
            self._since_return += sum(len(record.text) for record in batch)
            texts = [
                Cleaned(_storable(r.text), clean=self._cleans and r.doc is None) for r in batch
            ]
            if batch[0].doc is None and len(batch) == 1 and not self._keep_docs:
                yield [self._find_by_piece(batch[0], texts[0])]
                continue
            with self._forgetting_words():
                results = list(map(self._result, batch, texts, self._annotate(batch, texts)))
            yield results

    def _find_by_piece(self, record: InputRecord, cleaned: Cleaned) -> Result:
        events = []
        for offset, text in self._pieces(cleaned.text):
            with self._forgetting_words():
                doc = self._nlp(self._make_doc(self._nlp, text))
                events += self._wanted(doc, offset)
        return Result(record, restore_events(events, cleaned))

    def _annotate(self, batch: list[InputRecord], texts: list[Cleaned]) -> Iterator[Doc]:
        nlp = self._nlp
        parts = list(map(self._docs_of, batch, texts))
        # Only a long text, which is alone in its batch, is too much to take at once. The parser
        # steps through a quarter of `size` Docs together, and the more the faster.
        size = 1 if len(batch) == 1 else 4 * len(batch)
        annotated = (
            doc
            for done, run in groupby(
                (pair for part in parts for pair in part), key=lambda pair: pair[1]
            )
            for doc in nlp.pipe([doc for doc, _ in run], disable=done, batch_size=size)
        )
        for part in parts:
            docs = [next(annotated) for _ in part]
            yield docs[0] if len(docs) == 1 else _joined(docs, self._key)

    def _docs_of(self, record: InputRecord, cleaned: Cleaned) -> list[tuple[Doc, tuple[str, ...]]]:
        """The record's pieces, each with the components that must not run on it."""
        if record.doc is None:
            cut = self._pieces(cleaned.text)
            return [(self._make_doc(self._nlp, text), ()) for _, text in cut]
        # Word vectors and lexical features come from a Doc's vocabulary: use the pipeline's.
        doc = Doc(self._nlp.vocab).from_bytes(record.doc.to_bytes(exclude=["tensor"]))
        for key in self._stale:  # A ruler would add to the old triggers.
            doc.spans.pop(key, None)
            doc.spans.pop(key + DETAILS, None)
        return [(doc, already_done(self._nlp, doc))]

    def _result(self, record: InputRecord, cleaned: Cleaned, doc: Doc) -> Result:
        events = restore_events(self._wanted(doc), cleaned)
        if not self._keep_docs:
            return Result(record, events)
        doc = restore(doc, cleaned)
        write_events(doc, events, self._key)
        return Result(record, events, _packed(record, doc))

    def _wanted(self, doc: Doc, offset: int = 0) -> Events:
        events = [
            event
            for event in get_events(doc, self._key, offset=offset)
            if (not self._types or event.label in self._types)
            and (not self._statuses or event.status in self._statuses)
            and (event.score is None or event.score >= self._min_score)
        ]
        kept = sorted(event for event in events if event.label not in self._on_request)
        self.left_out += len(events) - len(kept)
        return kept

    @contextmanager
    def _forgetting_words(self) -> Iterator[None]:
        """No Doc that is made in this block may be read after it."""
        if len(self._nlp.vocab.strings) < self._max_strings:
            yield
            return
        with self._nlp.memory_zone():
            yield
        for _, pipe in self._nlp.pipeline:
            if isinstance(pipe, Lemmatizer):
                pipe.cache.clear()


def _storable(text: str) -> str:
    return _SURROGATES.sub("\ufffd", text)


def _joined(docs: list[Doc], key: str) -> Doc:
    whole = Doc.from_docs(docs, ensure_whitespace=False, exclude=["tensor", "user_data"])  # type: ignore[call-arg]
    starts = accumulate((len(doc.text) for doc in docs), initial=0)
    parts = (get_events(doc, key, offset=start) for doc, start in zip(docs, starts, strict=False))
    write_events(whole, [*chain(*parts)], key)  # `from_docs` keeps only the spans.
    return whole


def _packed(record: InputRecord, doc: Doc) -> DocBin:
    for key in [k for k in doc.user_data if isinstance(k, tuple) and _TRANSFORMER_OUTPUT in k]:
        del doc.user_data[key]  # Kilobytes a token.
    doc.user_data["record"] = {k: v for k, v in record.fields.items() if k not in ("text", "spans")}
    try:
        return DocBin(store_user_data=True, docs=[doc])
    except (OverflowError, TypeError, ValueError) as error:
        cause = f"{record.where}: a DocBin cannot hold the record's fields ({error})."
        raise InputError(printable(cause)) from error
