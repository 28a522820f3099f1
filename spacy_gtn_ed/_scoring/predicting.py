"""Run a pipeline over a corpus, from its raw text or from its saved tokens and parse."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any, Literal, NamedTuple

from spacy.language import Language
from spacy.tokens import Doc
from spacy.util import minibatch

from .._corpus.store import without_answers
from .._display.terminal import progress_bar
from .._errors import InputError
from .._events import EVENTS, Events, get_events, span_of
from .._io.tokenizing import make_doc
from .._pipe.component import FACTORY, EventDetector
from .scores import predicted_events

Start = Literal["raw_text", "corpus_parse", "gold_entities"]

_BATCH_TOKENS = 20_000
_GOLD_KEY = "gtn_ed_gold_triggers"


class Findings(NamedTuple):
    """A pipeline's events for each document."""

    end_to_end: list[Events]
    gold_triggers: list[Events] | None  # None unless it can add what the corpus has to triggers.


def find_events(
    nlp: Language, name: str, gold: Sequence[Doc], source: Start, spans_key: str | None = None
) -> Findings:
    """Predict the corpus, with a progress bar on a terminal."""
    spans_key = spans_key or _default_spans_key(nlp)
    wanted = [get_events(doc) for doc in gold]
    detector = _detail_pipe(nlp, spans_key, [event for events in wanted for event in events])
    given: list[Events] = []
    listener = next((name for name, pipe in nlp.pipeline if pipe is detector), None)
    shared: list[Any] = [
        pipe for _, pipe in nlp.pipeline if listener in getattr(pipe, "listening_components", ())
    ]

    def twice(docs: Iterable[Doc]) -> Iterator[Doc]:
        """Once a batch has been read, run the detector on it again. No more is kept in memory."""
        for batch in minibatch(docs, _batch_size(nlp, gold)):
            yield from batch
            for encoder in shared:  # A later component may have replaced or removed its output.
                batch = list(encoder.pipe(batch))
            done = len(given)
            given.extend(_with_gold_triggers(detector, batch, wanted[done : done + len(batch)]))

    try:
        with progress_bar() as bar:
            docs = predict(nlp, gold, source, spans_key)
            if detector:
                docs = twice(docs)
            shown = bar.track(docs, len(gold), description="Predicting")
            return Findings(predicted_events(shown, gold, spans_key), given or None)
    except ValueError as error:  # spaCy's, too: an untrained component, or a text too long for it.
        raise InputError(f"Cannot evaluate {name}. {error}") from error


def _with_gold_triggers(detector: Any, docs: list[Doc], gold: Sequence[Events]) -> list[Events]:
    """Return the gold triggers with the detector's statuses and arguments."""
    triggers = [sorted({event for event in events if event.start < event.end}) for events in gold]
    for doc, events in zip(docs, triggers, strict=True):
        doc.spans[_GOLD_KEY] = [span_of(doc, event) for event in events]
    answers = detector.with_settings(triggers_key=_GOLD_KEY).predict(docs)
    # A trigger that the pipeline's tokens widened takes its own offsets back.
    return [
        [replace(a, start=e.start, end=e.end) for a, e in zip(found, events, strict=True)]
        for found, events in zip(answers, triggers, strict=True)
    ]


def predict(nlp: Language, gold: Sequence[Doc], source: Start, spans_key: str) -> Iterator[Doc]:
    """Yield a new Doc for each gold one."""
    if source == "raw_text":
        running = nlp.pipe_names
        inputs = (make_doc(nlp, doc.text) for doc in gold)
    else:
        # Parsing a parsed Doc again would change the parse, and can leave a cycle in it.
        running = _detecting_pipes(nlp, spans_key)
        copies = (without_answers(doc, gold_entities=source == "gold_entities") for doc in gold)
        # Word vectors and lexical features come from the Doc's vocabulary: use the pipeline's.
        inputs = (Doc(nlp.vocab).from_bytes(doc.to_bytes(exclude=["tensor"])) for doc in copies)
    skipped = [name for name in nlp.pipe_names if name not in running]
    return nlp.pipe(inputs, disable=skipped, batch_size=_batch_size(nlp, gold))


def _batch_size(nlp: Language, gold: Sequence[Doc]) -> int:
    """spaCy's default, hundreds of Docs, would not fit in memory if they were books."""
    mean_length = 1 + sum(map(len, gold)) // max(len(gold), 1)
    return min(nlp.batch_size, 1 + _BATCH_TOKENS // mean_length)


def _detail_pipe(nlp: Language, spans_key: str, gold: Events) -> EventDetector | None:
    """The last detector that writes the key, if it has roles or statuses as the corpus does."""
    ours = [p for _, p in nlp.pipeline if isinstance(p, EventDetector) and p.key == spans_key]
    if not ours:
        return None
    last = ours[-1]
    if any((e.arguments and last.roles) or (e.status and last.statuses) for e in gold):
        return last
    return None


def _default_spans_key(nlp: Language) -> str:
    """The detector's key, or else the only key that the pipeline's components declare."""
    keys = {name: key for name, pipe in nlp.pipeline if (key := _declared_key(pipe))}
    ours = {key for name, key in keys.items() if nlp.get_pipe_meta(name).factory == FACTORY}
    candidates = ours or set(keys.values())
    return candidates.pop() if len(candidates) == 1 else EVENTS


def _detecting_pipes(nlp: Language, spans_key: str) -> list[str]:
    """The components that write the key or its triggers, and the encoders that they listen to."""
    writers = {name for name, pipe in nlp.pipeline if _declared_key(pipe) == spans_key}
    if not writers:
        raise InputError(
            f"No component of the pipeline has spans_key = {spans_key!r}, so there is none to run "
            "on the corpus's parse. Pass the right --spans-key, or score from raw text."
        )
    taken = {getattr(nlp.get_pipe(name), "cfg", {}).get("triggers_key") for name in writers}
    writers |= {name for name, pipe in nlp.pipeline if _declared_key(pipe) in taken - {None}}
    return [
        name
        for name, pipe in nlp.pipeline
        if name in writers or writers.intersection(getattr(pipe, "listening_components", ()))
    ]


def _declared_key(pipe: Any) -> str | None:
    return getattr(pipe, "spans_key", None) or getattr(pipe, "cfg", {}).get("spans_key")
