"""The `gtn_event_detector` component."""

# No `from __future__ import annotations`: it breaks spaCy's checks of `initialize`'s settings.

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from functools import wraps
from itertools import accumulate
from pathlib import Path
from threading import Lock
from typing import Any, Self, TypeVar, cast

import srsly
import torch
from spacy.language import Language
from spacy.pipeline import TrainablePipe
from spacy.tokens import Doc
from spacy.training import Example, validate_examples, validate_get_examples
from spacy.vocab import Vocab
from thinc.api import Model, Optimizer, set_dropout_rate
from thinc.types import Floats2d

from .._errors import InputError
from .._events import Events, get_events
from .._internals import offer_extension
from .._layers import arguments, bilstm, detector  # noqa: F401  (They register architectures.)
from .._layers.device import Device
from .._layers.features import sentence_lengths
from .._layers.shim import shim_of
from .._shipped.catalogue import BUNDLED
from . import checks, saving
from .arguments import Labels, learn, prepare
from .choosing import named_types
from .group import TriggerGroup
from .lattice import Lattice
from .parsing import is_placeholder, parsed_for_initialization, require_parse
from .predicting import Predictor
from .scorer import WEIGHTS, score_triggers, score_with_gold_triggers
from .targets import aligned_events, gold_triggers
from .taught import Taught
from .view import view_events, write_events

FACTORY = "gtn_event_detector"

offer_extension("events", view_events)

_LOADING = Lock()  # A server's threads may all make the first call at once.

_Method = TypeVar("_Method", bound=Callable[..., Any])


def _on_its_device(method: _Method) -> _Method:
    @wraps(method)
    def run(self: "EventDetector", *args: Any, **kwargs: Any) -> Any:
        with Device.of(self.model).use():
            return method(self, *args, **kwargs)

    return cast(_Method, run)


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
        self._argument_model = argument_model
        self._labels = Labels([], [], [])  # Not in cfg, which `spacy find-threshold` replaces.
        self._added: list[str] = []  # By `add_label`, for `initialize`.
        self._taught: Taught | None = None

        self._fits_bundle = vocab.lang == BUNDLED.manifest["lang"] and saving.fits(
            BUNDLED, "model", model
        )
        self._uses_bundle = self._fits_bundle  # Until it is given types or weights of its own.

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
        return tuple(self._all_labels.roles)

    @property
    def statuses(self) -> tuple[str, ...]:
        return tuple(self._all_labels.statuses)

    @property
    def label_data(self) -> list[str]:
        return list(self.labels)

    @property
    def _all_labels(self) -> Labels:
        """spaCy asks for labels as it loads any pipeline, so the bundled weights wait."""
        if not self._uses_bundle:
            return self._labels
        return saving.labels_of(BUNDLED, self._bundled_arguments() is not None)

    @property
    def _all_types(self) -> list[str]:
        taught = self._taught.labels if self._taught else []
        return list(dict.fromkeys(self._all_labels.types + taught))

    def _bundled_arguments(self) -> Model | None:
        """With other settings for arguments, the bundled model gives triggers alone."""
        model = self._argument_model
        return (
            model if model is not None and saving.fits(BUNDLED, "argument_model", model) else None
        )

    def _chosen_types(self) -> tuple[str, ...]:
        types, names = self._all_types, self.cfg.get("types")
        chosen = usual = [label for label in types if label not in self._all_labels.on_request]
        if names is not None:
            names = [names] if isinstance(names, str) else names
            chosen = [*named_types(names, types, usual)]
        return tuple(label for label in types if label in chosen)

    @property
    def _has_weights(self) -> bool:
        return bool(shim_of(self.model).tables)

    @property
    def _tagger(self) -> Model | None:
        """The argument model, if it has weights."""
        model = self._argument_model
        return model if model is not None and shim_of(model).tables else None

    def add_label(self, label: str) -> int:
        """Add an event type for `initialize`, and return 1 if it is new.

        A new one sets the bundled model aside.
        """
        if not isinstance(label, str) or not label:
            raise InputError(f"An event type is a string that is not empty, not {label!r}.")
        if label in self.labels:
            self._added += [label] * self._uses_bundle
            return 0
        self._drop_bundle()
        if self._has_weights:
            raise InputError(
                f"Cannot add {label!r} to an initialized detector. Give all types to `initialize`."
            )
        self._set_labels(self._labels._replace(types=[*self._labels.types, label]))
        return 1

    @_on_its_device
    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        labels: list[str] | None = None,
        from_bundled: bool = False,
    ) -> None:
        """Start afresh, or from the bundled model, with the examples' types and vocabularies."""
        validate_get_examples(get_examples, "EventDetector.initialize")
        examples = list(get_examples())
        if from_bundled and not self._fits_bundle:
            raise InputError(
                "from_bundled needs an English pipeline and the default model settings."
            )
        if labels is None and self._uses_bundle and is_placeholder(examples):
            return
        if labels is None:
            labels = self._added if self._has_weights or self._uses_bundle else self._labels.types
            groups = (example.reference.spans.get(self.key, ()) for example in examples)
            labels = labels + sorted({span.label_ for group in groups for span in group})
        if not labels or not all(labels):
            raise InputError(checks.why_no_labels(examples, self.key, unnamed=bool(labels)))
        docs = parsed_for_initialization(examples, nlp, self.name)
        if from_bundled:
            self._restore_bundle()
            types = list(dict.fromkeys(self._labels.types + labels))
            on_request = [label for label in self._labels.on_request if label not in labels]
            known = self._labels._replace(types=types, on_request=on_request)
            detector.grow(self.model, docs, len(types))
        else:
            known = Labels(types := list(dict.fromkeys(labels)), [], [])
            self.model.set_dim("n_types", len(types), force=True)
            self.model.initialize(X=docs)
        if self._argument_model is not None:
            events = [event for eg in examples for event in get_events(eg.reference, self.key)]
            known = prepare(self._argument_model, self.model, known, events)
        self._set_labels(known)
        reach = None if self._tagger is None else self._tagger.attrs["reach"]
        checks.warn_of_losses(examples, self.key, types, self.model.attrs["max_length"], reach)

    def __call__(self, doc: Doc) -> Doc:
        result = super().__call__(doc)
        # Not in `pipe`, where the reference cycle would delay freeing a stream of Docs.
        if isinstance(group := doc.spans.get(self.key), TriggerGroup):
            group.owner = doc
        return result

    @_on_its_device
    def predict(self, docs: Iterable[Doc]) -> list[Events]:
        """Return each Doc's events, and leave the Docs as they are."""
        docs, key = list(docs), self.cfg.get("triggers_key")
        if key is not None and (bare := [doc for doc in docs if key not in doc.spans]):
            raise InputError(
                f'triggers_key is "{key}", but a Doc has spans only under {list(bare[0].spans)}. '
                "Put the detector after the component that writes them."
            )
        given = None if key is None else [get_events(doc, key) for doc in docs]
        found = self._predictor()(docs, given)
        left_out = {*self._all_types}.difference(self._chosen_types()) if given is None else ()
        return [[event for event in events if event.label not in left_out] for events in found]

    def set_annotations(self, docs: Iterable[Doc], scores: list[Events]) -> None:
        for doc, events in zip(docs, scores, strict=True):
            write_events(doc, events, self.key, self.cfg.get("triggers_key"))

    @_on_its_device
    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        """Adds the scores of arguments and status when the gold triggers are given."""
        examples = list(examples)
        scores = super().score(examples, **kwargs)
        # A later component may have replaced or removed the output of a shared encoder.
        listens = any(layer.name.endswith("listener") for layer in self.model.walk())
        if self._tagger is None or listens or self.scorer is not score_triggers:
            return scores
        return scores | score_with_gold_triggers(examples, self.key, self._predictor())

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
        self._require_weights()
        require_parse(example.predicted for example in examples)
        self._uses_bundle = False
        losses = {} if losses is None else losses
        losses.setdefault(self.name, 0.0)
        if not any(docs := [example.predicted for example in examples]):
            return losses
        for model in filter(None, (self.model, self._tagger)):
            set_dropout_rate(model, drop)
        states, backprop_encoder = detector.encode(self.model, docs, True)
        parses = self.model.attrs["read_parses"](docs)
        scores, backprop = detector.score_tokens(self.model, states, parses, True)
        loss, d_scores = self.get_loss(examples, scores)
        d_states = backprop(d_scores)
        if self._tagger is not None:
            firsts = zip(examples, accumulate(map(len, docs), initial=0), strict=False)
            gold = [event for eg, first in firsts for event in aligned_events(eg, self.key, first)]
            more, gradient = learn(self._tagger, self._labels, states, parses, gold)
            loss, d_states = loss + more, d_states + gradient
        elif self._argument_model is not None:
            checks.warn_of_unlearned_details(examples, self.key)
        backprop_encoder(d_states)
        if sgd not in (None, False):
            self.finish_update(sgd)
        losses[self.name] += loss
        return losses

    @_on_its_device
    def finish_update(self, sgd: Optimizer) -> None:
        for model in filter(None, (self.model, self._tagger)):
            model.finish_update(sgd)

    def use_params(self, params: dict) -> Iterator[None]:  # type: ignore[override]
        """A plain generator, as spaCy's own is."""
        with ExitStack() as stack:
            for model in filter(None, (self.model, self._tagger)):
                stack.enter_context(model.use_params(params))
            yield

    def get_loss(self, examples: Iterable[Example], scores: Floats2d) -> tuple[float, Any]:
        examples = list(examples)
        docs = [example.predicted for example in examples]
        types = self._labels.types
        gold = gold_triggers(examples, self.key, types, self.model.attrs["max_length"])
        loss, gradient = Lattice(
            self.model.ops.to_numpy(scores), sentence_lengths(docs), len(types)
        ).loss(gold)
        return loss, self.model.ops.xp.asarray(gradient)

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        return srsly.msgpack_dumps(self._dump(exclude))

    def from_bytes(self, bytes_data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        return self._restore(srsly.msgpack_loads(bytes_data), exclude)

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        Path(path).mkdir(parents=True, exist_ok=True)
        for name, data in self._dump(exclude).items():
            (Path(path) / name).write_bytes(data)

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        files = {p.name: p.read_bytes() for p in Path(path).iterdir() if p.is_file()}
        return self._restore(files, exclude)

    def _dump(self, exclude: Iterable[str]) -> dict[str, bytes]:
        self._load_bundle()
        return saving.dump(self.model, self._tagger, self._labels, self._taught, set(exclude))

    @_on_its_device
    def _restore(self, files: dict[str, bytes], exclude: Iterable[str] = ()) -> Self:
        if (exclude := set(exclude)) >= {"cfg", "model"}:
            return self
        own = self._all_labels
        if "model" in exclude:
            self._drop_bundle()
        self._set_labels(saving.restore(self.model, self._argument_model, own, files, exclude))
        if taught := saving.restore_taught(files, exclude):
            self._learn(taught)
        return self

    @_on_its_device
    def _restore_bundle(self) -> None:
        files, tagger = BUNDLED.files(), self._bundled_arguments()
        self._set_labels(saving.restore(self.model, tagger, self._labels, files))

    def _set_labels(self, labels: Labels, taught: Taught | None = None) -> None:
        self._uses_bundle, self._labels, self._taught = False, labels, taught
        for label in self._all_types:
            self.vocab.strings.add(label)

    def _learn(self, taught: Taught) -> None:
        on_request = [label for label in self._labels.on_request if label not in taught.labels]
        self._set_labels(self._labels._replace(on_request=on_request), taught)

    def _load_bundle(self) -> None:
        """On first use, since a pipeline that is being loaded has weights of its own to come."""
        with _LOADING:
            if self._uses_bundle and not self._has_weights:
                with torch.random.fork_rng(devices=[]):  # Leave a seeded run as it would be.
                    self._restore_bundle()
                self._uses_bundle = True

    def _drop_bundle(self) -> None:
        if self._uses_bundle:
            self._set_labels(Labels(list(dict.fromkeys(self._added)), [], []))
            for layer in filter(None, (*self.model.walk(), self._argument_model)):
                shim_of(layer).clear()

    def _require_weights(self) -> None:
        self._load_bundle()
        if not self._has_weights:
            raise InputError(
                f"The component {self.name!r} is untrained. Load a trained pipeline, make one with "
                "`gtn-ed train`, or call the component's `initialize` and then `update`. The "
                "bundled model is for English, with the default model settings and no added labels."
            )

    def _predictor(self) -> Predictor:
        self._require_weights()
        thresholds = self.cfg["threshold"], self.cfg["argument_threshold"]
        return Predictor(self.model, self._tagger, self._labels, *thresholds, self._taught)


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
    return EventDetector(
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
