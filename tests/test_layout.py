"""The rules of docs/design.md that import-linter cannot check."""

import ast
import re
import tomllib
from collections import Counter
from pathlib import Path

ROOT = Path(__file__).parents[1]
SOURCES = {path: path.read_text("utf-8") for path in (ROOT / "spacy_gtn_ed").rglob("*.py")}


def test_no_two_classes_share_a_name():
    nodes = (node for text in SOURCES.values() for node in ast.walk(ast.parse(text)))
    names = Counter(node.name for node in nodes if isinstance(node, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1] == []


def test_the_design_page_gives_the_order_that_is_checked():
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
    layers = settings["tool"]["importlinter"]["contracts"][0]["layers"]
    page = (ROOT / "docs" / "design.md").read_text("utf-8")
    assert set(re.findall(r"^\| (\d+) \| `(\w+)", page, re.M)) == {
        (str(level), name) for level, names in enumerate(layers, 1) for name in names.split(" | ")
    }
