"""How far each arc moves an event's score: the sentence is scored again with that arc edited."""

import math
from itertools import accumulate, pairwise

import numpy
from spacy.language import Language
from spacy.tokens import Doc, Span
from thinc.types import Floats2d

from .._errors import InputError
from .._layers.detector import encode, score_tokens
from .._layers.device import Device
from .._layers.features import Parses
from .._layers.shim import shim_of
from .._pipe.component import EventDetector
from .._pipe.lattice import Lattice, Trigger
from .._pipe.targets import on_tokens
from .._steps.cleaning import CLEAN
from .paths import role_paths
from .results import Explanation
from .rows import Arc, Event
from .weights import find_detector, gtn_layers, label_names

MAX_CHARACTERS = 5000
MAX_SENTENCE_TOKENS = 150  # The work grows with the square of a sentence's length.

_BATCH_TOKENS = 2000
_ROUNDING = 1e-6  # In float32, a sentence's score depends this much on its place in a batch.
_CERTAIN = 1 - 1e-12  # Nearer to 1, float64 no longer holds the odds.


def explain(nlp: Language, text: str | Doc | Span) -> Explanation:
    """Find the events in `text`, and score each again with every arc removed and relabelled.

    A Doc or a Span keeps its own parse, if it has one, and is not changed.
    """
    detector = find_detector(nlp)
    with Device.of(detector.model).use():
        return _explain(nlp, detector, text)


def _explain(nlp: Language, detector: EventDetector, text: str | Doc | Span) -> Explanation:
    doc = _prepare(nlp, detector, text)
    predictor = detector.predictor()  # Its own triggers, even if the pipeline gives it others.
    predictor.taught = None  # The graph module has no say in those.
    placed = on_tokens(doc, [e for e in predictor([doc])[0] if e.label in detector.labels])
    found = [
        (Trigger(e.start, e.end, detector.learned.labels.types.index(e.label)), e.score or 0)
        for e in placed
    ]
    if not found:
        return Explanation(())
    parses = detector.model.attrs["read_parses"]([doc])
    bounds = pairwise(accumulate(parses.lengths.tolist(), initial=0))
    sentences = [doc[a:b] for a, b in bounds if any(a <= t.start < b for t, _ in found)]
    if len(longest := max(sentences, key=len)) > MAX_SENTENCE_TOKENS:
        raise InputError(
            f"The sentence that starts {longest[:5].text!r} has {len(longest):,} tokens, and at "
            f"most {MAX_SENTENCE_TOKENS} can be explained. Split it or shorten it."
        )
    states, _ = encode(detector.model, [doc], False)
    events = []
    for sentence in sentences:
        a, b = sentence.start, sentence.end
        inside = {Trigger(i - a, j - a, kind): p for (i, j, kind), p in found if a <= i < b}
        parse = Parses(parses.head[a:b] - a, parses.dep[a:b], numpy.array([b - a]))
        events += _explain_sentence(detector, sentence, states[a:b], parse, inside)
    tagger = predictor.argument_model
    read = tagger is not None and shim_of(tagger).module.path != "none"
    return Explanation(tuple(events), tuple(role_paths(doc, parses.head, placed, read)))


def _prepare(nlp: Language, detector: EventDetector, text: str | Doc | Span) -> Doc:
    """Return a new Doc, as the detector would receive it."""
    if not isinstance(text, str | Doc | Span):
        raise InputError(f"Give a string, a Doc or a Span to explain, not {type(text).__name__}.")
    if (length := len(text if isinstance(text, str) else text.text)) > MAX_CHARACTERS:
        raise InputError(
            f"The text has {length:,} characters, and at most {MAX_CHARACTERS:,} can be explained "
            "at once. Give the sentences that you are interested in."
        )
    if isinstance(text, str):
        try:
            doc = nlp.make_doc(text)
        except UnicodeEncodeError as error:
            raise InputError("The text is not valid Unicode. Give it as UTF-8.") from error
    else:
        doc = text.as_doc() if isinstance(text, Span) else text.copy()
    parsed = doc.has_annotation("DEP")
    for name, component in nlp.pipeline:
        if component is detector:
            break
        if nlp.get_pipe_meta(name).factory == CLEAN:
            doc = component(doc)  # It keeps any parse.
        elif not parsed or detector.name in getattr(component, "listening_components", ()):
            doc = component(doc)
    return doc


def _explain_sentence(
    detector: EventDetector,
    sentence: Span,
    states: Floats2d,
    parse: Parses,
    found: dict[Trigger, float],
) -> list[Event]:
    names = label_names(detector) if gtn_layers(detector) else []
    labels = shim_of(detector.model).tables["deps"][: len(names)]
    arcs: dict[Trigger, list[Arc]] = {trigger: [] for trigger in found}
    for token in numpy.flatnonzero(parse.has_head).tolist():
        # The first copy of the parse loses the arc. Each of the others gives it one label.
        heads, deps = (numpy.tile(row, (1 + len(labels), 1)) for row in (parse.head, parse.dep))
        heads[0, token], deps[1:, token] = token, labels
        by_trigger = _score_parses(detector, states, heads, deps, list(found)).T
        head, label = int(parse.head[token]), sentence[token].dep_
        for trigger, (without, *scores) in zip(found, by_trigger.tolist(), strict=True):
            effect = _log_odds(found[trigger]) - _log_odds(without)
            relabelled = _furthest(found[trigger], dict(zip(names, scores, strict=True)))
            arcs[trigger].append(Arc(head, token, label, effect, without, *relabelled))
    return [
        Event(
            text=sentence[trigger.start : trigger.end].text,
            label=detector.learned.labels.types[trigger.type],
            score=score,
            words=tuple(token.text for token in sentence),
            start=trigger.start,
            end=trigger.end,
            arcs=tuple(sorted(arcs[trigger], key=lambda arc: -abs(arc.effect))),
        )
        for trigger, score in found.items()
    ]


def _score_parses(
    detector: EventDetector,
    states: Floats2d,
    heads: numpy.ndarray,
    deps: numpy.ndarray,
    triggers: list[Trigger],
) -> numpy.ndarray:
    """heads, deps: (parses, tokens), all of one sentence. Return (parses, triggers)."""
    model, n = detector.model, len(states)
    rows, step = [], max(1, _BATCH_TOKENS // n)
    for first in range(0, len(heads), step):
        head, dep = heads[first : first + step], deps[first : first + step]
        offsets = numpy.arange(len(head)) * n
        batch = Parses((head + offsets[:, None]).ravel(), dep.ravel(), numpy.full(len(head), n))
        scores, _ = score_tokens(model, model.ops.xp.tile(states, (len(head), 1)), batch, False)
        lattice = Lattice(
            model.ops.to_numpy(scores), batch.lengths, len(detector.learned.labels.types)
        )
        rows += [
            [lattice.probability(Trigger(a + offset, b + offset, kind)) for a, b, kind in triggers]
            for offset in offsets.tolist()
        ]
    return numpy.array(rows).clip(max=1)


def _furthest(score: float, by_label: dict[str, float]) -> tuple[str | None, float]:
    moved = [(label, new) for label, new in by_label.items() if abs(new - score) > _ROUNDING]
    return max(moved, key=lambda pair: abs(pair[1] - score), default=(None, score))


def _log_odds(score: float) -> float:
    """Most scores are close to 1, where even strong evidence hardly changes the score itself."""
    score = min(max(score, 1 - _CERTAIN), _CERTAIN)
    return math.log(score / (1 - score))
