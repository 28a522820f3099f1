import os
import subprocess
from pathlib import Path

import pytest

from scripts.fetch import COMMITS, SOURCES, Source, checksum, fetch


@pytest.fixture
def host(tmp_path, monkeypatch):
    """Git is told to look in a local folder for what it would fetch from the web."""
    monkeypatch.setenv("GIT_CONFIG_COUNT", "1")
    monkeypatch.setenv("GIT_CONFIG_KEY_0", f"url.{(tmp_path / 'host').as_uri()}/.insteadOf")
    monkeypatch.setenv("GIT_CONFIG_VALUE_0", "https://github.com/")

    def publish(repository, name, text):
        """Commit a file, and return that commit with the file's checksum."""
        root = tmp_path / "host" / f"{repository}.git"
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
        author = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
        steps = [["init"], ["config", "uploadpack.allowFilter", "true"], ["add", "."]]
        for step in (*steps, [*author, "commit", "-m", "Add data"], ["rev-parse", "HEAD"]):
            done = subprocess.run(["git", "-C", root, *step], check=True, capture_output=True)
        return done.stdout.decode().strip(), checksum([root / name])

    return publish


def test_a_corpus_arrives_as_pinned_or_not_at_all(host, tmp_path, monkeypatch):
    corpora = tmp_path / "my corpora"
    text_commit, text_sum = host("a/text", "data/dev.json", "pinned")
    ids_commit, ids_sum = host("a/splits", "dev.txt", "ids")
    later, _ = host("a/text", "data/dev.json", "changed")
    sources = [
        Source("a/text", "data/*.json", ".", text_sum),
        Source("a/splits", "dev.txt", "splits/1", ids_sum),
    ]
    monkeypatch.setitem(SOURCES, "toy", sources)

    def fetch_at(text, ids):
        monkeypatch.setitem(COMMITS, "a/text", text)
        monkeypatch.setitem(COMMITS, "a/splits", ids)
        return fetch("toy", corpora)

    with pytest.raises(SystemExit, match="could not fetch dev"):
        fetch_at(text_commit, later)
    with pytest.raises(SystemExit, match="a/text does not match its checksum"):
        fetch_at(later, ids_commit)
    assert not list(corpora.iterdir())
    folder = fetch_at(text_commit, "HEAD")
    assert (folder / "dev.json").read_text() == "pinned"
    assert (folder / "splits/1/dev.txt").read_text() == "ids"


def test_a_local_copy_is_used_as_it_is(host, tmp_path):
    (tmp_path / "casie").mkdir()
    assert list(fetch("casie", tmp_path).iterdir()) == []


@pytest.mark.skipif(not os.environ.get("GTN_ED_CORPORA"), reason="GTN_ED_CORPORA is not set.")
@pytest.mark.parametrize("name", [name for name in SOURCES if SOURCES[name][0].checksum])
def test_the_checksums_are_those_of_the_measured_corpora(name):
    for source in SOURCES[name]:
        folder = Path(os.environ["GTN_ED_CORPORA"], name, source.target)
        assert checksum(folder.glob(Path(source.files).name)) == source.checksum
