"""Measure `gtn-ed detect` in one run: how it scales over workers, and its memory on a stream.

Each figure is of the real command, in processes of its own, with one thread in each.
"""

import json
import os
import re
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from itertools import count, cycle
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread
from typing import Annotated, Any

import psutil
import typer

from spacy_gtn_ed._detect.reading.files import read
from spacy_gtn_ed._detect.reading.sources import list_sources

SHARDS = 8
NEW_WORD_EVERY = 10
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")


def main(
    text: Annotated[Path, typer.Argument(help="Anything that detect reads. It is repeated.")],
    words: Annotated[int, typer.Option(help="The archive's size, or 0 for none.")] = 1_000_000,
    stream_words: Annotated[int, typer.Option(help="The stream's, or 0 for none.")] = 10_000_000,
    model: str | None = None,
) -> None:
    """Print the figures as JSON. A word is what lies between spaces."""
    texts = [r.text for s in list_sources([text], None, typer.echo) for r in read(s)]
    if not (texts := [text for text in texts if text.strip()]):
        raise typer.BadParameter(f"{text} holds no text.")
    command = [sys.executable, "-m", "spacy_gtn_ed", "detect"]
    command += ["--model", model] if model else []
    figures: dict[str, Any] = {}
    if words:
        figures["throughput"] = throughput(command, texts, words)
    if stream_words:
        figures["megabytes_after_words"] = memory(command, texts, stream_words)
    print(json.dumps(figures, indent=2))


def throughput(command: list[str], texts: list[str], words: int) -> dict[str, Any]:
    """Times include starting the processes and loading the model."""
    with TemporaryDirectory() as scratch:
        shard = list(_first(cycle(texts), words / SHARDS))
        lines = "".join(json.dumps({"text": text}) + "\n" for text in shard)
        paths = [Path(scratch, f"{i}.jsonl") for i in range(SHARDS)]
        for path in paths:
            path.write_text(lines, encoding="utf-8")
        plans: dict[str, list[list[Any]]] = {
            "one worker": [[*paths, "--workers", "1"]],
            "two workers": [[*paths, "--workers", "2"]],
            "two processes": [paths[::2], paths[1::2]],
        }
        words = SHARDS * sum(len(text.split()) for text in shard)
        rates = {}
        for name, plan in plans.items():
            start = time.perf_counter()
            outputs = [Path(scratch, f"{name} {i}") for i in range(len(plan))]
            runs = [[*args, "--output", out] for args, out in zip(plan, outputs, strict=True)]
            for process in [_start([*command, *run]) for run in runs]:
                _finish(process)
            rates[name] = words / (time.perf_counter() - start)
        written = sum(path.stat().st_size for path in Path(scratch, "one worker 0").glob("*.jsonl"))
    return {
        "words": words,
        "words_per_second": {name: round(rate) for name, rate in rates.items()},
        "times_one_worker": {name: round(r / rates["one worker"], 2) for name, r in rates.items()},
        "worker_hours_per_billion_words": round(2e9 / rates["two workers"] / 3600, 1),
        "output_bytes_per_word": round(written / words, 1),
    }


def memory(command: list[str], texts: list[str], words: int) -> dict[int, int]:
    """The resident memory after each tenth of a stream whose vocabulary never stops growing."""
    process = _start([*command, "--format", "jsonl"], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    stdin, stdout = process.stdin, process.stdout
    assert stdin and stdout

    def feed() -> None:
        with suppress(BrokenPipeError):  # `_finish` reports the failure.
            for text in _first(_with_new_words(texts), words):
                stdin.write(json.dumps({"text": text}).encode() + b"\n")
            stdin.flush()

    Thread(target=feed, daemon=True).start()
    samples: dict[int, int] = {}
    done = 0
    for line in stdout:
        done += len(json.loads(line)["text"].split())
        if done >= min(words, (len(samples) + 1) * words / 10):
            samples[done] = round(psutil.Process(process.pid).memory_info().rss / 1e6)
        if done >= words:
            stdin.close()  # Only now, so that the last sample is of a live process.
    _finish(process)
    return samples


def _with_new_words(texts: list[str]) -> Iterator[str]:
    serial = count(1)

    def renamed(word: re.Match[str]) -> str:
        return word[0] if (n := next(serial)) % NEW_WORD_EVERY else f"Zu{n:x}"

    return (re.sub(r"\S+", renamed, text) for text in cycle(texts))


def _first(texts: Iterator[str], words: float) -> Iterator[str]:
    while words > 0:
        yield (text := next(texts))
        words -= len(text.split())


def _start(command: list[Any], **streams: Any) -> subprocess.Popen:
    return subprocess.Popen(command, env=os.environ | ONE_THREAD, **streams)


def _finish(process: subprocess.Popen) -> None:
    if process.wait():
        sys.exit(f"detect ended with status {process.returncode}.")


if __name__ == "__main__":
    typer.run(main)
