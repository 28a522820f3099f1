"""Where a pipeline's files are, found without loading it."""

import json
import re
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

from .._errors import InputError

# What spaCy's components and ours save in their folders, beside weights in safetensors files.
_SAVED = re.compile(
    r"cfg|model|moves|trees|contents|patterns(\.jsonl)?|lookups\.bin|key2row|strings\.json"
    r"|vectors(\.cfg)?|(\d+-.+|arguments|taught|parser)\.safetensors|\.DS_Store"
)


def folder_of(model: str) -> Path | None:
    """An installed pipeline comes before a folder of the same name, as in `spacy.load`."""
    spec = find_spec(model) if model.isidentifier() else None
    if spec and spec.origin and (Path(spec.origin).parent / "meta.json").is_file():
        return Path(spec.origin).parent
    return Path(model) if Path(model, "config.cfg").is_file() else None  # Loading will say why.


def parts_of(*models: str | None) -> list[Path]:
    """The files and folders that loading reads. A user may keep others beside them."""
    parts: list[Path] = []
    for folder in filter(None, map(folder_of, filter(None, models))):
        if not (folder / "config.cfg").is_file():  # A package.
            parts.append(folder)
        with suppress(OSError, ValueError, KeyError, TypeError):
            components = json.loads((folder / "meta.json").read_bytes())["components"]
            own = ["config.cfg", "meta.json", "tokenizer", "vocab", *components]
            parts += [folder / name for name in own]
    return parts


def require_only_a_pipeline(out: Path) -> None:
    """Saving replaces the whole folder, so it may hold an earlier pipeline and nothing else."""
    if not out.is_dir():
        return
    own = {".DS_Store", *(part.name for part in parts_of(str(out.absolute())))}
    others = [path for path in sorted(out.iterdir()) if path.name not in own]
    inner = (path for path in sorted(out.glob("*/**/*")) if path.parent != out / "tokenizer")
    others += [path for path in inner if not (path.is_dir() or _SAVED.fullmatch(path.name))]
    if others:
        raise InputError(
            f"{out} would be replaced, but {others[0]} is no part of a pipeline. "
            "Choose a new folder."
        )
