"""One stage of the accurate model's training: `gtn-ed train`, from the last stage's weights."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import safetensors.torch
import srsly
import typer
from spacy.language import Language
from spacy.util import registry

from spacy_gtn_ed._cli.train import ACCEPT_OVERRIDES, train
from spacy_gtn_ed._layers.shim import shim_of
from spacy_gtn_ed._layers.transformer_shim import ADAPTERS, EncoderShim
from spacy_gtn_ed._pipe.component import FACTORY
from spacy_gtn_ed._pipe.scorer import WEIGHTS

_CONFIG = Path(__file__).parents[1] / "configs" / "accurate.cfg"


@registry.callbacks("start_from")
def start_from(folder: str) -> Callable[[Language], Language]:
    """For `initialize.after_init`. Unlike a sourced component, it goes on with the adapters."""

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


def main(
    corpus: Path,
    dev: Path,
    out: Path,
    steps: Annotated[int, typer.Option()],
    rate: Annotated[float, typer.Option(help="The highest learning rate.")],
    decay: Annotated[int, typer.Option(help="The step at which that would reach zero.")],
    start: Annotated[Path | None, typer.Option(help="The pipeline of the stage before.")] = None,
    gpu_id: int = -1,
) -> None:
    """Keep the last step, whatever dev says: a later stage may be what lowers the rate."""
    settings = {
        "training.max_steps": steps,
        "training.eval_frequency": steps,
        "training.optimizer.learn_rate.initial_rate": rate,
        "training.optimizer.learn_rate.total_steps": decay,
        "training.score_weights": {f"spans_events_{name}": 0.0 for name in WEIGHTS},
    }
    if start:
        folder = str(start / FACTORY)
        settings["initialize.after_init"] = {"@callbacks": "start_from", "folder": folder}
    arguments = [corpus, dev, out, "--config", _CONFIG, "--parser", "en_core_web_sm"]
    arguments += ["--checkpoints", f"{out}-state", "--gpu-id", gpu_id]
    arguments += [
        part for key, value in settings.items() for part in (f"--{key}", json.dumps(value))
    ]
    app = typer.Typer(add_completion=False)
    app.command(context_settings=ACCEPT_OVERRIDES)(train)
    app(list(map(str, arguments)))


if __name__ == "__main__":
    typer.run(main)
