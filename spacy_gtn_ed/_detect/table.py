"""`spacy_gtn_ed.table`: the rows of `gtn-ed detect`, from Python's own objects."""

import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain, filterfalse, islice
from os import PathLike, fspath
from typing import Any

import spacy
from spacy.language import Language
from spacy.tokens import Doc

from .._errors import InputError
from .._events import EVENTS
from .._loading import load_detector
from .._pipe.choosing import matches, named_types
from .._shipped.catalogue import BUNDLED
from .._steps.cleaning import CLEAN
from .reading.fields import Fields, field_names, requiring, stored_as, with_near
from .reading.objects import read_objects
from .reading.record_dates import DateOrder, with_dates
from .records import InputRecord, Result, Wanted, not_english_note
from .running.runner import Runner
from .who import checked
from .writing.rows import NEWS_ROLES, Table

Model = Language | str | PathLike[str] | None


def table(
    data: Iterable[str | Mapping[str, Any] | Doc],
    model: Model = None,
    *,
    types: str | Iterable[str] | None = None,
    status: str | Iterable[str] | None = None,
    min_score: float | None = None,
    text_field: str = "text",
    date_field: str | None = None,
    keep: str | Iterable[str] | None = None,
    merge: bool = False,
    title_field: str | None = None,
    date_order: str | None = None,
    near: str | None = None,
    gazetteer: str | PathLike[str] | None = None,
    who: str | Iterable[str] | None = None,
) -> list[dict[str, Any]]:
    """Return a dict for each event: the rows that `gtn-ed detect` writes with the same options.

    `data` holds texts, records or Docs, or is a DataFrame. `model` is a pipeline or its name, by
    default `load()`. Without one, Docs that hold events give those.
    """
    wanted = Wanted(as_names(types), as_names(status), min_score, merge, who=checked(as_names(who)))
    wanted = wanted._replace(near=near, gazetteer=fspath(gazetteer) if gazetteer else None)
    keep = field_names(as_names(keep))
    fields = Fields(text_field, title_field, date_field, keep)
    with results_of(data, model, wanted, fields, date_order) as (results, roles):
        layout = Table(roles, keep, merge=merge, text_field=text_field)
        return [row.cells for result in results for row in layout.rows(result)]


@contextmanager
def results_of(
    data: Any,
    model: Model,
    wanted: Wanted,
    fields: Fields,
    date_order: str | None,
    is_known: Callable[[InputRecord], bool] = lambda record: False,
) -> Iterator[tuple[Iterable[Result], Sequence[str]]]:
    """Give the results, which are made as they are read, and the roles of their arguments."""
    if wanted.min_score is not None and not 0 <= wanted.min_score <= 1:
        raise InputError(f"min_score must be from 0 to 1, not {wanted.min_score}.")
    if date_order and (date_order not in list(DateOrder) or not fields.date):
        raise InputError("date_order must be dmy, mdy or ymd, and needs date_field.")
    fields = fields._replace(near=wanted.near_field)
    records = requiring((with_near(r, fields) for r in read_objects(data, fields)), fields)
    if fields.date:
        order = DateOrder(date_order) if date_order else None
        records = with_dates(records, stored_as(fields.date, fields.text), order=order)
    records = filterfalse(is_known, records)
    if not (first := list(islice(records, 1))):
        yield [], NEWS_ROLES
        return
    records = chain(first, records)
    if model is None and first[0].doc is not None and EVENTS in first[0].doc.spans:
        results, roles = _held_events(list(records), wanted)
    else:
        model = fspath(model) if isinstance(model, PathLike) else model
        nlp = model if isinstance(model, Language) else load_detector(model)
        runner = Runner(nlp, wanted, is_private=nlp is not model)
        results, roles = chain.from_iterable(runner.run(records)), runner.roles
    foreign: list[str] = []
    yield _noting_foreign(results, foreign), roles
    if foreign:
        warnings.warn(not_english_note(len(foreign), foreign[0]), stacklevel=4)


def _noting_foreign(results: Iterable[Result], places: list[str]) -> Iterator[Result]:
    for result in results:
        if result.not_english:
            places.append(result.record.where)
        yield result


def as_names(names: str | Iterable[str] | None) -> tuple[str, ...]:
    return () if names is None else (names,) if isinstance(names, str) else tuple(names)


def _held_events(records: list[InputRecord], wanted: Wanted) -> tuple[Iterable[Result], list[str]]:
    """The events that Docs hold, and their roles. A pipeline with no detector dates and merges."""
    for record in records:
        if record.doc is None or EVENTS not in record.doc.spans:
            raise InputError(f"{record.where} holds no events, unlike the first. Name a model.")
    nlp = spacy.blank("en")
    nlp.add_pipe(CLEAN)
    unfiltered = wanted._replace(types=(), statuses=(), min_score=None)
    results = [*chain.from_iterable(Runner(nlp, unfiltered).run(records))]
    for result in results if wanted.statuses else ():
        if result.events and not any(event.status for event in result.events):
            raise InputError(
                f"{result.record.where} holds events with no status. Its model gives none, or "
                "Doc.from_docs lost them. Give the Docs as they were made, or name a model."
            )
    events = [event for result in results for event in result.events]
    roles = {argument.label for event in events for argument in event.arguments or ()}
    if roles <= set(NEWS_ROLES) and (not events or any(e.arguments is not None for e in events)):
        roles = set(NEWS_ROLES)
    wanted = wanted._replace(
        types=_among(wanted.types, {event.label for event in events}, "types"),
        statuses=_among(wanted.statuses, {e.status for e in events if e.status}, "statuses"),
    )
    return [replace(r, events=[*filter(wanted.keeps, r.events)]) for r in results], list(roles)


def _among(names: tuple[str, ...], found: set[str], kind: str) -> tuple[str, ...]:
    """Unless these are a shipped model's labels, a name that matches nothing is no mistake."""
    if found and found <= {*(shipped := BUNDLED.manifest[kind])}:
        return tuple(named_types(names, shipped, "type" if kind == "types" else "status"))
    parts = [part.strip() for name in names for part in name.split(",")]
    return (*names, *(label for part in parts for label in matches(part, list(found))))
