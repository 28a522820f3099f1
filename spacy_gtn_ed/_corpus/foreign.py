"""Say what an input is, when it is not something that we read."""

import re
import zipfile
from contextlib import suppress
from pathlib import Path
from typing import Any

from .._io.bad_records import BadRecord
from .._io.reading import name_of, read_bytes

ZIP = "a zip archive, which is read only as INPUT itself"

_BINARY = {
    rb"%PDF-": "a PDF",
    rb"\xd0\xcf\x11\xe0": "an Excel or Word file",
    rb"PK(\x03\x04|\x05\x06)": ZIP,
    rb"\x1f\x8b": "a gzip archive whose name does not end in .gz",
    rb"BZh\d1AY": "a bzip2 archive",
    rb"\xfd7zXZ": "an xz archive",
    rb"\x28\xb5\x2f\xfd": "a Zstandard archive",
    rb"7z\xbc\xaf": "a 7-Zip archive",
    rb"Rar!\x1a": "a RAR archive",
    rb".{257}ustar(\x00|  \x00)": "a tar archive",
    rb"PAR1\x15": "a Parquet table",
    rb"ARROW1\x00|\xff\xff\xff\xff": "an Arrow table",
    rb"SQLite format 3\x00": "an SQLite database",
    rb"\x80[\x02-\x05]": "a Python pickle",
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a": "an image",
}
_OFFICE = {
    "xl/workbook.xml": "an Excel workbook",
    "word/document.xml": "a Word document",
    "ppt/presentation.xml": "a PowerPoint file",
    "content.xml": "an OpenDocument file",
}
_TEXT = {
    r"version https://git-lfs": "a Git LFS pointer, without the file's content",
    r"#FORMAT=WebAnno": "WebAnno TSV",
    r"\{\\rtf": "an RTF document",
    r"(?i:<!doctype html|<html)": "an HTML page",
    r"<.*<xmi:XMI": "UIMA XMI",
    r"<[?!\w]": "XML",
    r"(#[^\n]*\n)*1(\t[^\t\n]+){9}\r?\n": "CoNLL-U, which holds a parse and no events",
}
_FIELDS = {
    "evt_triggers": "the RAMS format",
    "ner_tags": "Hugging Face's tokens and tags",
    "paragraphs": "spaCy 2's training JSON, or SQuAD",
    "cats": "a classification of whole texts",
}


def binary_kind(file: Path) -> str | None:
    start = first_bytes(file)
    if start.startswith(b"PK"):
        with suppress(zipfile.BadZipFile), zipfile.ZipFile(file) as archive:
            for name in _OFFICE.keys() & archive.namelist():
                return _OFFICE[name]
    return marked_kind(start)


def marked_kind(start: bytes) -> str | None:
    """What the first bytes alone show."""
    return next((kind for mark, kind in _BINARY.items() if re.match(mark, start, re.DOTALL)), None)


def file_kind(file: Path) -> str | None:
    """Return nothing for what may be JSON or is not UTF-8: the JSON reader knows what is wrong."""
    if kind := binary_kind(file):
        return kind
    start = first_bytes(file).decode("utf-8-sig", errors="replace").lstrip()
    for mark, kind in _TEXT.items():
        if re.match(mark, start, re.DOTALL):
            return kind
    name = name_of(file)
    if not start or start[0] in "[{" or "\0" in start or name.endswith((".json", ".jsonl")):
        return None
    is_table = name.endswith((".csv", ".tsv", ".conll"))
    return "a table with no column of BIO tags" if is_table else "plain text, with no annotation"


def record_kind(item: dict[str, Any]) -> str | None:
    """For a JSON record that no reader takes."""
    if "text" in item and any(item.get(key) for key in ("label", "labels")):
        return _FIELDS["cats"]
    return next((kind for key, kind in _FIELDS.items() if key in item), None)


def first_bytes(file: Path, count: int = 4096) -> bytes:
    try:
        return read_bytes(file, first=count)
    except BadRecord:  # The reader reports a damaged gzip file.
        return b""
