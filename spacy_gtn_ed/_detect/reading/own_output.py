"""Tell what `detect` or `incidents` wrote from the text that lies beside it."""

import json
import re
import sys
from contextlib import suppress
from pathlib import Path

from ..._io.bad_records import BadRecord
from ..._io.overwriting import is_same
from ..._io.reading import name_of, opened, read_bytes
from ..records import COLUMNS, MAX_CHARACTERS

STAMPS = ".gtn-ed"  # In an archive: for each finished shard, what it was made from.

_CSV_HEADER = re.compile(",".join(["id", *COLUMNS]).encode() + b"($|,status,date)")
_PAGE = re.compile(b'<meta name="generator" content="gtn-ed (detect|incidents)">')
_INCIDENTS = re.compile(
    rb'incident,label,status,score,date,reported,|{"incident": "\w{16}", "label"'
    rb'|{"type": "FeatureCollection", "generator": "gtn-ed'
)
# Reading the file will name any of these.
_DAMAGE = (BadRecord, ImportError, LookupError, OSError, RecursionError, TypeError, ValueError)


def own_outputs(files: list[Path]) -> set[Path]:
    """Those to leave out of a folder. If it holds nothing else, those with texts are read."""
    verdicts = {file: _is_output(file) for file in files}
    is_mixed = False in verdicts.values()
    ours = {f for f in files if verdicts[f] and (is_mixed or is_never_input(f))}
    return ours | {f for f in files if is_same(f, sys.stdout)}


def is_never_input(file: Path) -> bool:
    """A page of ours, or a list of incidents. Neither holds the texts as they were given."""
    with suppress(*_DAMAGE):
        if name_of(file).endswith((".html", ".htm")):
            return bool(_PAGE.search(read_bytes(file, first=20_000)))
        return bool(_INCIDENTS.match(_header(file)))
    return False


def _header(file: Path) -> bytes:
    if not name_of(file).endswith(".parquet"):
        return read_bytes(file, first=100).removeprefix(b"\xef\xbb\xbf")
    from pyarrow.parquet import read_schema

    return ",".join(read_schema(file).names).encode()


def _is_output(file: Path) -> bool | None:
    """None if nothing in it tells."""
    if is_never_input(file):
        return True
    with suppress(*_DAMAGE):
        match Path(name_of(file)).suffix:
            case ".csv" | ".parquet":
                first = _header(file).splitlines()
                return bool(_CSV_HEADER.match(first[0])) if first else None
            case ".spacy":
                return _holds_records(file)
            case ".jsonl" | ".ndjson" | ".json":
                return _has_our_spans(file)
    return False


def _has_our_spans(file: Path) -> bool | None:
    with opened(file) as content:
        while (start := content.read(7)) == b'{"id": ':
            if spans := json.loads(start + content.readline(MAX_CHARACTERS))["spans"]:
                return set(COLUMNS) <= set(spans[0])
    if start:
        return False
    return any((folder / STAMPS).is_dir() for folder in file.parents) or None  # It has no event.


def _holds_records(file: Path) -> bool | None:
    from spacy.vocab import Vocab

    from ..._corpus.store import read_docs

    return next(("record" in doc.user_data for doc in read_docs(file, Vocab())), None)


def may_be_input(file: Path) -> bool:
    """Whether it holds anything but our own output."""
    return file.is_file() and file.stat().st_size > 0 and _is_output(file) is False
