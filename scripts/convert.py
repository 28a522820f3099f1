"""Run `gtn-ed convert` on a workflow's corpus, with the split that belongs to it."""

import subprocess
import sys
from pathlib import Path

import typer

from . import current_events, wikinews
from .fetch import fetch
from .news_labels import LABELS, read_articles, write_lines

_ANNOTATIONS = {"phee": ".", "casie": "annotation"}


def main(name: str, corpora: Path, parser: str, ace: Path = Path(), ace_split: str = "") -> None:
    """PHEE and CASIE get TextEE's split1, and ACE its own split.csv or the usual 529/30/40."""
    if name in _ANNOTATIONS:
        folder = fetch(name, corpora)
        source, split = folder / _ANNOTATIONS[name], folder / "splits" / "split1"
    elif name in LABELS:
        read_texts = wikinews.read_texts if name == "news" else current_events.read_texts
        folder = fetch(name, corpora) if name == "news" else current_events.folder_in(corpora)
        try:
            texts = read_texts(folder)
        except (KeyError, ValueError) as error:
            raise SystemExit(f"Error: {folder} holds a file that is not as published.") from error
        split = Path("corpus", name, "source")
        source = write_lines(read_articles(LABELS[name]), texts, split)
    elif name != "ace":
        names = ", ".join(["ace", *_ANNOTATIONS, *LABELS])
        raise SystemExit(f"Error: there is no corpus {name}. Choose from {names}.")
    elif not ace.is_dir():
        raise SystemExit(f"Error: {ace} is not a folder. Set --vars.ace to your copy of ACE 2005.")
    else:
        source, split = ace, Path(ace_split or ace / "split.csv")
        if not (ace_split or split.exists()):
            split = fetch("ace2005-splits", corpora) / "data_list.csv"
    format = "prodigy" if name in LABELS else name
    options = ["--format", format, "--split", str(split), "--parser", parser]
    command = ["-m", "spacy_gtn_ed", "convert", str(source), f"corpus/{name}", *options]
    raise SystemExit(subprocess.run([sys.executable, *command]).returncode)


if __name__ == "__main__":
    typer.run(main)
