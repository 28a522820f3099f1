"""`gtn-ed train`, starting from the adapters and other weights of an earlier stage."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import safetensors.torch
import srsly
import typer
from spacy.language import Language
from spacy.util import registry

from spacy_gtn_ed._cli.train import ACCEPT_OVERRIDES, train
from spacy_gtn_ed._layers.shim import shim_of
from spacy_gtn_ed._layers.transformer_shim import ADAPTERS, EncoderShim
from spacy_gtn_ed._pipe.component import FACTORY


@registry.callbacks("start_from")
def start_from(folder: str) -> Callable[[Language], Language]:
    """For `initialize.after_init`. A layer that the folder's detector lacks starts afresh."""

    def copy_weights(nlp: Language) -> Language:
        detector: Any = nlp.get_pipe(FACTORY)
        files = {path.name: path.read_bytes() for path in Path(folder).iterdir()}
        if json.loads(files["cfg"])["labels"] != list(detector.labels):
            raise SystemExit(f"Error: {folder} has other types than the corpus.")
        for model, file in ((detector.model, "0-graph"), (detector.learned.tagger, "arguments")):
            shim, saved = shim_of(model), safetensors.torch.load(files[f"{file}.safetensors"])
            shim.build(shim.tables | {"deps": saved["table:deps"].numpy()})
            shim.module.load_state_dict(saved, strict=False)
        ((record,),) = filter(None, srsly.msgpack_loads(files["model"])["shims"])
        shims = (shim for layer in detector.model.walk() for shim in layer.shims)
        (encoder,) = (shim for shim in shims if isinstance(shim, EncoderShim))
        encoder._adapters.load(safetensors.torch.load(srsly.msgpack_loads(record)[ADAPTERS]))
        return nlp

    return copy_weights


if __name__ == "__main__":
    app = typer.Typer(add_completion=False)
    app.command(context_settings=ACCEPT_OVERRIDES)(train)
    app()
