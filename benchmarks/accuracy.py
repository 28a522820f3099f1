"""Train and score systems on one corpus. A saved run is made again only if it is stale."""

import platform
import time
from contextlib import redirect_stderr, redirect_stdout
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any

import torch
import typer
from spacy.language import Language
from spacy.training import Example

from spacy_gtn_ed._cli._gpu import select_gpu
from spacy_gtn_ed._events import EVENTS, get_events
from spacy_gtn_ed._io.atomic import atomic_folder
from spacy_gtn_ed._pipe.component import FACTORY
from spacy_gtn_ed._pipe.training import train_best
from spacy_gtn_ed._scoring.scores import predicted_events, score_events

from . import controls, corpus, peers, saved, systems, whole_events  # noqa: F401

PARTS = ("train", "dev", "test")
THRESHOLDS = (0.1, 0.2, 0.35, 0.5, 0.7, 0.9)
CANDIDATES = (0.3, 0.35, 0.4, 0.45, 0.5, 0.55, 0.6)  # For a transformer's threshold.


def main(
    suite: Annotated[str, typer.Argument(help="A suite of `systems.plan`.")],
    name: Annotated[str, typer.Argument(help="phee, casie, news, litbank, geneva or ace")],
    folder: Annotated[Path, typer.Argument(help="Holds train.spacy, dev.spacy and test.spacy.")],
    only: Annotated[list[str] | None, typer.Option(help="Run this system alone.")] = None,
    results: Path = saved.RESULTS,
    gpu_id: int = -1,
) -> None:
    torch.set_num_threads(1)
    select_gpu(gpu_id)
    commit = saved.commit()
    for system, seed in systems.plan(suite, name):
        earlier = saved.read(results)[name, system].get(seed)
        if (only and system not in only) or (earlier and not saved.is_stale(earlier)):
            continue
        origin = {"commit": commit, "config": saved.config_hash(name, system, seed)}
        result = run(system, seed, name, folder, gpu_id)
        saved.add(results, {"corpus": name, "system": system, "seed": seed} | result | origin)
        print(f"{name} {system} seed {seed}: dev F1 {result['dev_f']:.1%}", flush=True)


def run(system: str, seed: int, name: str, folder: Path, gpu_id: int) -> dict[str, Any]:
    settings = systems.settings(system, name)
    gold_entities = settings.get("corpora.train.gold_entities", False)
    dev, test = (
        corpus.examples(str(folder / f"{p}.spacy"), gold_entities, 0, 0) for p in PARTS[1:]
    )
    config = systems.config(name, system, seed, folder)
    if system in ("ner", "spancat", *systems.PAPER, *systems.WHOLE):
        vectors_of(folder)
    started, nlp = time.process_time(), None
    if system == "word-list":
        predict = peers.word_list(corpus.examples(str(folder / "train.spacy"), False, 0, 0), dev)
    elif system in systems.PEERS:
        predict = peers.from_pipeline(_train(config, folder, gpu_id), dev)
    else:
        nlp = _train(config, folder, gpu_id)

        def predict(docs: list) -> list:
            return list(nlp.pipe(doc.copy() for doc in docs))

    result: dict[str, Any] = {"train_cpu_seconds": round(time.process_time() - started)}
    if nlp and systems.OURS[system].config == "transformer":
        result["threshold"], dev_f = choose_threshold(nlp, dev)
    else:
        dev_f = peers.f1(predict, dev)
    result["dev_f"] = round(dev_f, 4)
    inputs, gold = [eg.predicted for eg in test], [eg.reference for eg in test]
    scores = score(predict(inputs), gold)
    result |= _prf(scores["classification"])
    result["identification_f"] = round(scores["identification"]["f"], 4)
    if nlp and system in systems.DEFAULTS:
        result["calibration_error"] = round(scores["calibration"]["error"], 4)
        result["thresholds"] = {}
        for threshold in THRESHOLDS:
            nlp.get_pipe(FACTORY).cfg["threshold"] = threshold
            result["thresholds"][threshold] = _prf(score(predict(inputs), gold)["classification"])
    if nlp and system in systems.WHOLE:
        result |= whole_events.scores(nlp, gold)
        if system == "whole-labelled" and seed == 0:
            result |= whole_events.cost(nlp, inputs) | whole_events.status_rule(folder)
    versions = {package: version(package) for package in ("spacy", "torch")}
    return result | versions | {"device": "gpu" if gpu_id >= 0 else platform.machine()}


def score(predicted: list, gold: list, *, spans_key: str = EVENTS) -> dict[str, Any]:
    """Score predicted Docs as `gtn-ed evaluate` does. The tokens may differ, but not the texts."""
    found = predicted_events(predicted, gold, spans_key)
    return score_events(found, [get_events(doc) for doc in gold])


def choose_threshold(nlp: Language, dev: list[Example]) -> tuple[float, float]:
    """Set the best threshold, and return it with its F1. The encoder reads dev only once."""
    detector: Any = nlp.get_pipe(FACTORY)
    detector.cfg["threshold"] = min(CANDIDATES)
    docs = [example.predicted.copy() for example in dev]
    found = detector.predict(docs)

    def f1_at(threshold: float) -> float:
        detector.set_annotations(docs, [[t for t in ts if t.score >= threshold] for ts in found])
        return peers.f1(lambda _: docs, dev)

    best = detector.cfg["threshold"] = max(CANDIDATES, key=f1_at)
    return best, f1_at(best)


def _train(config: Any, folder: Path, gpu_id: int) -> Language:
    with TemporaryDirectory() as checkpoints, (folder / "benchmark.log").open("a") as log:
        if FACTORY not in config["components"]:
            return peers.train_best(config, Path(checkpoints), gpu_id=gpu_id, log=log)
        with redirect_stdout(log), redirect_stderr(log):
            return train_best(config, Path(checkpoints), gpu_id=gpu_id)


def vectors_of(folder: Path) -> Path:
    if not (path := folder / "vectors").exists():
        parts = (corpus.examples(str(folder / f"{part}.spacy"), False, 0, 0) for part in PARTS)
        with atomic_folder(path) as scratch:
            corpus.save_vectors(systems.VECTORS, (eg.x for part in parts for eg in part), scratch)
    return path


def _prf(row: dict[str, Any]) -> dict[str, float]:
    return {measure: round(row[measure], 4) for measure in "prf"}


if __name__ == "__main__":
    typer.run(main)
