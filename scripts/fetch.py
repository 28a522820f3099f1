"""Fetch a public corpus from its authors' repository, unless the folder already holds it."""

import hashlib
import shutil
import subprocess
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import typer

from spacy_gtn_ed._io.atomic import atomic_folder


class Source(NamedTuple):
    repository: str
    files: str  # A pattern. The files that match have different names.
    target: str  # Their place in the corpus's folder.
    checksum: str | None  # Of the files that the published figures come from.


_TDG = "Jryao/temporal_dependency_graphs_crowdsourcing"
_CDCR = "anastasia-zhukova/Diverse_CDCR_datasets"
_DAYS = "ianrastall/current-events-context"
_GEONAMES = "dguzh/geoparser"
_EARTH = "martynafford/natural-earth-geojson"
_TOPONYMS = "milangritta/Pragmatic-Guide-to-Geoparsing-Evaluation"
COMMITS = {
    "ZhaoyueSun/PHEE": "12e9311e89c3d1d2db16a1a9fc93edf83ec2d9d8",
    "ej0cl6/TextEE": "db8a95e35bc3521bcfd0483c55d0cf3570cf94a8",
    "Ebiquity/CASIE": "HEAD",  # We do not know our copy's commit, so only its checksum pins it.
    "dbamman/litbank": "3765fae005c4b40655ad31e9c20bc8854909f488",
    "PlusLabNLP/GENEVA": "97c30cf73d92e03aae01fc08086ac45cc1625f6c",
    "nlpcl-lab/ace2005-preprocessing": "a7f166afbebcce2b81fbbf2455c18207f98262b6",
    "vanatteveldt/wikinews": "347254178bf343f3801aac1d03c41cc09c35decb",
    _TDG: "8eac7a181398240b40409bd0e57218307ed0dd03",
    _CDCR: "81104909b971f47ec8d6249c377a6560934bf113",
    _DAYS: "4ff6f7d243c81c1df4a919fb4280d9d7e9559bd8",
    _GEONAMES: "1c0128031dce6e1e652774aa57307d0366380aab",
    _EARTH: "0b9a6ceb0a7032713abd9460ac1e995a9c60cd1e",
    _TOPONYMS: "6947d464da1904e5ce68e90ea906997eb02ea73f",
}
_SPLIT = "data/preprocessing/{}/split1/*.txt"
SOURCES = {
    "phee": [
        # The default branch has these files in data/eeqa.
        Source("ZhaoyueSun/PHEE", "eeqa/data/*.json", ".", "f31608e7738c3df5"),
        Source("ej0cl6/TextEE", _SPLIT.format("phee"), "splits/split1", "518c784f661701ed"),
    ],
    "casie": [
        Source("Ebiquity/CASIE", "data/annotation/*.json", "annotation", "cfc2f35dbc9e99dd"),
        Source("ej0cl6/TextEE", _SPLIT.format("casie"), "splits/split1", "b13f79e0ae6bef78"),
    ],
    "litbank": [Source("dbamman/litbank", "events/brat/*_brat.*", "brat", "9795e1762056837d")],
    "geneva": [
        Source("PlusLabNLP/GENEVA", "data/val.json", ".", "eef48ec8d352c7d1"),
        Source("PlusLabNLP/GENEVA", "data/test.json", ".", "907e5c810fcbb033"),
    ],
    "news": [
        Source("vanatteveldt/wikinews", "data/*.csv", "wikinews-2019-20", "cbeda2dba86456e0"),
        Source(_TDG, "tdg_data/*.txt", "wikinews-tdg", "e7d8cb89fe5b8105"),
    ],
    # Our labels hold a hash of each item, which is checked instead.
    "current-events": [Source(_DAYS, "**/20??-??-??.yaml", ".", None)],
    "meantime": [Source(_CDCR, "meantime_newsreader_english_oct15.zip", ".", "eacde8efcb09ff1b")],
    # Our copies are compressed, so only the commits pin these.
    "places": [
        Source(_GEONAMES, "tests/fixtures/gazetteer/data/*.txt", ".", None),
        Source(_EARTH, "50m/cultural/ne_50m_admin_0_countries.*", ".", None),
        Source(_EARTH, "10m/physical/ne_10m_geography_*_polys.*", ".", None),
        Source(_TOPONYMS, "data/Corpora/*.xml", ".", None),
    ],
    "ace2005-splits": [
        Source("nlpcl-lab/ace2005-preprocessing", "data_list.csv", ".", "89ccfb28cb470fb1")
    ],
}


def fetch(name: str, corpora: Path) -> Path:
    if name not in SOURCES:
        raise SystemExit(f"Error: there is no corpus {name}. Choose from {', '.join(SOURCES)}.")
    if (corpora / name).is_dir():
        return corpora / name
    with atomic_folder(corpora / name) as folder:
        for source in SOURCES[name]:
            advice = f"Put a copy in {corpora / name / source.target}, as docs/workflows.md shows."
            what = f"{source.files} from {source.repository}"
            with TemporaryDirectory() as clone:
                try:
                    files = _check_out(source, Path(clone))
                except (OSError, subprocess.CalledProcessError):
                    raise SystemExit(f"Error: git could not fetch {what}. {advice}") from None
                if source.checksum and checksum(files) != source.checksum:
                    raise SystemExit(f"Error: {what} does not match its checksum. {advice}")
                (folder / source.target).mkdir(parents=True, exist_ok=True)
                for path in files:
                    shutil.copy(path, folder / source.target)
    return corpora / name


def file_in(folder: Path, name: str) -> Path:
    """A corpus's file, which a local copy may hold compressed."""
    return folder / name if (folder / name).exists() else folder / f"{name}.gz"


def checksum(files: Iterable[Path]) -> str:
    digests = sorted((path.name, hashlib.sha256(path.read_bytes()).hexdigest()) for path in files)
    listing = "".join(f"{digest}  {name}\n" for name, digest in digests)
    return hashlib.sha256(listing.encode()).hexdigest()[:16]


def _check_out(source: Source, clone: Path) -> list[Path]:
    as_stored = ["-c", "core.autocrlf=false", "-c", "core.eol=lf"]
    for step in (
        ["init", "--quiet"],
        ["remote", "add", "origin", f"https://github.com/{source.repository}.git"],
        ["fetch", "--depth=1", "--filter=blob:none", "origin", COMMITS[source.repository]],
        [*as_stored, "checkout", "FETCH_HEAD", "--", source.files],
    ):
        subprocess.run(["git", "-C", str(clone), *step], check=True)
    return list(clone.glob(source.files))


def main(corpora: Path, names: list[str]) -> None:
    for name in names:
        print(f"{name} is in {fetch(name, corpora)}.")


if __name__ == "__main__":
    typer.run(main)
