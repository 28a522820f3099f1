"""`spacy_gtn_ed.incidents`: the rows of `gtn-ed incidents`, from Python's own objects."""

import warnings
from collections.abc import Iterable, Mapping, Sized
from os import PathLike, fspath
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc

from .._errors import InputError
from .incidents.listing import Listing
from .incidents.reports import digest_of, report_of
from .incidents.rows import IncidentTable
from .incidents.store import open_store
from .job import model_digest
from .reading.fields import Fields, field_names
from .records import Wanted
from .table import Model, as_names, results_of
from .who import checked


def incidents(
    data: Iterable[str | Mapping[str, Any] | Doc] = (),
    model: Model = None,
    *,
    store: str | PathLike[str] | None = None,
    separate: bool = False,
    aggregates: bool = False,
    types: str | Iterable[str] | None = None,
    status: str | Iterable[str] | None = None,
    min_score: float | None = None,
    text_field: str = "text",
    title_field: str | None = None,
    date_field: str | None = None,
    date_order: str | None = None,
    keep: str | Iterable[str] | None = None,
    near: str | None = None,
    gazetteer: str | PathLike[str] | None = None,
    who: str | Iterable[str] | None = None,
) -> list[dict[str, Any]]:
    """Return a dict for each incident, with its evidence, as `gtn-ed incidents` writes it.

    `data` and `model` are as for `table`. With `separate`, articles are not joined. With
    `store`, they are added to that file, and the whole of its list is returned.
    """
    wanted = Wanted(as_names(types), as_names(status), min_score, incidents=True)
    wanted = wanted._replace(near=near, gazetteer=fspath(gazetteer) if gazetteer else None)
    wanted = wanted._replace(who=checked(as_names(who)))
    fields = Fields(text_field, title_field, date_field, field_names(as_names(keep)))
    listing = Listing(wanted, separate=separate, aggregates=aggregates)
    if store and separate:
        raise InputError("A store holds joined incidents. Give store or separate, not both.")
    with open_store(Path(store) if store else None, fields, warnings.warn) as saved:
        if isinstance(model, Language):
            name = "{lang}_{name}-{version}".format_map(model.meta)
            saved.expect(name, digest_of(name, model.pipe_labels, model.config.to_str()))
        elif store and not (isinstance(data, Sized) and len(data) == 0):
            saved.expect(name := fspath(model or "bundled"), model_digest(name))
        with results_of(data, model, wanted, fields, date_order, saved.knows) as (results, _):
            rows = listing.rows((report_of(result, fields) for result in results), saved)
            return list(map(IncidentTable(saved.keep, separate=separate).line, rows))
