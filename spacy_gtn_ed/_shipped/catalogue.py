"""Each shipped model, as its folder describes it. Nothing here needs spaCy to be imported."""

import hashlib
import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from .._errors import InputError


@dataclass(frozen=True)
class ShippedModel:
    folder: Path

    @cached_property
    def manifest(self) -> dict[str, Any]:
        """Its language, labels, encoder and checksum, and what it was built from."""
        return json.loads((self.folder / "manifest.json").read_bytes())

    def settings(self) -> dict[str, Any]:
        """The component's settings, with the `model` that the weights fit."""
        from thinc.api import Config

        return Config().from_disk(self.folder / "config.cfg")["component"]

    def files(self) -> dict[str, bytes]:
        files = {path.name: path.read_bytes() for path in (self.folder / "weights").iterdir()}
        if checksum(files) != self.manifest["sha256"]:
            raise InputError(f"The weights in {self.folder} are damaged. Reinstall spacy-gtn-ed.")
        return files


def checksum(files: dict[str, bytes]) -> str:
    digests = (hashlib.sha256(files[name]).digest() for name in sorted(files))
    return hashlib.sha256(b"".join(digests)).hexdigest()


SHIPPED = {name: ShippedModel(Path(__file__).with_name(name)) for name in ("bundled", "accurate")}
BUNDLED = SHIPPED["bundled"]
CLUES = Path(__file__).with_name("clues") / "weights.json"  # For taught types.
INCIDENT_FILES = Path(__file__).with_name("incidents")  # Its weights and lists of words.
PROBE = BUNDLED.folder / "probe.txt"  # Made-up news, to compare a tuned model with it on.
NAMING = Path(__file__).with_name("names")  # The word lists and weights of `gtn_event_names`.
PARSER_WEIGHTS = Path(__file__).with_name("parser") / "weights.safetensors"
