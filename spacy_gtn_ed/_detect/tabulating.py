"""`spacy_gtn_ed.table`: the rows of `gtn-ed detect`, from Python's own objects."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from itertools import chain, islice
from math import isnan
from os import PathLike, fspath
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc

from .._errors import InputError
from .._events import EVENTS, get_events
from .._io.bad_records import BadRecord
from .._pipe.choosing import named_types
from .._pipe.component import EventDetector
from .._pipe.loading import load, load_detector
from .._shipped.catalogue import BUNDLED
from .fields import field_names, lacking, no_such_field, stored_as
from .finder import Finder
from .reading import as_record, from_doc
from .record_dates import with_dates
from .records import InputRecord, Result
from .rows import NEWS_ROLES, Table


def table(
    data: Iterable[str | Mapping[str, Any] | Doc],
    model: Language | str | PathLike[str] | None = None,
    *,
    types: str | Iterable[str] | None = None,
    status: str | Iterable[str] | None = None,
    min_score: float | None = None,
    text_field: str = "text",
    date_field: str | None = None,
    keep: str | Iterable[str] | None = None,
    merge: bool = False,
) -> list[dict[str, Any]]:
    """Return a dict for each event: the rows that `gtn-ed detect` writes with the same options.

    `data` holds texts, records or Docs, or is a DataFrame. `model` is a pipeline or its name, by
    default `load()`. Without one, Docs that hold events give those.
    """
    if min_score is not None and not 0 <= min_score <= 1:
        raise InputError(f"min_score must be from 0 to 1, not {min_score}.")
    types, status, keep = map(_listed, (types, status, keep))
    keep = field_names(keep)
    records = _records(data, text_field, [*keep, *filter(None, [date_field])])
    if date_field:
        records = with_dates(records, stored_as(date_field, text_field))
    if not (first := list(islice(records, 1))):
        return []
    records = chain(first, records)

    def rows(results: Iterable[Result], roles: list[str]) -> list[dict[str, Any]]:
        layout = Table(roles, keep, merge=merge, text_field=text_field)
        return [row.cells for result in results for row in layout.rows(result)]

    if model is None and first[0].doc is not None and EVENTS in first[0].doc.spans:
        return rows(*_held_events(records, types, status, min_score or 0))
    if isinstance(model, Language):
        nlp = model
    else:
        nlp = load() if model is None else load_detector(fspath(model))
    with _settings_kept(nlp):
        finder = Finder(nlp, types, min_score, statuses=status, trimmed=nlp is not model)
        return rows(chain.from_iterable(finder.find(records)), finder.roles)


def _listed(names: str | Iterable[str] | None) -> list[str]:
    return [] if names is None else [names] if isinstance(names, str) else list(names)


def _records(data: Any, text_field: str, names: list[str]) -> Iterator[InputRecord]:
    """A record's id is by default its index. A named field must be in some record."""
    if hasattr(data, "columns") and hasattr(data, "to_dict"):  # Its items are its columns' names.
        data = (_without_nan(row, text_field) for row in data.to_dict("records"))
    if isinstance(data, PathLike):
        raise InputError(f"{data} is a path. Give its texts or records, or run `gtn-ed detect`.")
    problems: dict[str, str] = {}
    for index, item in enumerate([data] if isinstance(data, str | Mapping | Doc) else data):
        if isinstance(item, Doc):
            item = from_doc(item)
        elif isinstance(item, str | Mapping):
            item = {text_field: item} if isinstance(item, str) else dict(item)
        else:
            raise InputError(f"Item {index} is a {type(item).__name__}: give a text, dict or Doc.")
        try:
            record = as_record(item, index, f"Item {index}", text_field)
        except BadRecord as error:
            raise InputError(f"Item {index}: {error}.") from None
        names = lacking(record, names, text_field)
        problems = {n: problems.get(n) or no_such_field(record, n, text_field) for n in names}
        yield record
    if problems:
        raise InputError(" ".join(problems.values()))


def _without_nan(row: dict[Any, Any], text_field: str) -> dict[Any, Any]:
    """pandas reads an empty cell as NaN."""
    row = {k: None if isinstance(v, float) and isnan(v) else v for k, v in row.items()}
    return row | {text_field: ""} if row.get(text_field, "") is None else row


def _held_events(
    records: Iterable[InputRecord], types: list[str], statuses: list[str], min_score: float
) -> tuple[list[Result], list[str]]:
    """The events that Docs hold, and their roles."""
    results = []
    for record in records:
        if record.doc is None or EVENTS not in record.doc.spans:
            raise InputError(f"{record.where} holds no events, unlike the first. Name a model.")
        results.append(Result(record._replace(doc=None), sorted(get_events(record.doc))))
    events = [event for result in results for event in result.events]
    roles = {argument.label for event in events for argument in event.arguments or ()}
    if roles <= set(NEWS_ROLES) and (not events or any(e.arguments is not None for e in events)):
        roles = set(NEWS_ROLES)
    labels = _among(types, {event.label for event in events}, "types")
    states = _among(statuses, {event.status for event in events if event.status}, "statuses")
    for result in results:
        result.events[:] = [
            event
            for event in result.events
            if (not types or event.label in labels)
            and (not statuses or event.status in states)
            and (event.score is None or event.score >= min_score)
        ]
    return results, list(roles)


def _among(names: list[str], found: set[str], kind: str) -> set[str]:
    """Unless these are a shipped model's labels, a name that matches nothing is no mistake."""
    if found and found <= {*(shipped := BUNDLED.manifest[kind])}:
        usual = [label for label in shipped if label not in BUNDLED.manifest["on_request"]]
        return named_types(names, shipped, usual, "type" if kind == "types" else "status")
    chosen = set()
    for name in ",".join(names).split(","):
        with suppress(InputError):
            chosen |= named_types([name], list(found), ())
    return chosen


@contextmanager
def _settings_kept(nlp: Language) -> Iterator[None]:
    """A finder changes its pipeline, which may be the user's."""
    running = list(nlp.pipe_names)
    saved = [(p.cfg, dict(p.cfg)) for _, p in nlp.pipeline if isinstance(p, EventDetector)]
    try:
        yield
    finally:
        for cfg, settings in saved:
            cfg.update(settings)
        for name in running:
            nlp.enable_pipe(name)
