"""From examples and a pipeline to the same pipeline with more types."""

import json
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import asdict
from itertools import accumulate
from os import PathLike
from pathlib import Path
from zlib import crc32

import numpy
import spacy
from spacy.language import Language
from spacy.tokens import Doc

from .._corpus.markup import Sentence
from .._errors import InputError
from .._io.tokenizing import make_doc
from .._layers.detector import encode
from .._layers.device import Device
from .._layers.features import read_parses, runs
from .._layers.shim import shim_of
from .._layers.words import Lexicon, make_words, read_keys
from .._loading import load_detector
from .._nn.words import Words
from .._pipe.component import FACTORY, EventDetector
from .._pipe.parsing import require_parse
from .._pipe.targets import on_tokens
from .._pipe.taught import Lesson, Marked, Taught
from .._pipe.training import is_a_step, make_our_own
from .._shipped.catalogue import CLUES
from .estimate import ENOUGH, Estimate, leave_one_out
from .examples import Note, chosen, read_lines, read_path, with_labels_of

META = "teaching"
CHECKSUMS = "teaching_checksums"  # Of the marked sentences, so that none is lost unnoticed.

_BATCH_TOKENS = 2000


def teach(
    examples: str | PathLike[str] | Iterable[str], *, model: str | Path | Language = "bundled"
) -> Language:
    """Return the pipeline `model` with the types of `examples`: a path, or marked-up lines.

    A `Language` is taught in place. docs/teaching.md describes the markup and the estimates.
    """
    nlp = model if isinstance(model, Language) else load_detector(str(model))
    notes: list[str] = []
    add_lesson(nlp, examples, notes.append)
    for note in notes:
        warnings.warn(note, stacklevel=2)
    return nlp


def add_lesson(
    nlp: Language, examples: str | PathLike[str] | Iterable[str], note: Note
) -> dict[str, Estimate]:
    detector = detector_of(nlp)
    taught = detector.learned.taught or Taught(bundled_lexicon())
    known = detector.learned.types
    ahead = nlp.pipe_names[: nlp.pipe_names.index(detector.name)]
    parsing = [name for name in ahead if not is_a_step(nlp, name)]
    with _forgetting_words(nlp), nlp.select_pipes(enable=parsing):
        given = with_labels_of(known, _read(examples, nlp, note))
        sentences = chosen(given, note)
        docs = list(nlp.pipe(make_doc(nlp, sentence.text) for sentence in sentences))
        require_parse(docs)
        words, marks = words_of(docs, detector, taught.lexicon), _marks(docs, sentences)
    weights = weights_for(detector)
    estimates = leave_one_out(words, marks, weights, detector.cfg["threshold"])
    lessons = (*taught.lessons, Lesson.of(words, marks, weights))
    detector.learned.set_labels(detector.learned.labels, Taught(taught.lexicon, lessons))
    _offer(nlp, detector, list(estimates))
    make_our_own(nlp)
    nlp.meta[META] = nlp.meta.get(META, {}) | {k: asdict(v) for k, v in estimates.items()}
    checksums = {crc32(text.encode()) for text, events in given if events}
    nlp.meta[CHECKSUMS] = sorted(checksums.union(nlp.meta.get(CHECKSUMS, ())))
    if old := [label for label in estimates if label in known]:
        note(f"The model already has {', '.join(old)}. It keeps those events, and may find more.")
    if few := [f"{k} has {v.examples}" for k, v in estimates.items() if v.examples < ENOUGH]:
        note(f"Too few examples: {', '.join(few)}. Give {ENOUGH} or more, in different words.")
    return estimates


@contextmanager
def _forgetting_words(nlp: Language) -> Iterator[None]:
    """A vocabulary is saved with every word that it has met. No Doc may outlive this block."""
    with closing(ExitStack()) as stack:  # spaCy ends a zone only if it is told of no exception.
        # Ours would end a zone of the caller's.
        if not nlp.vocab.in_memory_zone:  # type: ignore[attr-defined]
            stack.enter_context(nlp.memory_zone())
        yield


def _marks(docs: list[Doc], sentences: list[Sentence]) -> list[Marked]:
    firsts = accumulate(map(len, docs), initial=0)
    return sorted(
        {
            Marked(first + event.start, first + event.end, event.label)
            for doc, sentence, first in zip(docs, sentences, firsts, strict=False)
            for event in on_tokens(doc, sentence.events)
        }
    )


def _read(
    examples: str | PathLike[str] | Iterable[str], nlp: Language, note: Note
) -> list[Sentence]:
    if isinstance(examples, str) and ("\n" in examples or "|" in examples):
        examples = examples.splitlines()
    if isinstance(examples, str | PathLike):
        source, sentences = str(examples), read_path(Path(examples), nlp, note)
    else:
        lines = [(f"examples, line {n}", line) for n, line in enumerate(examples, 1)]
        if odd := [(where, line) for where, line in lines if not isinstance(line, str)]:
            raise InputError(f"{odd[0][0]}: give a string, not {type(odd[0][1]).__name__}.")
        source, sentences = "the examples", read_lines(lines, note)
    if not any(sentence.events for sentence in sentences):
        raise InputError(
            f"No line of {source} has a mark, as in: The river [burst|Flood] its banks."
        )
    marks = [(text[e.start : e.end], e.label) for text, events in sentences for e in events]
    words, labels = map(set, zip(*marks, strict=True))
    if len(words) == 1 and len(labels) > 2:
        raise InputError(
            f"Every mark of {source} is on {words.pop()!r}, with {len(labels)} types. Write them "
            "the other way round, as [words|Type]."
        )
    return sentences


def detector_of(nlp: Language) -> EventDetector:
    found = [
        pipe
        for _, pipe in nlp.pipeline
        if isinstance(pipe, EventDetector) and pipe.cfg.get("triggers_key") is None
    ]
    if not found or nlp.lang != "en":
        raise InputError(
            f"Teaching needs an English pipeline in which {FACTORY} finds the triggers. "
            "`gtn-ed train` makes a detector for any language."
        )
    found[-1].learned.require_weights(found[-1].name)
    return found[-1]


def bundled_lexicon() -> Lexicon:
    """The weights of the clues were fitted with this table, so it serves every model."""
    (nlp := spacy.blank("en")).add_pipe(FACTORY)
    return Lexicon(shim_of(detector_of(nlp).model.get_ref("encoder")).tables)


def words_of(docs: Sequence[Doc], detector: EventDetector, lexicon: Lexicon) -> Words:
    keys = read_keys(docs, lexicon)
    return make_words(keys, read_parses(docs), states_of(docs, detector), lexicon)


def states_of(docs: Sequence[Doc], detector: EventDetector) -> numpy.ndarray:
    model, batches = detector.model, runs(numpy.array([*map(len, docs)]), _BATCH_TOKENS)
    with Device.of(model).use():
        parts = (encode(model, list(docs[some]), False)[0] for some, _ in batches)
        return numpy.concatenate([model.ops.to_numpy(part) for part in parts])


def encoder_kind(detector: EventDetector) -> str:
    is_pretrained = any("transformer" in layer.name for layer in detector.model.walk())
    return "transformer" if is_pretrained else "small"


def weights_for(detector: EventDetector) -> dict[str, float]:
    return json.loads(CLUES.read_bytes())[encoder_kind(detector)]


def _offer(nlp: Language, detector: EventDetector, labels: list[str]) -> None:
    """A `types` setting that names some types must not hide those just taught."""
    if (named := detector.cfg.get("types")) not in (None, "all"):
        types = [*([named] if isinstance(named, str) else named), *labels]
        detector.cfg["types"] = nlp.get_pipe_config(detector.name)["types"] = types
