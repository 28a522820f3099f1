"""Train the bundled model's design briefly with labelled arcs, with their shape, and with none."""

import json
from contextlib import redirect_stdout
from io import StringIO
from pathlib import Path
from tempfile import TemporaryDirectory

import torch
import typer

from spacy_gtn_ed._loading import own_parser
from spacy_gtn_ed._pipe.training import assemble, load_config, train_best

from . import plain, reference
from .accuracy import vectors_of
from .saved import RESULTS
from .shipped import find
from .systems import ARGUMENTS, MODEL

STEPS, SEEDS = 700, 3
ARCS = {
    "labelled": {},
    "shape": {f"{MODEL}.gtn": False, f"{ARGUMENTS}.path": "shape"},
    "none": {f"{MODEL}.depth": 0, f"{ARGUMENTS}.path": "none"},
}


def main(folder: Path, corpora: Path) -> None:
    """`folder` holds the three parts of a corpus. Only the runs that are not saved are made."""
    torch.set_num_threads(1)
    path, gold = RESULTS / "arcs.json", reference.read(corpora / "news/reference.jsonl")
    runs = json.loads(path.read_bytes()) if path.exists() else {name: [] for name in ARCS}
    for seed in range(SEEDS):
        for name in (name for name in ARCS if len(runs[name]) == seed):
            with TemporaryDirectory() as scratch, redirect_stdout(StringIO()):
                config = load_config("bundled", ARCS[name] | _settings(folder, seed))
                nlp = assemble(own_parser(), train_best(config, Path(scratch)))
            news = reference.whole_events(find(nlp, (one.text for one in gold)), gold)
            counts = plain.score(nlp, plain.TEST)["all"]
            scores = {"triggers": news["all"]["f"], "arguments": news["arguments"]["f"]}
            scores |= {key: counts[key] / counts["sentences"] for key in ("right", "false")}
            runs[name].append({key: round(value, 4) for key, value in scores.items()})
            path.write_text(json.dumps(runs, indent=1) + "\n", encoding="utf-8")
            print(name, seed, runs[name][-1], flush=True)


def _settings(folder: Path, seed: int) -> dict[str, object]:
    settings: dict[str, object] = {
        "system.seed": seed,
        "training.max_steps": STEPS,
        "training.eval_frequency": STEPS,
        "training.batcher.size": 1000,
        "corpora.dev.limit": 60,
        f"{MODEL}.encoder.vectors": str(vectors_of(folder)),
        f"{MODEL}.encoder.table_rows": None,
        f"{MODEL}.encoder.table_width": None,
    }
    for part in ("train", "dev"):
        settings[f"paths.{part}"] = str(folder / f"{part}.spacy")
        settings[f"corpora.{part}.@readers"] = "benchmarks.Shared.v1"
    return settings


if __name__ == "__main__":
    typer.run(main)
