"""`gtn-ed train`."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain, count
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event
from typing import Annotated, Any

import typer
from typer import Argument, Option

from .._errors import InputError
from .._internals import parse_overrides
from .._io.atomic import atomic_folder
from .._io.overwriting import refuse_overwrite
from .._io.pipelines import parts_of, require_only_a_pipeline
from .._loading import load_pipeline
from .._shipped.catalogue import BUNDLED
from ._gpu import select_gpu

ACCEPT_OVERRIDES = {"allow_extra_args": True, "ignore_unknown_options": True}


def train(
    context: typer.Context,
    train_path: Annotated[Path, Argument(metavar="TRAIN.spacy", show_default=False)],
    dev_path: Annotated[Path, Argument(metavar="DEV.spacy", show_default=False)],
    out: Annotated[Path, Argument(metavar="OUT", help="The pipeline's folder.")],
    config: Annotated[
        str | None,
        Option(help="A config file, or a name such as default, transformer or paper-model1."),
    ] = None,
    transformer: Annotated[
        str | None, Option(help="Fine-tune this Hugging Face encoder: a name or a folder.")
    ] = None,
    bfloat16: Annotated[
        bool, Option("--bfloat16", help="Run the transformer in bfloat16, on CPU or GPU.")
    ] = False,
    vectors: Annotated[
        str | None, Option(help="Copy word vectors from this pipeline, such as en_core_web_lg.")
    ] = None,
    from_bundled: Annotated[
        bool, Option("--from-bundled", help="Fine-tune the bundled model; types may be new.")
    ] = False,
    triggers_only: Annotated[
        bool, Option("--triggers-only", help="Learn no arguments and no status.")
    ] = False,
    gold_entities: Annotated[
        bool, Option("--gold-entities", help="Train on the corpus's gold entities.")
    ] = False,
    parser: Annotated[
        str | None, Option(help="Where the corpus's parser is now, if it has moved.")
    ] = None,
    gpu_id: Annotated[int, Option(help="The GPU to use, or -1 for the CPU.")] = -1,
    checkpoints: Annotated[
        Path | None,
        Option(help="Keep the run's state in this folder, and go on from it if it is there."),
    ] = None,
) -> None:
    """Train a detector, and save it behind the corpus's parser as one pipeline.

    Other options override the config, as in `spacy train`: --training.max_steps 2000
    """
    from .._inspect.run_notes import doubts_about_dev, mismatches, shared_origin, survival
    from .._layers.vectors import PIPELINE
    from .._pipe import training

    config = config or ("transformer" if transformer else "default")
    if from_bundled and (vectors or transformer):
        raise InputError("The bundled model has its own vectors, and takes no transformer.")
    overrides = _parse_overrides(context.args)
    require_only_a_pipeline(out)
    if checkpoints:
        _check_checkpoints(checkpoints, out)
    origin = shared_origin(train_path, dev_path)
    if not (parser := parser or (origin.parser if origin else None)):
        raise InputError(
            f"{train_path} does not say which parser made it. Pass it through `gtn-ed convert`, "
            "or name that parser with --parser."
        )
    config_file = [Path(config)] if Path(config).is_file() else []
    refuse_overwrite([out], [train_path, dev_path, *parts_of(parser, vectors), *config_file])
    select_gpu(gpu_id)
    nlp = load_pipeline(parser)
    given: dict[str, Any] = {"paths.train": str(train_path), "paths.dev": str(dev_path)}
    given["nlp.lang"] = nlp.lang
    if gold_entities:
        given["corpora.train.gold_entities"] = True
    parts = ("model", "argument_model") if from_bundled and config in ("default", "bundled") else ()
    models = {part: BUNDLED.settings()[part] for part in parts}
    settings = training.load_config(config, given | overrides, models)
    name = training.detector_name(settings)
    encoder = settings["components"][name].get("model", {}).get("encoder", {})
    _set_encoder(encoder, config, vectors, transformer, bfloat16)
    if encoder.get("vectors") == PIPELINE:
        if not nlp.vocab.vectors.size:
            raise InputError(f"{parser} has no word vectors. Name some with --vectors.")
        settings["initialize"]["vectors"] = parser
    if triggers_only:
        settings["components"][name]["argument_model"] = None
    if from_bundled:
        settings["initialize"]["components"].setdefault(name, {})["from_bundled"] = True
    for note in mismatches(origin, parser, nlp.meta["version"], gold_entities):
        typer.echo(f"Note: the detector learns from {note}. That may cost accuracy.", err=True)
    for doubt in doubts_about_dev(train_path, dev_path):
        typer.echo(f"Warning: {doubt}", err=True)
    with (
        atomic_folder(out) as folder,
        TemporaryDirectory(dir=folder.parent) as scratch,
        _stopping_gently(kept := checkpoints or Path(scratch)) as stop,
    ):
        kept.mkdir(parents=True, exist_ok=True)
        trained = training.train_best(
            settings, kept, gpu_id=gpu_id, stop=stop, resumable=bool(checkpoints)
        )
        training.assemble(nlp, trained).to_disk(folder)
        f1 = trained.meta["performance"].get(f"spans_{trained.get_pipe(name).key}_f") or 0  # type: ignore[attr-defined]
        result = f"The best checkpoint (dev F1 {100 * f1:.1f}), behind {parser}, is in"
        if stop.is_set():
            typer.echo(f"Stopped. {result} {_keep_unfinished(folder, out)}.", err=True)
            raise typer.Exit(130)
    typer.echo(f"{result} {out}.")
    typer.echo("Open it with spacy.load." if f1 else "It finds no trigger of dev: train it longer.")
    if from_bundled:
        typer.echo(survival(nlp, trained.get_pipe(name), dev_path))


@contextmanager
def _stopping_gently(checkpoints: Path) -> Iterator[Event]:
    """Once there is a checkpoint to lose, Ctrl-C and SIGTERM only set the event."""
    stop = Event()

    def ask(*_: object) -> None:
        if not stop.is_set() and not any(checkpoints.iterdir()):
            raise KeyboardInterrupt
        stop.set()

    before = {number: signal.signal(number, ask) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield stop
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def _keep_unfinished(folder: Path, out: Path) -> Path:
    """It replaces nothing: an earlier pipeline may well be the better one."""
    beside = (Path(f"{out.resolve()}-stopped-{number}") for number in count(1))
    free = next(path for path in chain([out], beside) if not path.exists())
    folder.rename(free.resolve())
    return free


def _parse_overrides(arguments: list[str]) -> dict[str, Any]:
    for option in (text.partition("=")[0] for text in arguments if text.startswith("--")):
        if "." not in option:
            raise InputError(
                f"There is no option {option}. `gtn-ed train --help` lists them. A setting of the "
                "config is named with its section, as in --system.seed 1."
            )
    return parse_overrides(arguments)


def _set_encoder(
    encoder: dict[str, Any], config: str, vectors: str | None, name: str | None, bfloat16: bool
) -> None:
    if (name or bfloat16) and "transformer" not in encoder:
        option = "--transformer" if name else "--bfloat16"
        raise InputError(f"{option} needs a detector that owns a transformer. {config} has none.")
    if vectors and "transformer" in encoder:
        raise InputError("A transformer has its own vectors. Leave out --vectors.")
    if vectors:
        encoder["vectors"] = vectors
    if name:
        if name != encoder["transformer"].get("name"):  # A revision is of one encoder.
            encoder["transformer"].pop("revision", None)
        encoder["transformer"]["name"] = name
    if bfloat16:
        encoder["transformer"]["bfloat16"] = True


def _check_checkpoints(folder: Path, out: Path) -> None:
    if folder.resolve().is_relative_to(out.resolve()):
        raise InputError(f"{out} is replaced at the end. Put --checkpoints outside it.")
    if (folder / "best").exists() and not (folder / "last.safetensors").exists():
        raise InputError(f"{folder / 'best'} would be replaced. Give --checkpoints a new folder.")
