"""Which of a pipeline's components the events depend on, and running no more than those."""

import re
from collections.abc import Mapping
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc

from .._events import EVENTS
from .._layers.inference import for_prediction_only
from .._layers.shim import shim_of
from .._pipe.component import FACTORY
from .._pipe.scraped import CLEAN, RESTORE

# spaCy's own components, and the annotation by which a Doc shows that each has done its work.
_ANNOTATES = {
    "tagger": "TAG",
    "morphologizer": "POS",
    "attribute_ruler": "POS",
    "lemmatizer": "LEMMA",
    "trainable_lemmatizer": "LEMMA",
    "parser": "DEP",
    "senter": "SENT_START",
    "sentencizer": "SENT_START",
    "ner": "ENT_IOB",
}
_ENCODERS = {"tok2vec", "transformer"}
_OUR_NETWORKS = ("spacy-gtn-ed.", "spacy-transformers.")
_ENTITIES = re.compile(r"""['"]ent_""", re.IGNORECASE)
_WORD_FORMS = re.compile(r"""['"](pos|morph|lemma)['"]""", re.IGNORECASE)


def events_key(nlp: Language) -> str:
    keys = [nlp.get_pipe(name).key for name in _named(nlp, FACTORY)]  # type: ignore[attr-defined]
    return EVENTS if EVENTS in keys or not keys else keys[-1]


def trigger_sources(nlp: Language, key: str) -> tuple[list[Any], set[str]]:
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


def take_over_cleaning(nlp: Language) -> bool:
    """Switch off the components for scraped text, and say whether the pipeline had them."""
    names = _named(nlp, CLEAN, RESTORE)
    if len(names) != 2 or names != [nlp.pipe_names[0], nlp.pipe_names[-1]]:
        return False  # A component outside them needs the text as given.
    for name in names:
        nlp.disable_pipe(name)
    return True


def speed_up(nlp: Language) -> None:
    for name in _named(nlp, "tok2vec", "tagger", "parser", "ner"):
        for_prediction_only(nlp.get_pipe(name).model)  # type: ignore[attr-defined]


def trim(nlp: Language) -> None:
    """Switch off the work that cannot change an event. Any unknown part leaves it all on."""
    factories = {nlp.get_pipe_meta(name).factory for name in nlp.pipe_names}
    if FACTORY not in factories or factories - {*_ANNOTATES, *_ENCODERS, FACTORY}:
        return
    settings = nlp.config.interpolate()["components"]
    features: set[str] = set()
    for name in _named(nlp, FACTORY):
        if (read := _features(settings[name]["model"])) is None:
            return
        features |= read and read & (_weights_for(nlp.get_pipe(name)) or read)
        if nlp.get_pipe(name)._taught:  # type: ignore[attr-defined]
            features.add("lemma")
    rulers: list[Any] = [nlp.get_pipe(name) for name in _named(nlp, "attribute_ruler")]
    others = set(nlp.pipe_names).difference(_named(nlp, FACTORY))
    models = [features, *(settings[name].get("model") for name in others)]
    mentioned = str(models + [ruler.patterns for ruler in rulers])
    if "entity" not in features and not _ENTITIES.search(mentioned):
        for name in _named(nlp, "ner"):
            nlp.disable_pipe(name)

    # The English pipelines' rules mostly set POS, but two set the tag and label of whitespace.
    kept = [
        [rule for rule in ruler.patterns if {*rule["attrs"]} - {"POS", "MORPH", "LEMMA"}]
        for ruler in rulers
    ]
    readers = models + [rule["patterns"] for rules in kept for rule in rules]
    if _WORD_FORMS.search(str(readers)):  # The detector's features are among these settings.
        return
    for ruler, rules in zip(rulers, kept, strict=True):
        ruler.clear()
        ruler.add_patterns(rules)
    for name in _named(nlp, "lemmatizer", "trainable_lemmatizer"):
        nlp.disable_pipe(name)


def already_done(nlp: Language, doc: Doc) -> tuple[str, ...]:
    """The components whose work a saved Doc holds. A second parse could leave a cycle in it."""
    done = [
        name
        for name in nlp.pipe_names
        if (attr := _ANNOTATES.get(nlp.get_pipe_meta(name).factory))
        and doc.has_annotation(attr, require_complete=attr == "ENT_IOB")
    ]
    unknown = set(nlp.pipe_names).difference(_named(nlp, *_ANNOTATES, *_ENCODERS, FACTORY))
    for name in () if unknown else _named(nlp, *_ENCODERS):
        listeners = getattr(nlp.get_pipe(name), "listening_components", ())
        if listeners and set(listeners) <= {*done, *nlp.disabled}:
            done.append(name)
    return tuple(done)


def _features(model: Mapping[str, Any]) -> set[str] | None:
    """The token features that a detector reads, or None if its network is not one of ours."""
    encoder = model.get("encoder", {})
    parts = (model, encoder)
    is_known = all(part.get("@architectures", "").startswith(_OUR_NETWORKS) for part in parts)
    return set(encoder.get("features", ())) if is_known else None


def _weights_for(detector: Any) -> set[str]:
    """The features that a BiLSTM has weights for. The bundled one has none for some."""
    detector._load_bundle()
    return set(shim_of(detector.model.get_ref("encoder")).tables)


def _named(nlp: Language, *factories: str) -> list[str]:
    return [name for name in nlp.pipe_names if nlp.get_pipe_meta(name).factory in factories]
