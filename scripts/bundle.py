"""The steps that turn a trained pipeline into a shipped model, and a teacher into a corpus."""

import json
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import safetensors.torch
import spacy
import srsly
import typer
from spacy.tokens import DocBin
from torch import Tensor

import spacy_gtn_ed
from spacy_gtn_ed._io.atomic import atomic_file, atomic_folder
from spacy_gtn_ed._io.text.lines import BREAK
from spacy_gtn_ed._layers.features import ATTRS, find
from spacy_gtn_ed._layers.shim import ROW_SCALES, shim_of
from spacy_gtn_ed._layers.transformer_shim import ADAPTERS
from spacy_gtn_ed._pipe import saving
from spacy_gtn_ed._pipe.arguments import Labels
from spacy_gtn_ed._pipe.component import FACTORY
from spacy_gtn_ed._pipe.learned import Learned
from spacy_gtn_ed._shipped.catalogue import SHIPPED, checksum
from spacy_gtn_ed._steps.cleaning import clean_doc
from spacy_gtn_ed._steps.order import AFTER, BEFORE

_PART, _GROUP = 1000, 4  # Sentences in a file, and in a Doc.
_UNREAD = "ner", "lemmatizer", "attribute_ruler"
# A student learns each event and argument by its score, so the teacher keeps the doubtful ones.
_WITH_DOUBTS = {
    "threshold": 0.08,
    "argument_threshold": 0.08,
    "argument_model": {"accusation_threshold": 0.0},
}
_GRAPH, _ARGUMENTS = "0-graph.safetensors", "arguments.safetensors"
_LAST_LAYERS = "output.", "direct."

app = typer.Typer(add_completion=False)


@app.command()
def label(
    text: Annotated[Path, typer.Argument(help="One sentence on each line.")],
    output: Path,
    worker: Annotated[int, typer.Option(help="Which of the workers this is, from 0.")] = 0,
    workers: int = 1,
    gpu_id: int = -1,
) -> None:
    """Have the accurate model label sentences, into the files that a folder still lacks."""
    if gpu_id >= 0:
        spacy.require_gpu(gpu_id)
    nlp = spacy_gtn_ed.load("accurate", config=_WITH_DOUBTS)
    lines = text.read_text("utf-8").splitlines()
    output.mkdir(parents=True, exist_ok=True)
    for start in range(worker * _PART, len(lines), workers * _PART):
        if (path := output / f"{start:07}.spacy").exists():
            continue
        groups = (lines[i : i + _GROUP] for i in range(start, start + _PART, _GROUP))
        unparsed = (clean_doc(nlp, BREAK.join(group)) for group in groups if group)
        docs = list(nlp.pipe(unparsed, disable=[*BEFORE, *AFTER, *_UNREAD]))
        with atomic_file(path) as scratch:
            DocBin(docs=docs).to_disk(scratch)
        print(f"{path}: {sum(len(doc.spans['events']) for doc in docs)} events", flush=True)


@app.command()
def export(
    name: Annotated[str, typer.Argument(help="bundled or accurate")],
    trained: Path,
    temperature: Annotated[float, typer.Option(help="Divides the triggers' scores.")] = 1.0,
    argument_temperature: Annotated[float, typer.Option(help="Divides the arguments'.")] = 1.0,
    screen: Annotated[Path | None, typer.Option(help="A pipeline to ship as its screen.")] = None,
    keep: Annotated[float, typer.Option(help="The share of the bundled weights to keep.")] = 0.0,
) -> None:
    """Ship a pipeline's detector with smaller numbers, and without its pretrained encoder."""
    shipped, detector = SHIPPED[name], spacy.load(trained).get_pipe(FACTORY)
    if keep:
        _average(detector.learned, keep)
    if screen:
        detector.model.layers.append(spacy.load(screen).get_pipe(FACTORY).model)
    files = srsly.msgpack_loads(detector.to_bytes())
    saved = json.loads(files.pop("cfg"))
    labels = Labels(saved["labels"], saved["roles"], saved["statuses"])
    record = srsly.msgpack_loads(files.pop("model"))
    for shims in filter(None, record["shims"]):
        adapters = smaller(srsly.msgpack_loads(shims[0])[ADAPTERS])
        shims[0] = srsly.msgpack_dumps({ADAPTERS: adapters})
    for file, by in {_GRAPH: temperature, _ARGUMENTS: argument_temperature}.items():
        files[file] = _cooled(files[file], by)
    files = {file: smaller(data) for file, data in files.items()}
    files["model"] = srsly.msgpack_dumps(record)
    files["cfg"] = saving.describe(files, labels)
    with atomic_folder(shipped.folder / "weights") as folder:
        for file, data in files.items():
            (folder / file).write_bytes(data)
    commit = subprocess.check_output(["git", "rev-parse", "HEAD"], text=True).strip()
    built = labels._asdict() | {"sha256": checksum(files), "commit": commit}
    manifest = json.dumps(shipped.manifest | built, indent=2)
    (shipped.folder / "manifest.json").write_text(manifest + "\n", encoding="utf-8")
    print(f"{sum(map(len, files.values())) / 1e6:.1f} MB in {shipped.folder}")


def _average(tuned: Learned, share: float) -> None:
    """A model that was tuned from the bundled one forgets rare words. Their mean beats both."""
    bundled = spacy.blank("en").add_pipe(FACTORY).learned
    shims = ([*map(shim_of, (*one.model.walk(), one.tagger))] for one in (bundled, tuned))
    for old, new in zip(*shims, strict=True):
        start = old.module.state_dict()
        for name in old.tables.keys() & ATTRS.keys():
            rows = find(old.tables[name], new.tables[name], missing=-1) + 1
            start[f"tables.{name}.weight"] = start[f"tables.{name}.weight"][[0, *rows.tolist()]]
        for name, weight in new.module.state_dict().items():
            weight.lerp_(start[name], share)


def _cooled(data: bytes, temperature: float) -> bytes:
    tensors = safetensors.torch.load(data)
    last = {k: v / temperature for k, v in tensors.items() if k.startswith(_LAST_LAYERS)}
    return safetensors.torch.save(tensors | last)


def smaller(data: bytes) -> bytes:
    return safetensors.torch.save(dict(_shrink(safetensors.torch.load(data))))


def _shrink(tensors: dict[str, Tensor]) -> Iterator[tuple[str, Tensor]]:
    for name, value in tensors.items():
        if name.startswith("tables."):
            scales = value.abs().amax(1, keepdim=True) / 127
            yield name, (value / scales).round().char()
            yield name + ROW_SCALES, scales
        else:
            yield name, value.half() if value.is_floating_point() else value


if __name__ == "__main__":
    app()
