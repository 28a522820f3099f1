"""Write the docs' tables and plot from the saved results.

A table stands between `<!-- table: NAME -->` and `<!-- end -->` in a Markdown file.
"""

import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from statistics import mean, stdev
from typing import Annotated

import typer

from . import saved, systems
from .markdown import table
from .plot import Point, scatter
from .product_tables import product_tables
from .saved import RESULTS, ROOT, Results, Runs

CORPORA = {"phee": "PHEE", "casie": "CASIE", "litbank": "LitBank", "geneva": "GENEVA"}
TITLES = systems.PEERS | {name: system.title for name, system in systems.OURS.items()}
READS = {
    "word-list": "Words",
    "ner": "Words, vectors",
    "spancat": "Words, vectors",
    "default-cold": "Words, tags, lemmas, entities, arcs",
    "default-vectors": "Those, and vectors",
    "default": "Those, and the bundled encoder",
}

_TUNED = ("phee", "casie")
_T_95 = {2: 12.706, 3: 4.303, 4: 3.182, 5: 2.776}  # Student's t, by the number of seeds.
_TABLE = re.compile(r"(<!-- table: ([\w-]+) -->\n).*?(<!-- end -->)", re.DOTALL)
_TIMED = {
    "default": "Default",
    "default-vectors": "Default + vectors",
    "model1-k1-gtn": "Model I",
    "model2-gtn": "Model II",
    "minilm": "MiniLM",
    "roberta": "RoBERTa",
    "ner": "ner",
    "spancat": "spancat",
}


def average(runs: Runs, key: str = "f") -> float:
    return 100 * mean(run[key] for run in runs.values())


def f1(runs: Runs, key: str = "f") -> str:
    if not runs:
        return "not run"
    spread = f" ± {100 * stdev(run[key] for run in runs.values()):.1f}" if len(runs) > 1 else ""
    stale = " **stale**" if any(map(saved.is_stale, runs.values())) else ""
    return f"{average(runs, key):.1f}{spread}{stale}"


def paired(pairs: list[tuple[Runs, Runs]], key: str = "f") -> str:
    """The second less the first, averaged over the pairs within each seed, and its interval."""
    seeds = set.intersection(*(set(runs) for pair in pairs for runs in pair))
    gains = [100 * mean(b[seed][key] - a[seed][key] for a, b in pairs) for seed in seeds]
    if len(gains) < 2:
        return f"{gains[0]:+.1f}" if gains else ""
    middle, half = mean(gains), _T_95[len(gains)] * stdev(gains) / len(gains) ** 0.5
    return f"{middle:+.1f} ({middle - half:+.1f} to {middle + half:+.1f})"


def paper_table(results: Results, corpus: str) -> str:
    def row(title: str, name: str, base: str | None) -> list[object]:
        runs = results[corpus, name]
        means = [f"{average(runs, key):.1f}" if runs else "" for key in ("dev_f", "p", "r")]
        gain = paired([(results[corpus, base], runs)]) if base else ""
        return [title, len(runs), *means, f1(runs), gain]

    def rows() -> Iterator[list[object]]:
        planned = {name for name, _ in systems.plan("paper", corpus)}
        models = [name for name in systems.PAIRS if name in planned]
        for name in models:
            yield row(systems.PAIRS[name][0], name, None)
            yield row("… with GTN", f"{name}-gtn", name)
        pairs = [(results[corpus, name], results[corpus, f"{name}-gtn"]) for name in models]
        yield ["**GTN, over the models**", "", "", "", "", "", f"**{paired(pairs)}**"]
        for name, system in systems.CONTROLS.items():
            if name in planned:
                yield row(system.title, name, name.partition("-gtn")[0] + "-gtn")

    return table(["", "Seeds", "Dev F1", "P", "R", "F1", "Difference (95% interval)"], rows())


def gains_table(results: Results) -> str:
    """Each of the paper's models without GTN, and what GTN adds to it, on three corpora."""
    corpora = {"phee": "PHEE", "casie": "CASIE", "news": "News"}
    rows = {name: [model[0]] for name, model in systems.PAIRS.items()}
    header, overall = [""], ["**Over the models**"]
    for corpus, title in corpora.items():
        planned = {name for name, _ in systems.plan("paper", corpus)}
        pairs = []
        for name, row in rows.items():
            if name in planned:
                pair = (results[corpus, name], results[corpus, f"{name}-gtn"])
                pairs.append(pair)
                row += [f1(pair[0]), paired([pair])]
            else:
                row += ["not run", ""]
        header += [title, "GTN's gain"]
        overall += ["", f"**{paired(pairs)}**"]
    return table(header, [*rows.values(), overall])


def accuracy_tables(results: Results) -> dict[str, str]:
    def against_peers(corpora: Iterable[str]) -> str:
        rows = (
            [TITLES[name], reads, *(f1(results[c, name]) for c in corpora)]
            for name, reads in READS.items()
        )
        return table(["", "Reads", *(CORPORA[c] for c in corpora)], rows, words=2)

    def with_seeds(runs: Runs) -> str:
        return f1(runs) + (f" ({len(runs)})" if runs else "")

    graphs = ("", "-no-graph")
    return {
        "headline": against_peers(_TUNED),
        "corpora": against_peers(CORPORA),
        "transformers": table(
            ["", *(title for c in _TUNED for title in (CORPORA[c], "No graph"))],
            (
                [TITLES[name], *(with_seeds(results[c, name + v]) for c in _TUNED for v in graphs)]
                for name in systems.TRANSFORMERS
                if not name.endswith("-no-graph")
            ),
        ),
        "paper": gains_table(results),
    }


def whole_event_tables(results: Results) -> dict[str, str]:
    corpora = {"phee": "PHEE", "casie": "CASIE", "news": "News"}
    models = {name: TITLES[name] for name in ("whole-default", *systems.WHOLE_TRANSFORMERS)}
    measures = {"f": "Triggers", "gold_ai": "AI", "gold_ac": "AC", "gold_status": "Status"}
    measures["ac_plus"] = "AC+, end to end"

    def scores(corpus: str, name: str) -> list[str]:
        runs = results[corpus, name]
        title = models.get(name, models["whole-default"])
        cells = (f1(runs, measure) if measure in runs[0] else "" for measure in measures)
        return [corpora[corpus], title, *cells]

    return {
        "whole": table(
            ["", "", *measures.values()],
            [
                *(scores(c, name) for c in _TUNED for name in models if results[c, name]),
                scores("news", "whole-labelled"),
            ],
            words=2,
        ),
    }


def pages() -> dict[Path, str]:
    """Return what each generated file should hold."""
    results = saved.read(RESULTS)
    files = {path.stem: json.loads(path.read_bytes()) for path in RESULTS.glob("*.json")}
    speed = files["speed"]
    tables = accuracy_tables(results) | whole_event_tables(results)
    tables |= product_tables(files)
    texts = {
        path: _TABLE.sub(lambda m: m[1] + tables[m[2]] + m[3], path.read_text(encoding="utf-8"))
        for path in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]
    }
    panels = {
        CORPORA[corpus]: [
            Point(title, speed["systems"][name]["articles"], average(runs), name in systems.OURS)
            for name, title in _TIMED.items()
            if (runs := results[corpus, name])
        ]
        for corpus in _TUNED
    }
    return texts | {ROOT / "docs" / "images" / "accuracy-speed.svg": scatter(panels)}


def main(
    ace: Annotated[Path | None, typer.Option(help="Print the paper's tables from here.")] = None,
) -> None:
    if ace:
        print(paper_table(saved.read(ace), "ace"))
        return
    for path, text in pages().items():
        path.write_text(text, encoding="utf-8", newline="\n")


if __name__ == "__main__":
    typer.run(main)
