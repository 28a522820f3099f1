"""Run a pipeline over records, in memory that does not grow with their number."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache, partial
from itertools import groupby
from typing import Any

from spacy.language import Language
from spacy.pipeline import Lemmatizer
from spacy.tokens import Doc, DocBin

from ..._errors import InputError
from ..._events import DETAILS, EVENTS
from ..._incidents import get_incidents
from ..._internals import is_transformer_output
from ..._io.bad_records import printable
from ..._io.text.cleaning import Cleaned
from ..._io.tokenizing import make_doc
from ..._layers.device import Device
from ..._layers.memory import return_freed_memory
from ..._pipe.choosing import named_types
from ..._pipe.component import EventDetector
from ..._pipe.english import NOT_ENGLISH
from ..._pipe.view import write_events
from ..._steps.cleaning import SOURCE, Cleaner
from ..._steps.dates import set_published
from ..._steps.incidents.component import INCIDENTS
from ..._steps.incidents.merging import MERGE
from ..._steps.names.component import NAMES, is_party
from ..._steps.phrases import plain_role
from ..._steps.places.component import PLACES, set_near
from ..._steps.restoring import events_as_given
from ..records import InputRecord, Result, Wanted
from .batching import batches
from .planning import plan_steps, run_steps, with_placing, without_last_restore
from .skipping import already_done, needed_steps

# The first words stay in the vocabulary, since the tokenizer caches nothing in a memory zone.
WARM_STRINGS = 30_000
# Each long text leaves gaps in the heap that the next may not fit. Returning them takes time.
RETURN_EVERY = 500_000  # Characters.


class Runner:
    """With `keep_docs`, every component runs, and results hold their Docs.

    Only a pipeline that `is_private` forgets new words, as that would spoil a caller's Docs.
    """

    def __init__(
        self, nlp: Language, wanted: Wanted, *, keep_docs: bool = False, is_private: bool = False
    ) -> None:
        self._nlp, self._keep_docs, self._is_private = nlp, keep_docs, is_private
        self.device = Device.current()  # Chosen as `nlp` was loaded, for that task alone.
        keys = [pipe.key for _, pipe in nlp.pipeline if isinstance(pipe, EventDetector)]
        self._key = EVENTS if EVENTS in keys or not keys else keys[-1]
        writers, self._stale = _trigger_sources(nlp, self._key)
        self.roles = [role for pipe in writers for role in getattr(pipe, "roles", ())]

        settings: dict[str, Any] = {"types": None} if wanted.types else {}
        if wanted.min_score is not None and not wanted.incidents:  # A weak mention may hold a toll.
            settings["threshold"] = wanted.min_score
        types = [
            label
            for pipe in writers
            for label in (pipe.learned.types if isinstance(pipe, EventDetector) else pipe.labels)
        ]
        statuses = [status for pipe in writers for status in getattr(pipe, "statuses", ())]
        self._wanted = wanted._replace(
            types=tuple(named_types(wanted.types, types)),
            statuses=tuple(named_types(wanted.statuses, statuses, "status")),
        )

        steps = plan_steps(nlp, dict.fromkeys(map(id, writers), settings))
        is_asked = {MERGE: wanted.merge or wanted.incidents, INCIDENTS: wanted.incidents}
        has_places = not writers or "place" in map(plain_role, self.roles)
        is_asked[PLACES] = has_places or keep_docs or wanted.incidents
        steps = with_placing(steps, wanted, keep_docs)
        is_asked[NAMES] = not writers or any(map(is_party, self.roles))
        if wanted.who and not is_asked[NAMES]:
            raise InputError("A person's events go by their arguments, and this model finds none.")
        steps = [step for step in steps if is_asked.get(step.factory, True)]
        self._first = steps[0].component
        steps = steps if keep_docs else without_last_restore(steps)
        self._steps_after = cache(partial(needed_steps, steps, annotate_all=keep_docs))
        self._since_return = 0
        self._max_strings = len(nlp.vocab.strings) + WARM_STRINGS

    def run(self, records: Iterable[InputRecord | None]) -> Iterator[list[Result]]:
        """Yield the results in order, a batch at a time."""
        for batch in batches(records):
            with self._forgetting_words():
                results = list(map(self._result, batch, self._annotated(batch)))
            self._since_return += sum(len(record.text) for record in batch)
            if self._since_return > RETURN_EVERY:
                # Collecting is slow, and Python's own keeps up with all but a long text's garbage.
                return_freed_memory(collect=len(batch) == 1)
                self._since_return = 0
            yield results

    def _annotated(self, batch: list[InputRecord]) -> Iterator[Doc]:
        for done, run in groupby(batch, lambda record: already_done(record.doc)):
            # The parser steps through a quarter of a batch together, and the more the faster.
            yield from run_steps(self._steps_after(done), map(self._doc_of, run), 4 * len(batch))

    def _doc_of(self, record: InputRecord) -> Doc:
        if record.doc is not None:
            # Word vectors and lexical features come from a Doc's vocabulary: use the pipeline's.
            data = record.doc.to_bytes(exclude=["tensor", "user_data"])
            doc = Doc(self._nlp.vocab, user_data=dict(record.doc.user_data)).from_bytes(data)
            for key in self._stale:  # A ruler would add to the old triggers.
                doc.spans.pop(key, None)
                doc.spans.pop(key + DETAILS, None)
        elif isinstance(self._first, Cleaner):  # Tokens of the text as given would go unused.
            doc = self._first.stand_in(Cleaned(record.text, has_title=record.title_length > 0))
        else:
            doc = make_doc(self._nlp, record.text)
        if record.published:
            set_published(doc, f"{record.published} {record.clock or ''}".strip())
        if record.near:
            set_near(doc, record.near)
        return doc

    def _result(self, record: InputRecord, doc: Doc) -> Result:
        events = sorted(filter(self._wanted.keeps, events_as_given(doc, self._key)))
        not_english = NOT_ENGLISH in doc.user_data
        if not self._keep_docs:
            source = doc.user_data.get(SOURCE)
            incidents = tuple(get_incidents(doc)) if self._wanted.incidents else ()
            return Result(record, events, None, source and source.cleaned, not_english, incidents)
        write_events(doc, events, self._key)
        # Restoring the Doc dropped its clean text, which tells whether it was cut short.
        cleaned = Cleaned(record.text) if isinstance(self._first, Cleaner) else None
        return Result(record, events, _packed(record, doc), cleaned, not_english)

    @contextmanager
    def _forgetting_words(self) -> Iterator[None]:
        """No Doc that is made in this block may be read after it."""
        if not self._is_private or len(self._nlp.vocab.strings) < self._max_strings:
            yield
            return
        with self._nlp.memory_zone():
            yield
        for _, pipe in self._nlp.pipeline:
            if isinstance(pipe, Lemmatizer):
                pipe.cache.clear()


def _trigger_sources(nlp: Language, key: str) -> tuple[list[Any], set[str]]:
    """The components whose triggers end up under `key`, and the span groups that they begin anew.

    A detector with a `triggers_key` passes on another component's triggers, or a saved Doc's.
    """
    sources, wanted, anew = [], {key}, set()
    for _, pipe in reversed(nlp.pipeline):
        if (written := getattr(pipe, "key", None)) in wanted:
            sources.append(pipe)
            if given := getattr(pipe, "cfg", {}).get("triggers_key"):
                wanted.add(given)
            else:
                anew.add(written)
    return sources, anew


def _packed(record: InputRecord, doc: Doc) -> DocBin:
    for key in list(filter(is_transformer_output, doc.user_data)):
        del doc.user_data[key]
    for key in record.left_out:
        doc.user_data.pop(key, None)
    doc.user_data["record"] = {k: v for k, v in record.fields.items() if k not in ("text", "spans")}
    try:
        return DocBin(store_user_data=True, docs=[doc])
    except (OverflowError, TypeError, ValueError) as error:
        cause = f"{record.where}: a DocBin cannot hold the record's fields ({error})."
        raise InputError(printable(cause)) from error
