"""`gtn-ed convert`: from annotation files to a parsed corpus."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from .._corpus.convert import Outputs, check, write
from .._corpus.labels import read_label_map
from .._corpus.readers import FORMATS
from .._corpus.reading import read_records
from .._corpus.report import Report
from .._corpus.splits import PARTS, read_ids, read_split, split_by_ids, split_by_ratios
from .._display.terminal import progress_bar
from .._errors import InputError
from .._io.bad_records import printable
from .._io.overwriting import refuse_overwrite
from .._io.pipelines import parts_of
from .._loading import is_package, load_pipeline


def convert(
    source: Annotated[Path, Argument(metavar="INPUT", help="An annotated file, folder or zip.")],
    output: Annotated[
        Path, Argument(metavar="OUTPUT", help="A .spacy file, or with --split a folder.")
    ],
    format: Annotated[
        str | None, Option(help=f"One of {', '.join(FORMATS)}. By default, told from the content.")
    ] = None,
    parser: Annotated[
        str, Option(help="The pipeline that parses the text: a package or a folder.")
    ] = "en_core_web_sm",
    split: Annotated[
        str | None,
        Option(
            help="Write train.spacy, dev.spacy and test.spacy. Takes ratios such as 70/10/20, "
            "a folder of train.txt, dev.txt and test.txt id lists, or a CSV of part and id."
        ),
    ] = None,
    seed: Annotated[int, Option(help="The seed of a split by ratios.")] = 0,
    ids: Annotated[
        Path | None, Option(help="Keep only the documents that this file lists, one a line.")
    ] = None,
    labels: Annotated[
        Path | None, Option(help="A file of the labels to keep, one a line. OLD = NEW renames one.")
    ] = None,
    keep_parse: Annotated[
        bool, Option("--keep-parse", help="Keep the input's tags and parse (JMEE, DocBin).")
    ] = False,
    spans_key: Annotated[
        str | None,
        Option(help="Where the triggers are: a DocBin's spans key or ents, or doccano's field."),
    ] = None,
    utf16: Annotated[
        bool, Option("--utf16", help="The annotation tool counted UTF-16 units.")
    ] = False,
    skip_bad: Annotated[
        bool, Option("--skip-bad", help="Skip and list bad records and ids not found.")
    ] = False,
    max_dropped: Annotated[
        float, Option(min=0, max=100, help="The percentage of triggers that may be dropped.")
    ] = 5.0,
    allow_empty: Annotated[
        bool, Option("--allow-empty", help="Write a corpus with no documents or triggers.")
    ] = False,
) -> None:
    """Convert annotated text to a parsed corpus, and report what became of each trigger."""
    targets = _targets(output, is_split=split is not None)
    refuse_overwrite(targets, [None if source.is_dir() else source, ids, labels, *parts_of(parser)])
    plan = None if split is None else read_split(split)
    listed = None if ids is None else read_ids(ids)
    label_map = None if labels is None else read_label_map(labels)
    report = Report()
    with progress_bar() as bar:
        task = bar.add_task("Reading", total=None)
        records = read_records(
            source, report, format=format, spans_key=spans_key, skip_bad=skip_bad, labels=label_map
        )
        if report.format == "docbin":  # No other format is read from a folder's .spacy files.
            refuse_overwrite(targets, [source])
        if listed is not None:
            records = split_by_ids(records, {"": listed}, report, skip_missing=skip_bad)[""]
        if plan is None:
            outputs: Outputs = {output: records}
        else:
            parts = (
                split_by_ratios(records, plan, seed)
                if isinstance(plan, list)
                else split_by_ids(records, plan, report, skip_missing=skip_bad)
            )
            outputs = {output / f"{name}.spacy": part for name, part in parts.items()}
            for name in PARTS:
                if name not in parts and (stale := output / f"{name}.spacy").exists():
                    report.warnings.append(f"{stale} is not from this split, and may overlap it.")
        records = [record for part in outputs.values() for record in part]
        if keep_parse and (bare := next((r for r in records if r.parse is None), None)):
            raise InputError(
                printable(f"{bare.where}: there is no parse for --keep-parse to keep.")
            )
        check(
            outputs,
            report,
            labels=label_map,
            utf16=utf16,
            max_dropped=max_dropped,
            allow_empty=allow_empty,
        )

        nlp = load_pipeline(parser)
        bar.update(task, description="Parsing", total=sum(len(r.text) for r in records))
        write(
            outputs,
            nlp,
            parser if is_package(parser) else str(Path(parser).resolve()),
            report,
            keep_parse=keep_parse,
            progress=lambda characters: bar.advance(task, characters),
        )
    typer.echo(report)


def _targets(output: Path, *, is_split: bool) -> list[Path]:
    has_suffix = output.suffix.lower() == ".spacy"
    if is_split and (output.is_file() or (has_suffix and not output.is_dir())):
        raise InputError(f"--split writes several files, so OUTPUT must be a folder, not {output}.")
    if not is_split and output.is_dir():
        raise InputError(f"{output} is a folder. Name a .spacy file, or add --split.")
    if not is_split and output.suffix != ".spacy":  # spaCy's own reader passes over other names.
        raise InputError(f"The output's name must end in .spacy, unlike {output}.")
    return [output / f"{name}.spacy" for name in PARTS] if is_split else [output]
