"""Time the detector beside spaCy's components, on one thread, in one run.

Speed does not depend on what a network has learned, so all but the shipped models and the
parser's pipeline are freshly initialized on the corpus.
"""

import json
import multiprocessing
import resource
import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import cycle
from pathlib import Path
from typing import Annotated, Any

import psutil
import spacy
import torch
import typer
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from spacy.training.batchers import minibatch_by_words
from spacy.training.initialize import init_nlp
from thinc.api import Adam

from spacy_gtn_ed._cli._gpu import select_gpu
from spacy_gtn_ed._layers.features import read_parses
from spacy_gtn_ed._layers.shim import shim_of
from spacy_gtn_ed._nn.gtn import Graph
from spacy_gtn_ed._pipe.component import FACTORY
from spacy_gtn_ed._pipe.training import load_config
from tests import dense

from . import accuracy, corpus, peers, raw_speed, saved, systems

TIMED = ["default", "default-vectors", "model1-k1-gtn", "model1-k3-gtn", "model2-gtn"]
SLOW = ["minilm", "roberta"]  # Timed on a tenth of the text, and not in training.
ROUNDS = 3
MORE = 6  # Times the text, for the shipped models: they get one round, and a short one is noisy.


def main(
    folder: Annotated[Path, typer.Argument(help="Holds train.spacy, dev.spacy and test.spacy.")],
    words: Annotated[int, typer.Option(help="How much text each system is timed on.")] = 20_000,
    shipped: Annotated[
        bool, typer.Option(help="Renew only the shipped models' figures, with a shorter stream.")
    ] = False,
    gpu_id: int = -1,
    results: Path = saved.RESULTS,
) -> None:
    torch.set_num_threads(1)
    select_gpu(gpu_id)
    path = results / ("speed.json" if gpu_id < 0 else "speed-gpu.json")
    report = json.loads(path.read_bytes()) if shipped and path.exists() else {}
    articles = _first(corpus.examples(str(folder / "dev.spacy"), False, 0, 0), words)
    docs = [example.predicted for example in articles]
    report |= {"words": sum(map(len, docs)), "cpu": _cpu(), "gpu": None}
    if gpu_id >= 0:
        report["gpu"] = torch.cuda.get_device_name(gpu_id)
    else:  # First, while this process has no memory for a child to count or reuse.
        report["detect_mb"] = raw_speed.peak_megabytes(docs)
        bundled = spacy.blank("en")
        bundled.add_pipe(FACTORY)
        bundled(docs[0].copy())
        report["scaling"] = _scaling(bundled, docs)
        report["stream_mb"] = _stream(bundled, docs, (25 if shipped else 500) * words)
    more = _first(corpus.examples(str(folder / "train.spacy"), False, 0, 0), MORE * words)
    report["shipped"] = raw_speed.words_a_second([example.predicted for example in more], gpu_id)
    if not shipped:
        report |= _architectures(folder, articles, words, gpu_id)
    text = json.dumps(report, indent=1)
    results.mkdir(parents=True, exist_ok=True)
    path.write_text(text + "\n")
    print(text)


def _architectures(folder: Path, articles: list[Example], words: int, gpu_id: int) -> dict:
    sentences = _first(corpus.examples(str(folder / "dev.spacy"), False, 1, 0), words)
    contestants = dict(_contestants(folder))
    jobs = {}
    for name, (nlp, prepare, trainable) in contestants.items():
        share = 10 if name in SLOW else 1
        for kind, examples in (("articles", articles), ("sentences", sentences)):
            jobs[name, kind] = partial(_predict, nlp, prepare, _first(examples, words // share))
        jobs[name, "latency"] = partial(_one_at_a_time, nlp, prepare, sentences[: 100 // share])
        if trainable:
            jobs[name, "training"] = partial(_train, nlp, folder, words // 2)
    if gpu_id < 0:
        for form in ("edge-lists", "dense"):
            model = contestants["model1-k1-gtn"][0].get_pipe(FACTORY).model
            jobs[form, "sentences"] = partial(_graph_layer, model, sentences, form == "dense")
    # Each round visits every job, so that a drift in the machine's speed touches all alike.
    rounds = [{key: job() for key, job in jobs.items()} for _ in range(ROUNDS)]
    timed: dict[str, dict[str, float]] = {}
    for name, kind in jobs:
        best = (min if kind == "latency" else max)(done[name, kind] for done in rounds)
        timed.setdefault(name, {})[kind] = round(best, 2)
    gflops = {str(kind): _gflops(kind) for kind in (torch.float32, torch.bfloat16)}
    return {"systems": timed, "gflops": gflops}


def _contestants(folder: Path) -> Iterator[tuple[str, tuple]]:
    """Yield a name, with its pipeline, how to make its input, and whether to time training."""
    dev = str(folder / "dev.spacy")
    for name in TIMED + SLOW:
        system = systems.OURS[name]
        overrides = {"paths.train": str(folder / "train.spacy"), "paths.dev": dev}
        overrides |= {"corpora.train.@readers": "benchmarks.Shared.v1"} | system.overrides
        overrides |= {"corpora.train.passage_length": 60, "corpora.train.truncate": 0}
        if name in systems.PAPER:
            overrides[f"{systems.MODEL}.encoder.vectors"] = str(accuracy.vectors_of(folder))
        config = load_config(system.config, overrides)
        config["components"][FACTORY]["argument_model"] = None
        yield name, (init_nlp(config), Doc.copy, name not in SLOW)
    for name in ("ner", "spancat"):
        config = peers.spacy_config(name, folder, accuracy.vectors_of(folder))
        config["corpora"]["train"]["path"] = dev
        nlp = init_nlp(config)
        yield name, (nlp, partial(corpus.bare, nlp), True)
    ner = spacy.load("en_core_web_sm", enable="ner")
    yield "sm-ner", (ner, partial(corpus.bare, ner), False)


def _first(examples: list[Example], words: int) -> list[Example]:
    return next(minibatch_by_words(examples, words, tolerance=0))


def _seconds(work: Callable[[], Any]) -> float:
    started = time.perf_counter()
    work()
    if torch.cuda.is_initialized():
        torch.cuda.synchronize()
    return time.perf_counter() - started


def _predict(nlp: Language, prepare: Callable, examples: list[Example]) -> float:
    inputs = [prepare(example.predicted) for example in examples]
    return sum(map(len, examples)) / _seconds(lambda: list(nlp.pipe(inputs, batch_size=256)))


def _one_at_a_time(nlp: Language, prepare: Callable, examples: list[Example]) -> float:
    inputs = [prepare(example.predicted) for example in examples]
    return 1000 * _seconds(lambda: [nlp(item) for item in inputs]) / len(inputs)


def _train(nlp: Language, folder: Path, words: int) -> float:
    """Words a second through `nlp.update`, in batches of 800 words, averaging as configured."""
    path = str(folder / "dev.spacy")
    ours = nlp.has_pipe(FACTORY)
    examples = corpus.examples(path, False, 60, 0) if ours else corpus.peer_reader(path, 60)(nlp)
    examples = _first(examples, words)
    optimizer = Adam(0.0, use_averages=nlp.config["training"]["optimizer"]["use_averages"])
    batches, drop = list(minibatch_by_words(examples, 800)), nlp.config["training"]["dropout"]
    nlp.update(batches[0], sgd=optimizer)
    seconds = _seconds(lambda: [nlp.update(batch, sgd=optimizer, drop=drop) for batch in batches])
    return sum(map(len, examples)) / seconds


@torch.no_grad()
def _graph_layer(model: Any, examples: list[Example], as_matrices: bool) -> float:
    """Model I's graph layer alone: ours, or the dense transcription that the tests check it by."""
    shim = shim_of(model)
    layer, known = shim.module.graph, shim.tables["deps"]
    docs = [example.predicted for example in examples]
    states = torch.randn(sum(map(len, docs)), layer.layers[0].gate.in_features)

    def edge_lists() -> None:
        parses = read_parses(docs)
        head, label = shim.to_tensors(parses.head, parses.label_rows(known))
        layer(states, Graph(head, label, head, 0))

    def matrices() -> None:
        for doc, rows in zip(docs, states.double().split(list(map(len, docs))), strict=True):
            parses = read_parses([doc])
            labels = parses.label_rows(known).tolist()
            dense.model_1(
                layer, rows, dense.label_matrices(parses.head.tolist(), labels, len(known))
            )

    layer.to(torch.float64 if as_matrices else torch.float32)
    seconds = _seconds(matrices if as_matrices else edge_lists)
    layer.float()
    return len(states) / seconds


def _scaling(nlp: Language, docs: list[Doc]) -> dict[str, dict[str, float]]:
    """Seconds and added peak memory for an input, and for ten times as much."""
    words = [token.text for doc in docs for token in doc]

    def sentence(n: int) -> list[Doc]:
        heads = [max(i - 1, 0) for i in range(n)]
        return [Doc(nlp.vocab, (words * 10)[:n], heads=heads, deps=["ROOT"] + ["conj"] * (n - 1))]

    shapes: dict[str, Callable[[int], list[Doc]]] = {
        "docs": lambda times: [doc.copy() for doc in docs * times],
        "doc": lambda times: [Doc.from_docs(docs * times)],
        "sentence": lambda times: sentence(len(words) // 10 * times),
    }
    report = {}
    for name, make in shapes.items():
        (short, _), (long, memory) = (
            _in_child(nlp, make(n), tries) for n, tries in ((1, ROUNDS), (10, 1))
        )
        report[name] = {"ratio": round(long / short, 1), "peak_mb": round(memory)}
    return report


def _in_child(nlp: Language, docs: list[Doc], tries: int) -> tuple[float, float]:
    def measure() -> None:
        before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        seconds = min(_seconds(lambda: list(nlp.pipe(docs))) for _ in range(tries))
        queue.put((seconds, (resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before) / 1024))

    context = multiprocessing.get_context("fork")
    queue = context.Queue()
    context.Process(target=measure).start()
    return queue.get(timeout=600)


def _stream(nlp: Language, articles: list[Doc], words: int) -> dict[int, int]:
    """The resident memory after each fifth of a long stream of parsed Docs."""
    docs = nlp.pipe(doc.copy() for doc in cycle(articles))
    samples: dict[int, int] = {}
    done = 0
    while done < words:
        done += len(next(docs))
        if done >= (len(samples) + 1) * words / 5:
            samples[done] = round(psutil.Process().memory_info().rss / 1e6)
    return samples


def _gflops(dtype: torch.dtype) -> float:
    device = "cuda" if torch.cuda.is_initialized() else "cpu"
    matrix = torch.randn(1024, 1024, dtype=dtype, device=device)
    return round(2 * 1024**3 / 1e9 / min(_seconds(lambda: matrix @ matrix) for _ in range(ROUNDS)))


def _cpu() -> str:
    info = Path("/proc/cpuinfo")
    lines = info.read_text().splitlines() if info.exists() else []
    return next((line.partition(": ")[2] for line in lines if "model name" in line), "unknown CPU")


if __name__ == "__main__":
    typer.run(main)
