"""The `gtn_event_detector` component."""

# No `from __future__ import annotations`: it breaks spaCy's checks of `initialize`'s settings.

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from copy import copy
from functools import wraps
from pathlib import Path
from typing import Any, Self, TypeVar, cast

import srsly
from spacy.language import Language
from spacy.pipeline import TrainablePipe
from spacy.tokens import Doc
from spacy.training import Example, validate_examples, validate_get_examples
from spacy.vocab import Vocab
from thinc.api import Model, Optimizer, set_dropout_rate
from thinc.types import Floats2d

from .._errors import InputError
from .._events import PARTS, Events, get_events
from .._incidents import get_incidents
from .._internals import offer_extension
from .._io.text.parts import BYLINE, DATELINE
from .._layers import arguments, bilstm, detector  # noqa: F401  (They register architectures.)
from .._layers.device import Device
from .._layers.features import sentence_lengths, with_plain_marks
from .._shipped.catalogue import BUNDLED
from . import checks
from .arguments import Labels, learn, prepare
from .bundled import load_bundled, take_bundled_encoder
from .choosing import named_types
from .english import NOT_ENGLISH, NotEnglish, in_english, is_foreign
from .group import kept_alive
from .lattice import Lattice
from .learned import Learned
from .parsing import is_placeholder, parsed_for_initialization, require_parse
from .predicting import Predictor
from .scorer import WEIGHTS, score_triggers, score_with_gold_triggers
from .targets import gold_events, gold_triggers
from .view import view_events, write_events

FACTORY = "gtn_event_detector"

_MIXED = "learned_other_languages"  # In the model's attrs, which are saved with its weights.

offer_extension("events", view_events)
offer_extension("incidents", get_incidents)

_Method = TypeVar("_Method", bound=Callable[..., Any])


def _on_its_device(method: _Method) -> _Method:
    @wraps(method)
    def run(self: "EventDetector", *args: Any, **kwargs: Any) -> Any:
        with Device.of(self.model).use():
            return method(self, *args, **kwargs)

    return cast(_Method, run)


def _in_the_story(doc: Doc, events: Events) -> Events:
    """A dateline or byline tells of no event."""
    parts = doc.spans.get(PARTS, ()) if events else ()
    apart = [(p.start_char, p.end_char) for p in parts if p.label_ in (DATELINE, BYLINE)]
    return [event for event in events if not any(a <= event.start < b for a, b in apart)]


class EventDetector(TrainablePipe):
    """Finds events in parsed Docs. docs/component.md describes its use."""

    def __init__(
        self,
        vocab: Vocab,
        model: Model[list[Doc], Floats2d],
        name: str = FACTORY,
        *,
        spans_key: str,
        threshold: float,
        scorer: Callable[..., dict[str, Any]] | None = score_triggers,
        argument_model: Model | None = None,
        argument_threshold: float = 0.5,
        triggers_key: str | None = None,
        types: str | list[str] | None = None,
    ) -> None:
        thresholds = {"threshold": threshold, "argument_threshold": argument_threshold}
        for setting, value in thresholds.items():
            if not isinstance(value, int | float) or not 0 <= value <= 1:
                raise InputError(f"{setting} must be a number from 0 to 1, not {value!r}.")
        if types is not None and not types:
            raise InputError('types is empty. Name some, or give "all".')
        self.vocab = vocab
        self.model = model
        self.name = name
        self.cfg: dict[str, Any] = {
            "spans_key": spans_key,
            "triggers_key": triggers_key,
            "types": types,
        } | thresholds
        self.scorer = scorer
        # Not in cfg, which `spacy find-threshold` replaces.
        self.learned = Learned(vocab, model, argument_model)
        self._added: list[str] = []  # By `add_label`, for `initialize`.

    @property
    def key(self) -> str:
        """Where in `doc.spans` the triggers go."""
        return self.cfg["spans_key"]

    @property
    def labels(self) -> tuple[str, ...]:
        """The types that it gives."""
        try:
            return self._chosen_types()
        except InputError:  # spaCy asks before it loads the saved types.
            return ()

    @property
    def roles(self) -> tuple[str, ...]:
        return tuple(self.learned.labels.roles)

    @property
    def statuses(self) -> tuple[str, ...]:
        return tuple(self.learned.labels.statuses)

    @property
    def label_data(self) -> list[str]:
        return list(self.labels)

    def _chosen_types(self) -> tuple[str, ...]:
        if (names := self.cfg.get("types")) is None:
            return tuple(self.learned.types)
        types = self.learned.types
        chosen = named_types([names] if isinstance(names, str) else names, types)
        return tuple(label for label in types if label in chosen)

    def with_settings(self, **settings: Any) -> Self:
        """A detector with the same weights, and other thresholds, types or keys."""
        other = copy(self)
        other.cfg = self.cfg | settings
        return other

    def add_label(self, label: str) -> int:
        """Add an event type for `initialize`, and return 1 if it is new.

        A new one sets the bundled model aside.
        """
        if not isinstance(label, str) or not label:
            raise InputError(f"An event type is a string that is not empty, not {label!r}.")
        learned = self.learned
        if label in self.labels:
            if learned.is_preset and label not in self._added:
                self._added.append(label)
            return 0
        if learned.is_preset:
            learned.clear(self._added)
        if learned.has_weights:
            raise InputError(
                f"Cannot add {label!r} to an initialized detector. Give all types to `initialize`."
            )
        learned.set_labels(learned.labels._replace(types=[*learned.labels.types, label]))
        return 1

    @_on_its_device
    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        labels: list[str] | None = None,
        from_bundled: bool = False,
        warm_start: bool = False,
    ) -> None:
        """Start afresh, or from the bundled model, with the examples' types and vocabularies.

        `warm_start` takes only the bundled encoder, where it fits.
        """
        validate_get_examples(get_examples, "EventDetector.initialize")
        examples, learned = list(get_examples()), self.learned
        if from_bundled and not load_bundled(learned):
            raise InputError(
                "from_bundled needs an English pipeline and the default model settings."
            )
        if labels is None and learned.is_preset and is_placeholder(examples):
            return
        if labels is None:
            labels = self._added if learned.has_weights else learned.labels.types
            groups = (example.reference.spans.get(self.key, ()) for example in examples)
            labels = labels + sorted({span.label_ for group in groups for span in group})
        if not labels or not all(labels):
            raise InputError(checks.why_no_labels(examples, self.key, unnamed=bool(labels)))
        docs = list(map(with_plain_marks, parsed_for_initialization(examples, nlp, self.name)))
        if from_bundled:
            types = list(dict.fromkeys(learned.labels.types + labels))
            known = learned.labels._replace(types=types)
            detector.grow(self.model, docs, len(types))
        else:
            known = Labels(types := list(dict.fromkeys(labels)), [], [])
            self.model.set_dim("n_types", len(types), force=True)
            self.model.initialize(X=docs)
            if warm_start:
                take_bundled_encoder(learned, docs)
        if learned.argument_model is not None:
            events = [event for eg in examples for event in get_events(eg.reference, self.key)]
            known = prepare(learned.argument_model, self.model, known, events)
        learned.set_labels(known)
        marked = [eg.reference for eg in examples if eg.reference.spans.get(self.key)]
        self.model.attrs[_MIXED] = 100 * sum(map(is_foreign, marked)) > len(marked)
        reach = None if learned.tagger is None else learned.tagger.attrs["reach"]
        checks.warn_of_losses(examples, self.key, types, self.model.attrs["max_length"], reach)

    def __call__(self, doc: Doc) -> Doc:
        return kept_alive(super().__call__(doc))

    @_on_its_device
    def predict(self, docs: Iterable[Doc]) -> list[Events]:
        """Return each Doc's events, and leave the Docs as they are."""
        docs, key = list(docs), self.cfg.get("triggers_key")
        if key is not None and (bare := [doc for doc in docs if key not in doc.spans]):
            raise InputError(
                f'triggers_key is "{key}", but a Doc has spans only under {list(bare[0].spans)}. '
                "Put the detector after the component that writes them."
            )
        if key is not None:
            return self.predictor()(docs, [get_events(doc, key) for doc in docs])
        found, chosen = self.predictor()(docs), self._chosen_types()
        checks_language = self.vocab.lang == "en" and not self.model.attrs.get(_MIXED)
        for i, doc in enumerate(docs):
            found[i] = [event for event in _in_the_story(doc, found[i]) if event.label in chosen]
            if checks_language and is_foreign(doc):
                found[i] = in_english(doc, found[i])
        return found

    def set_annotations(self, docs: Iterable[Doc], scores: list[Events]) -> None:
        for doc, events in zip(docs, scores, strict=True):
            write_events(doc, events, self.key, self.cfg.get("triggers_key"))
            if isinstance(events, NotEnglish):
                doc.user_data[NOT_ENGLISH] = True
            elif self.cfg.get("triggers_key") is None:
                doc.user_data.pop(NOT_ENGLISH, None)

    @_on_its_device
    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        """Adds the scores of arguments and status when the gold triggers are given."""
        examples = list(examples)
        scores = super().score(examples, **kwargs)
        # A later component may have replaced or removed the output of a shared encoder.
        listens = any(layer.name.endswith("listener") for layer in self.model.walk())
        if self.learned.tagger is None or listens or self.scorer is not score_triggers:
            return scores
        return scores | score_with_gold_triggers(examples, self.key, self.predictor())

    @_on_its_device
    def update(
        self,
        examples: Iterable[Example],
        *,
        drop: float = 0.0,
        sgd: Any = None,
        losses: dict[str, float] | None = None,
    ) -> dict[str, float]:
        examples = list(examples)
        validate_examples(examples, "EventDetector.update")
        self.learned.require_weights(self.name)
        require_parse(example.predicted for example in examples)
        self.learned.is_preset = False
        losses = {} if losses is None else losses
        losses.setdefault(self.name, 0.0)
        if not any(docs := [example.predicted for example in examples]):
            return losses
        for model in filter(None, (self.model, self.learned.tagger)):
            set_dropout_rate(model, drop)
        states, backprop_encoder = detector.encode(self.model, docs, True)
        parses = self.model.attrs["read_parses"](docs)
        scores, backprop = detector.score_tokens(self.model, states, parses, True)
        loss, d_scores = self.get_loss(examples, scores)
        d_states = backprop(d_scores)
        if (tagger := self.learned.tagger) is not None:
            gold = gold_events(examples, self.key)
            more, gradient = learn(tagger, self.learned.labels, states, parses, gold)
            loss, d_states = loss + more, d_states + gradient
        elif self.learned.argument_model is not None:
            checks.warn_of_unlearned_details(examples, self.key)
        backprop_encoder(d_states)
        if sgd not in (None, False):
            self.finish_update(sgd)
        losses[self.name] += loss
        return losses

    @_on_its_device
    def finish_update(self, sgd: Optimizer) -> None:
        for model in filter(None, (self.model, self.learned.tagger)):
            model.finish_update(sgd)

    def use_params(self, params: dict) -> Iterator[None]:  # type: ignore[override]
        """A plain generator, as spaCy's own is."""
        with ExitStack() as stack:
            for model in filter(None, (self.model, self.learned.tagger)):
                stack.enter_context(model.use_params(params))
            yield

    def get_loss(self, examples: Iterable[Example], scores: Floats2d) -> tuple[float, Any]:
        examples = list(examples)
        docs = [example.predicted for example in examples]
        types = self.learned.labels.types
        gold = gold_triggers(examples, self.key, types, self.model.attrs["max_length"])
        loss, gradient = Lattice(
            self.model.ops.to_numpy(scores), sentence_lengths(docs), len(types)
        ).loss(gold)
        return loss, self.model.ops.xp.asarray(gradient)

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        return srsly.msgpack_dumps(self.learned.dump(set(exclude)))

    def from_bytes(self, bytes_data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        self.learned.restore(srsly.msgpack_loads(bytes_data), set(exclude))
        return self

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        Path(path).mkdir(parents=True, exist_ok=True)
        for name, data in self.learned.dump(set(exclude)).items():
            (Path(path) / name).write_bytes(data)

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        files = {p.name: p.read_bytes() for p in Path(path).iterdir() if p.is_file()}
        self.learned.restore(files, set(exclude))
        return self

    def predictor(self) -> Predictor:
        """Finds events of all its types, whatever `types` and `triggers_key` say."""
        (learned := self.learned).require_weights(self.name)
        thresholds = self.cfg["threshold"], self.cfg["argument_threshold"]
        return Predictor(self.model, learned.tagger, learned.labels, *thresholds, learned.taught)


@Language.factory(
    FACTORY,
    requires=["token.head", "token.dep"],
    assigns=["doc.spans"],
    default_config=BUNDLED.settings(),
    default_score_weights={f"spans_events_{name}": weight for name, weight in WEIGHTS.items()},
)
def make_event_detector(
    nlp: Language,
    name: str,
    model: Model[list[Doc], Floats2d],
    spans_key: str,
    threshold: float,
    scorer: Callable | None,
    argument_model: Model | None,
    argument_threshold: float,
    triggers_key: str | None,
    types: str | list[str] | None,
) -> EventDetector:
    made = EventDetector(
        nlp.vocab,
        model,
        name,
        spans_key=spans_key,
        threshold=threshold,
        scorer=scorer,
        argument_model=argument_model,
        argument_threshold=argument_threshold,
        triggers_key=triggers_key,
        types=types,
    )
    load_bundled(made.learned)  # A saved pipeline's own weights replace them as it loads.
    return made
