"""Tell what `detect` wrote from the text that lies beside it."""

import json
import re
import sys
from pathlib import Path

from ..._io.bad_records import BadRecord
from ..._io.overwriting import is_same
from ..._io.reading import name_of, opened, read_bytes
from ..records import COLUMNS, MAX_CHARACTERS

STAMPS = ".gtn-ed"  # In an archive: for each finished shard, what it was made from.

_CSV_HEADER = re.compile(",".join(["id", *COLUMNS]).encode() + b"($|,status,date)")
_PAGE = b'<meta name="generator" content="gtn-ed detect">'


def own_outputs(files: list[Path]) -> set[Path]:
    """Those to leave out of a folder. If it holds nothing else, all but pages are read again."""
    verdicts = {file: _is_output(file) for file in files}
    is_mixed = False in verdicts.values()
    ours = {f for f in files if verdicts[f] and (is_mixed or is_own_page(f))}
    return ours | {f for f in files if is_same(f, sys.stdout)}


def is_own_page(file: Path) -> bool:
    return name_of(file).endswith((".html", ".htm")) and bool(_is_output(file))


def _is_output(file: Path) -> bool | None:
    """None if nothing in it tells."""
    try:
        match Path(name_of(file)).suffix:
            case ".csv":
                first = read_bytes(file, first=100).removeprefix(b"\xef\xbb\xbf").splitlines()
                return bool(_CSV_HEADER.match(first[0])) if first else None
            case ".parquet":
                from pyarrow.parquet import read_schema

                return bool(_CSV_HEADER.match(",".join(read_schema(file).names).encode()))
            case ".html" | ".htm":
                return _PAGE in read_bytes(file, first=20_000)
            case ".spacy":
                return _holds_records(file)
            case ".jsonl" | ".ndjson" | ".json":
                return _has_our_spans(file)
    except (BadRecord, ImportError, LookupError, OSError, RecursionError, TypeError, ValueError):
        pass  # Reading it will name the damage.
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
    """Whether it holds anything but what `detect` wrote."""
    return file.is_file() and file.stat().st_size > 0 and _is_output(file) is False
