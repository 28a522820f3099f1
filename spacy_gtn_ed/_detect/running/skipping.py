"""Leave out those of spaCy's own components whose work no later step requires."""

from collections.abc import Collection, Iterable
from functools import partial
from typing import Any, NamedTuple

from spacy.pipeline import AttributeRuler
from spacy.tokens import Doc

from ..._pipe.component import FACTORY


class PlannedStep(NamedTuple):
    factory: str
    component: Any
    requires: Iterable[str]  # As the factory declares them, such as "token.dep".
    assigns: Iterable[str]


# For each: the annotation by which a Doc shows its work, and what it reads without declaring it.
_SPACY: dict[str, tuple[str | None, set[str]]] = {
    "tok2vec": (None, set()),
    "transformer": (None, set()),
    "tagger": ("TAG", set()),
    "morphologizer": ("POS", set()),
    "attribute_ruler": ("POS", set()),
    "lemmatizer": ("LEMMA", {"POS", "MORPH"}),
    "trainable_lemmatizer": ("LEMMA", set()),
    "parser": ("DEP", {"SENT_START"}),
    "senter": ("SENT_START", set()),
    "sentencizer": ("SENT_START", set()),
    "ner": ("ENT_IOB", {"SENT_START", "ENT_IOB"}),
}
_ENCODED = {"TENSOR", "TRF_DATA"}
_ANNOTATIONS = {"TAG", "POS", "MORPH", "LEMMA", "DEP", "SENT_START", "ENT_IOB"}


def already_done(doc: Doc | None) -> frozenset[str]:
    """The factories whose work a Doc holds. A second parse could leave a cycle in it."""
    return frozenset(
        factory
        for factory, (attr, _) in _SPACY.items()
        if doc and attr and doc.has_annotation(attr, require_complete=attr == "ENT_IOB")
    )


def needed_steps(
    steps: list[PlannedStep], done: Collection[str], *, annotate_all: bool
) -> list[PlannedStep]:
    """Go back from the last step, and keep each that assigns what a later one requires."""
    required = set(_ANNOTATIONS) if annotate_all else {"SENT_START"}
    kept = []
    for step in reversed(steps):
        if step.factory in done:
            continue
        if step.factory == "attribute_ruler":
            step = _with_needed_rules(step, required)
        if step.factory in _SPACY and required.isdisjoint(_attrs(step.assigns)):
            continue
        required |= _read_by(step)
        kept.append(step)
    return kept[::-1]


def _with_needed_rules(step: PlannedStep, required: set[str]) -> PlannedStep:
    """The English pipelines' rules mostly set POS, but two set the tag and label of whitespace."""
    ruler = step.component
    rules = [rule for rule in ruler.patterns if required & _attrs(rule["attrs"])]
    if len(rules) < len(ruler.patterns):
        ruler = AttributeRuler(ruler.vocab)
        ruler.add_patterns(rules)
    patterns = [pattern for rule in rules for pattern in rule["patterns"]]
    tokens = (token for pattern in patterns for token in pattern)
    assigns = {attr for rule in rules for attr in rule["attrs"]}
    if all(pattern[0].get("IS_SPACE") is True and "OP" not in pattern[0] for pattern in patterns):
        ruler = partial(_only_with_whitespace, ruler)
    return PlannedStep(step.factory, ruler, {attr for token in tokens for attr in token}, assigns)


def _only_with_whitespace(ruler: AttributeRuler, doc: Doc) -> Doc:
    """A clean text has none, and looking for it by rules takes a twentieth of a run."""
    return ruler(doc) if doc.to_array("IS_SPACE").any() else doc


def _read_by(step: PlannedStep) -> set[str]:
    """A component that we do not know may read anything, whatever it declares."""
    if step.factory == FACTORY:
        read = step.component.learned.token_attrs
    elif step.factory in _SPACY:
        read = _SPACY[step.factory][1]
    else:
        read = set() if step.factory.startswith("gtn_") else None
    if read is None:
        return _ANNOTATIONS | _ENCODED
    model = getattr(step.component, "model", None)
    for layer in model.walk() if model is not None else ():
        columns = map(str, layer.attrs.get("columns", ()))
        read = read | (_ENCODED if layer.name.endswith("listener") else {*columns})
    return _attrs([*read, *step.requires])


def _attrs(names: Iterable[str]) -> set[str]:
    """One spelling for "token.is_sent_start" and "SENT_START", and one name for entities."""
    attrs = (name.rpartition(".")[2].upper().removeprefix("IS_") for name in names)
    return {"ENT_IOB" if attr.startswith("ENT") else attr for attr in attrs}
