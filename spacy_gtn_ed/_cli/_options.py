"""The options that `detect` and `incidents` share, with their checks, and the job that they set."""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from importlib.util import find_spec
from inspect import Signature, signature
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from .._detect.job import Job
from .._detect.reading.fields import field_names
from .._detect.reading.own_output import may_be_input
from .._detect.reading.record_dates import DateOrder
from .._detect.reading.sources import STDIN, Format, Source, list_sources
from .._detect.records import Wanted
from .._detect.who import checked
from .._errors import InputError
from .._io.overwriting import refuse_overwrite
from .._io.pipelines import folder_of, parts_of
from .._loading import load_detector
from ._gpu import select_gpu
from ._running import note

if TYPE_CHECKING:
    from spacy.language import Language


@dataclass
class SharedOptions:
    inputs: Annotated[
        list[Path] | None,
        Argument(
            metavar="[INPUT]...",
            help="Files of texts, pages, JSON or tables, or folders. By default, standard input.",
        ),
    ] = None
    model: Annotated[
        str | None,
        Option(metavar="PIPELINE", help="accurate, a folder or a package. By default, bundled."),
    ] = None
    types: Annotated[
        list[str] | None,
        Option("--type", metavar="TYPE", help="Keep this type, like Attack, or ace. Repeatable."),
    ] = None
    statuses: Annotated[
        list[str] | None,
        Option("--status", metavar="STATUS", help="Keep this status, like actual. Repeatable."),
    ] = None
    who: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="Keep this person's or group's events. Repeatable."),
    ] = None
    min_score: Annotated[float | None, Option(help="Keep this score or more, from 0 to 1.")] = None
    format: Annotated[
        Format | None, Option(help="The input's format. By default, told from its extension.")
    ] = None
    text_field: Annotated[
        list[str] | None,
        Option(
            metavar="NAME", help="The text's column or field, like post.body. By default, text."
        ),
    ] = None
    title_field: Annotated[
        str | None, Option(metavar="NAME", help="The one that holds its headline, to read it too.")
    ] = None
    date_field: Annotated[
        str | None,
        Option(metavar="NAME", help='The one that holds its date, which settles "on Monday".'),
    ] = None
    date_order: Annotated[
        DateOrder | None, Option(help="How to read 05/06/20. By default, as other dates show.")
    ] = None
    keep: Annotated[
        list[str] | None,
        Option(metavar="NAMES", help="Copy these to each row, like url,title. Repeatable."),
    ] = None
    near: Annotated[
        str | None,
        Option(metavar="PLACE", help="The country or region of local news, or a field with one."),
    ] = None
    gazetteer: Annotated[
        Path | None,
        Option(exists=True, dir_okay=False, help="A GeoNames dump, to place villages too."),
    ] = None
    skip_bad: Annotated[bool, Option("--skip-bad", help="Skip and list bad records.")] = False
    workers: Annotated[
        int | None, Option(min=1, help="Spread the files over this many local processes.")
    ] = None
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Spread the files over your Dask cluster.")
    ] = None
    gpu_id: Annotated[int, Option(help="The GPU to use, or -1 for the CPU.")] = -1

    def __post_init__(self) -> None:
        if self.min_score is not None and not 0 <= self.min_score <= 1:
            raise InputError(f"--min-score must be from 0 to 1, not {self.min_score}.")
        if len(set(self.text_field or ())) > 1:
            raise InputError("Give --text-field once. Name a headline with --title-field.")
        if self.date_order and not self.date_field:
            raise InputError("--date-order needs --date-field.")
        if self.workers and self.scheduler:
            raise InputError(
                "Give --workers to start a cluster or --scheduler to join one, not both."
            )
        if self.cluster and not find_spec("distributed"):
            raise InputError("A cluster needs Dask: pip install 'dask[distributed]' cryptography")
        if self.workers and not find_spec("cryptography"):
            raise InputError("--workers needs a key to shut others out: pip install cryptography")

    @property
    def cluster(self) -> int | str | None:
        return self.workers or self.scheduler

    def sources(self, output: Path | None) -> list[Source]:
        """The inputs, none of which `output` would destroy."""
        sources = list_sources(self.inputs or [STDIN], self.format, note)
        files = [sys.stdin if source.path == STDIN else source.path for source in sources]
        files += [self.gazetteer] if self.gazetteer else []
        refuse_overwrite([output or sys.stdout], [*files, *parts_of(self.model)])
        if output and any(source.is_stream for source in sources) and may_be_input(output):
            raise InputError(
                f"{output} is not from gtn-ed, and may be what is piped in. Choose another name."
            )
        return sources

    def job(self, **wanted: Any) -> Job:
        """`wanted` is what the command itself adds to the filters."""
        model = "bundled" if self.model is None else self.model
        if self.model and self.cluster and folder_of(model) == Path(model):
            model = str(Path(model).absolute())  # A worker has a working directory of its own.
        wanted |= {
            "who": checked(self.who or ()),
            "near": self.near,
            "gazetteer": self.gazetteer and str(self.gazetteer.absolute()),
        }
        return Job(
            _load,
            model,
            self.gpu_id,
            Wanted(tuple(self.types or ()), tuple(self.statuses or ()), self.min_score, **wanted),
            text_field=self.text_field[0] if self.text_field else "text",
            skip_bad=self.skip_bad,
            date_field=self.date_field,
            keep=field_names(self.keep or ()),
            only_kept=bool(self.keep),
            title_field=self.title_field,
            date_order=self.date_order,
        )


def with_shared_options(command: Callable[..., None]) -> Callable[..., None]:
    """Show Typer each shared option in place of a command's first parameter."""
    shared = signature(SharedOptions).parameters
    _, *own = signature(command).parameters.values()

    @wraps(command)
    def run(**given: Any) -> None:
        command(
            SharedOptions(**{name: given.pop(name) for name in shared if name in given}), **given
        )

    inputs, *others = shared.values()
    run.__signature__ = Signature([inputs, *own, *others])  # type: ignore[attr-defined]
    return run


def require_writer(format: str | None) -> None:
    if format and format.lower() == "parquet" and not find_spec("pyarrow"):
        raise InputError("Parquet needs PyArrow: pip install pyarrow")


def _load(model: str, gpu_id: int) -> "Language":
    select_gpu(gpu_id)
    return load_detector(model)
