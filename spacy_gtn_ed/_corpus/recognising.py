"""Tell an input's format from its content."""

import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from .._errors import InputError
from .._io.bad_records import BadRecord, place, printable
from .._io.json_values import json_values
from .._io.reading import name_of
from .foreign import file_kind, first_bytes, record_kind
from .readers import FILE_READERS, FORMATS, JSON_READERS, conll

_JSON_START = re.compile(rb'(\xef\xbb\xbf)?\s*(\[\s*)?\{\s*"')
_SAMPLE = 100  # The records to recognise a format by.


def recognise(path: Path, files: list[Path]) -> str:
    found = {
        name
        for name, reader in FILE_READERS.items()
        if reader is not conll and reader.matches(path, files)
    }
    if path.is_file() and found:
        return found.pop()
    problem = ""
    values = (
        (f, *pair) for f in json_files(path, files) for pair in islice(json_values(f), _SAMPLE)
    )
    votes: list[set[str]] = []
    for file, line, value in islice(values, 10 * _SAMPLE):
        item = value if isinstance(value, dict) else {}
        if names := {name for name, reader in JSON_READERS.items() if reader.matches(item)}:
            votes.append(names)
        elif not problem:
            problem = _problem(file, line, value)
    if votes:
        found |= set.intersection(*votes) or set.union(*votes)
    # Columns beside another format were most likely made from it, and a DocBin by an earlier run.
    if found <= {"docbin"} and conll.matches(path, files):
        return "conll"
    if len(found) > 1:
        found.discard("docbin")
    if len(found) == 1:
        return found.pop()
    if found:
        names_found = " or ".join(sorted(found))
        raise InputError(f"{path} could be {names_found}. Choose one with --format.")
    if not problem:
        kinds = {kind: file for file in files[_SAMPLE::-1] if (kind := file_kind(file))}
        named = "".join(f" {file} is {kind}." for kind, file in islice(kinds.items(), 3))
        problem = f"{path} holds no annotated document.{named}"
    raise unrecognised(problem)


def unrecognised(problem: str) -> InputError:
    return InputError(
        printable(f"{problem} The format was not recognised; --format takes {', '.join(FORMATS)}.")
    )


def _problem(file: Path, line: int | None, value: object) -> str:
    if kind := record_kind(value) if isinstance(value, dict) else file_kind(file):
        return f"{file} is {kind}."
    if isinstance(value, dict):
        value = f"no format has the fields {list(value)[:10]}"
    elif not isinstance(value, BadRecord):
        value = "it is not an object with fields"
    return f"{place(file, line)}: {value}."


def json_files(path: Path, files: list[Path]) -> Iterator[Path]:
    for file in files:
        is_named = file == path or name_of(file).endswith((".json", ".jsonl", ".ndjson"))
        if is_named or _JSON_START.match(first_bytes(file)):
            yield file
