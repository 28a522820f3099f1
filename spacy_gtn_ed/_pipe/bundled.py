"""Give the bundled weights to a detector whose language and networks they fit."""

from functools import cache
from typing import Any

import torch
from spacy.tokens import Doc
from spacy.util import registry
from thinc.api import Model

from .._layers.shim import shim_of
from .._shipped.catalogue import BUNDLED
from .learned import Learned

_ENCODER = "1-bilstm.safetensors"
_WARM_TABLE_RATE = 0.1  # At the full rate, they learn a small corpus by heart.


def load_bundled(learned: Learned) -> bool:
    """Say whether they fit. With other settings for arguments, they give triggers alone."""
    if learned.vocab.lang != BUNDLED.manifest["lang"] or not _fits("model", learned.model):
        return False
    with torch.random.fork_rng(devices=[]):  # Leave a seeded run as it would be.
        learned.restore(BUNDLED.files(), arguments=_fits("argument_model", learned.argument_model))
    learned.is_preset = True
    return True


def take_bundled_encoder(learned: Learned, docs: list[Doc]) -> None:
    """Replace a new encoder of the same settings. It keeps its features and gains the words."""
    encoder = learned.model.get_ref("encoder")
    bundled = registry.resolve({"model": BUNDLED.settings()["model"]["encoder"]})["model"]
    if learned.vocab.lang == BUNDLED.manifest["lang"] and _settings(encoder) == _settings(bundled):
        shim_of(encoder).from_bytes(BUNDLED.files()[_ENCODER])
        encoder.attrs["grow"](encoder, docs, every_feature=True)
        shim_of(encoder).table_rate = _WARM_TABLE_RATE


def _fits(setting: str, model: Model | None) -> bool:
    return model is not None and _settings(model) == _bundled_settings(setting)


@cache
def _bundled_settings(setting: str) -> list[Any]:
    return _settings(registry.resolve({"model": BUNDLED.settings()[setting]})["model"])


def _settings(model: Model) -> list[Any]:
    return [[getattr(shim, "settings", None) for shim in layer.shims] for layer in model.walk()]
