"""The code in the docs runs."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from benchmarks import tables
from spacy_gtn_ed import __version__

ROOT = Path(__file__).parents[2]
PAGES = [
    *sorted(ROOT.glob("*.md")),
    ROOT / "assets" / "README.md",
    *sorted((ROOT / "docs").glob("*.md")),
]
TRAINING, TUTORIAL = "docs/training.md", "From a brat folder to a package"


def blocks(page, language, section=""):
    text = (ROOT / page).read_text("utf-8")
    if section:
        (text,) = re.findall(rf"^## {section}\n(.*?)(?=^## |\Z)", text, re.M | re.S)
    found = re.findall(rf"^```{language}\n(.*?)^```", text, re.M | re.S)
    assert found
    return found


def run(command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def run_shell_blocks(texts, cli, env=None):
    for line in "".join(texts).replace("\\\n", "").splitlines():
        program, *arguments = shlex.split(line, comments=True) or [None]
        if program == "gtn-ed":
            result = cli(*arguments)
            assert result.code == 0, result.err
        elif program:
            run([sys.executable if program == "python" else program, *arguments], env=env)


@pytest.mark.parametrize(
    ("page", "section"),
    [
        ("README.md", ""),
        ("docs/component.md", ""),
        ("docs/tables.md", ""),
        ("docs/incidents.md", ""),
        (TRAINING, "From Python"),
    ],
)
def test_python_examples(page, section, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    for code in blocks(page, "python", section):
        exec(code, names)
    if page == "README.md":
        (event,) = names["events"]
        assert (event.type, event.status) == ("Justice:Arrest-Jail", "actual")
        assert [a.role for a in event.arguments] == ["agent", "patient", "place", "time"]


def test_the_tutorial_ends_with_a_wheel_that_finds_events(news, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SPACY_CONFIG_OVERRIDES", "--training.max_steps 100")
    Path("brat").mkdir()
    for document in news:
        text, lines = "", []
        for sentence, events in document.sentences:
            for event in events:
                offsets = f"{len(text) + event.start} {len(text) + event.end}"
                words = sentence[event.start : event.end]
                lines.append(f"T{len(lines) + 1}\t{event.label} {offsets}\t{words}\n")
            text += sentence + "\n"
        Path("brat", f"{document.id}.txt").write_text(text, encoding="utf-8")
        Path("brat", f"{document.id}.ann").write_text("".join(lines), encoding="utf-8")
    site = str(tmp_path / "site")
    env = os.environ | {"PIP_TARGET": site, "PIP_NO_DEPS": "1", "PYTHONPATH": site}
    del env["SPACY_CONFIG_OVERRIDES"]
    *building, install = "".join(blocks(TRAINING, "sh", TUTORIAL)).splitlines(keepends=True)
    run_shell_blocks(building, cli)
    run_shell_blocks([install], cli, env)
    assert "<mark" in Path("errors.html").read_text("utf-8")
    metadata = next(Path(site).glob("*.dist-info/METADATA")).read_text("utf-8")
    assert re.findall(r"Requires-Dist: spacy-gtn-ed(.*)", metadata) == [f">={__version__}"]
    (code,) = blocks(TRAINING, "python", TUTORIAL)
    assert "trigger=attacked, type='Attack'" in run([sys.executable, "-c", code], env=env)


def test_the_fine_tuning_recipe(corpus, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SPACY_CONFIG_OVERRIDES", "--training.max_steps 1")
    Path("corpus").mkdir()
    for part in ("train", "dev"):
        shutil.copy(corpus, f"corpus/{part}.spacy")
    run_shell_blocks(blocks(TRAINING, "sh", "Fine-tune the bundled model"), cli)
    assert "Justice:Pardon" in Path("tuned/gtn_event_detector/cfg").read_text()


def test_a_new_type_reaches_the_table_in_two_commands(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    page = "docs/teaching.md"
    Path("examples.txt").write_text(blocks(page, "text")[0], encoding="utf-8")
    Path("articles").mkdir()
    Path("articles/a.txt").write_text("The river burst its banks on Monday.", encoding="utf-8")
    run_shell_blocks(blocks(page, "sh"), cli)
    assert ",burst,Flood," in Path("events.csv").read_text("utf-8-sig")
    exec(*blocks(page, "python"), {})


def test_the_wheel_holds_the_whole_package_and_the_configs(tmp_path):
    ignore = shutil.ignore_patterns("__pycache__")
    for name in ("spacy_gtn_ed", "configs"):
        shutil.copytree(ROOT / name, tmp_path / name, ignore=ignore)
    expected = {
        str(path.relative_to(tmp_path).as_posix()).replace("configs/", "spacy_gtn_ed/_configs/")
        for path in tmp_path.rglob("*")
        if path.is_file()
    }
    for name in ("setup.cfg", "pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, tmp_path)
    run([sys.executable, "-m", "build", "--wheel", "--no-isolation"], cwd=tmp_path)
    with zipfile.ZipFile(next(tmp_path.glob("dist/*.whl"))) as wheel:
        assert {name for name in wheel.namelist() if "dist-info" not in name} == expected


def test_the_tables_are_those_of_the_saved_results():
    stale = [path for path, text in tables.pages().items() if path.read_text("utf-8") != text]
    assert not stale, "Run `spacy project run tables`."


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        path = page.parent / target if target else page
        assert path.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w-]", "", h.lower().replace(" ", "-")) for h in headings]


def test_the_readme_opens_with_the_samples_incidents(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(ROOT)
    _, *command = shlex.split(blocks("README.md", "sh")[0])
    command[command.index("-o") + 1] = tmp_path / "list.jsonl"
    assert cli(*command).code == 0
    rows = map(json.loads, (tmp_path / "list.jsonl").read_text("utf-8").splitlines())
    found = [(row["place"], row["killed"], row["injured"], len(row["records"])) for row in rows]
    assert found == [
        ("Peshawar", 17, 41, 2),
        ("Arequipa", 23, 140, 2),
        ("Manila", 7, 11, 2),
        ("Kisumu", 19, None, 2),
        ("Lyon", None, 26, 1),
        ("Tulsa", 2, 3, 2),
        ("Melbourne", None, None, 1),
    ]
