"""Which files to read, what to call them, and in which format."""

import os
from collections.abc import Callable
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from ..._errors import InputError
from ..._io.reading import list_files, name_of
from ..records import counted
from .own_output import is_never_input, own_outputs

STDIN = Path("-")


class Format(StrEnum):
    text = "text"
    lines = "lines"
    jsonl = "jsonl"
    csv = "csv"
    excel = "excel"
    parquet = "parquet"
    docbin = "docbin"


_BY_SUFFIX: dict[str, Format | None] = {
    ".txt": None,  # Excel saves tables so too.
    ".html": Format.text,
    ".htm": Format.text,
    ".jsonl": Format.jsonl,
    ".ndjson": Format.jsonl,
    ".json": Format.jsonl,
    ".csv": Format.csv,
    ".tsv": Format.csv,
    **dict.fromkeys([".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"], Format.excel),
    ".parquet": Format.parquet,
    ".spacy": Format.docbin,
    ".zip": None,  # Each file in it has its own.
}


class Source(NamedTuple):
    path: Path
    name: str  # For ids and shards: the same from any working directory.
    format: Format | None  # None leaves it to the first lines.
    packed_as: str = ""  # Its place in a zip file, if `path` is an unpacked copy.

    @property
    def is_stream(self) -> bool:
        return self.path == STDIN or (self.path.exists() and not self.path.is_file())

    @property
    def is_zip(self) -> bool:
        return self.path.suffix.lower() == ".zip"

    @property
    def is_dangling(self) -> bool:
        return self.path.is_symlink() and not self.path.exists()

    @property
    def shown(self) -> str:
        return "standard input" if self.path == STDIN else self.packed_as or str(self.path)


def list_sources(
    inputs: list[Path], format: Format | None, note: Callable[[str], None]
) -> list[Source]:
    paths: list[Path] = []
    for path in inputs:
        if path != STDIN and not path.exists():
            hint = " To give a text itself, pipe it in." if " " in str(path) else ""
            raise InputError(f"There is no file or folder {path}.{hint}")
        if path.is_file() and is_never_input(path):
            raise InputError(f"{path} is a result that gtn-ed wrote. Give the texts themselves.")
        paths += _in_folder(path, format, note) if path != STDIN and path.is_dir() else [path]
    # Names start below the deepest folder that holds every input.
    named = [Path(os.path.abspath(path)) for path in inputs if path != STDIN]
    folders = [path if path.is_dir() else path.parent for path in named]
    root = os.path.commonpath(folders) if len({path.anchor for path in folders}) == 1 else None
    sources: dict[str, Source] = {}  # A file that two inputs name is read once.
    for path in paths:
        name = "stdin" if path == STDIN else os.path.relpath(path, root) if root else str(path)
        source = Source(path, Path(name).as_posix(), format or _format_of(path))
        sources.setdefault("" if path == STDIN else name, source)
    return list(sources.values())


def _in_folder(folder: Path, format: Format | None, note: Callable[[str], None]) -> list[Path]:
    files = [file for file in list_files(folder) if file.name != "_SUCCESS"]
    # A dangling link with no extension may stand for a whole folder.
    known = [f for f in files if format or has_known_suffix(f) or not (f.suffix or f.exists())]
    if not known:
        raise InputError(
            f"{folder} holds no file that ends in {', '.join(_BY_SUFFIX)}. "
            "With --format, every file in a folder is read."
        )
    if others := sorted(set(files).difference(known)):
        note(f"Left out {counted(len(others), 'file')} of unknown format, such as {others[0]}.")
    if outputs := own_outputs(known):
        first = min(outputs)
        note(f"Left out {counted(len(outputs), 'file')} of gtn-ed's own output, such as {first}.")
    return [file for file in known if file not in outputs]


def has_known_suffix(path: Path) -> bool:
    return Path(name_of(path)).suffix in _BY_SUFFIX


def _format_of(path: Path) -> Format | None:
    return _BY_SUFFIX.get(Path(name_of(path)).suffix)
