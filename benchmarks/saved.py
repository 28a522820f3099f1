"""The saved runs: a JSON-lines file for each corpus, with a row for each system and seed."""

import hashlib
import json
import subprocess
from collections import defaultdict
from pathlib import Path
from typing import Any

from spacy_gtn_ed._io.atomic import atomic_file

from . import systems

ROOT = Path(__file__).parents[1]
RESULTS = ROOT / "benchmarks" / "results"

Row = dict[str, Any]
Runs = dict[int, Row]  # By seed.
Results = dict[tuple[str, str], Runs]  # By corpus and system.


def read(folder: Path) -> Results:
    results: Results = defaultdict(dict)
    for path in sorted(folder.glob("*.jsonl")):
        for line in path.read_text(encoding="utf-8").splitlines():
            row = json.loads(line)
            results[row["corpus"], row["system"]][row["seed"]] = row
    return results


def add(folder: Path, row: Row) -> None:
    """Save a run, in place of any with the same system and seed."""
    results, corpus = read(folder), row["corpus"]
    results[corpus, row["system"]][row["seed"]] = row
    kept = (runs for key, runs in sorted(results.items()) if key[0] == corpus)
    text = "".join(json.dumps(runs[seed]) + "\n" for runs in kept for seed in sorted(runs))
    with atomic_file(folder / f"{corpus}.jsonl") as scratch:
        scratch.write_text(text, encoding="utf-8", newline="\n")


def config_hash(corpus: str, system: str, seed: int) -> str:
    """Of the config that this run would have now, wherever its corpus lies."""
    config = systems.config(corpus, system, seed, Path()).interpolate()
    # Older versions of confection read 0.35 as 0.35000000000000003.
    rounded = json.loads(json.dumps(config), parse_float=lambda text: round(float(text), 14))
    return hashlib.sha256(json.dumps(rounded, sort_keys=True).encode()).hexdigest()[:16]


def is_stale(row: Row) -> bool:
    """A row with no hash cannot be checked."""
    today = row["config"] and config_hash(row["corpus"], row["system"], row["seed"])
    return row["config"] != today


def commit() -> str | None:
    """The checkout's commit, with "-dirty" if more than the results has changed."""
    if not (ROOT / ".git").exists():
        return None

    def git(*arguments: str) -> str:
        return subprocess.check_output(["git", *arguments], cwd=ROOT, text=True).strip()

    changed = git("status", "--porcelain", "--", ":!benchmarks/results")
    return git("rev-parse", "HEAD") + ("-dirty" if changed else "")
