"""The list of incidents in each format. Each article's own incidents are given, not found."""

import csv
import gc
import json
import sys
from dataclasses import replace
from datetime import date

import pytest
from detect_helpers import parse_lines, rule_based, write_lines

import spacy_gtn_ed
from spacy_gtn_ed._detect.incidents.reports import ArticleReport
from spacy_gtn_ed._detect.running import runner
from spacy_gtn_ed._errors import InputError
from spacy_gtn_ed._incidents import Evidence, Incident
from spacy_gtn_ed._place import Place

COLUMNS = """incident label status score date reported place region country latitude longitude
precision geonames_id agent suspect patient killed injured quote records main_in"""
QUOTE = "Troops fired in Lyon on Monday."
ATTACK = Incident(
    label="Conflict:Attack",
    status="actual",
    score=0.9,
    quote=QUOTE,
    date="2020-05-04",
    place="Lyon",
    location=Place("Lyon", "Rhône-Alpes", "FR", 45.75, 4.85, "town", 2996944),
    suspect=("=Troops", "Ann Lee"),
    killed=3,
    injured=0,
    is_main=True,
    evidence={
        cell: Evidence(words, QUOTE)
        for cell, words in {"label": "fired", "place": "Lyon", "injured": "none"}.items()
    },
)
TALKS = Incident(label="Contact:Meet", status="actual", score=0.4, quote="They met.")
STORIES = {
    QUOTE: [ATTACK, replace(TALKS, status="future", quote="They will meet.")],
    "They met.": [TALKS, replace(ATTACK, quote="The war", date="2015", is_aggregate=True)],
}
RECORDS = [
    {"id": "a", "text": QUOTE, "day": "6 May 2020", "killed": "no", "secret": "hush"},
    {"id": 7, "text": "They met.", "day": "", "killed": {"x": 1}, "secret": "hush"},
]
OPTIONS = ["news.jsonl", "--separate", "--date-field", "day", "--keep", "killed"]


@pytest.fixture
def incidents(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(runner, "get_incidents", lambda doc: STORIES.get(doc.text, [ATTACK]))
    rule_based().to_disk(tmp_path / "model")
    write_lines(tmp_path / "news.jsonl", RECORDS)
    return lambda *arguments: cli("incidents", "--model", "model", *arguments)


def test_json_lines_and_python_give_the_cells_and_their_evidence(incidents):
    run = incidents(*OPTIONS)
    attack, talks = rows = parse_lines(run.out)
    assert "Found 2 incidents in 2 records." in run.err and "Left out 2 " in run.err
    assert list(attack) == [*COLUMNS.split(), "input_killed", "evidence"]
    assert list(attack.values())[1:-1] == [
        *("Conflict:Attack", "actual", 0.9, "2020-05-04", "2020-05-06", *ATTACK.location),
        *(None, "=Troops; Ann Lee", None, 3, 0, QUOTE, ["a"], ["a"], "no"),
    ]
    assert list(attack["evidence"]) == ["label", "status", "place", "region", "country", "injured"]
    assert attack["evidence"]["country"] == {"words": "Lyon", "quote": QUOTE, "record": "a"}
    assert (talks["records"], talks["main_in"], talks["reported"]) == (["7"], [], None)
    assert "hush" not in run.out
    options = {"separate": True, "date_field": "day", "keep": "killed"}
    assert spacy_gtn_ed.incidents(RECORDS, "model", **options) == rows


def test_an_id_depends_on_neither_the_order_nor_the_filters(incidents):
    def ids(records, **options):
        rows = spacy_gtn_ed.incidents(records, "model", separate=True, **options)
        return {row["quote"]: row["incident"] for row in rows}

    everything = ids(RECORDS[::-1], aggregates=True, status="all")
    assert len(set(everything.values())) == 4
    assert ids(RECORDS).items() < everything.items()


@pytest.mark.parametrize(
    ("options", "quotes"),
    [
        ("--type attack", [QUOTE]),
        ("--type meet,attack --min-score 0.5", [QUOTE]),
        ("--type conflict --aggregates", [QUOTE, "The war"]),
        ("--type meet --status all", ["They will meet.", "They met."]),
    ],
)
def test_filters(incidents, options, quotes):
    assert [r["quote"] for r in parse_lines(incidents(*OPTIONS, *options.split()).out)] == quotes


def test_csv_is_safe_in_a_spreadsheet(incidents, tmp_path):
    incidents(*OPTIONS, "-o", "list.CSV")
    with (tmp_path / "list.CSV").open(encoding="utf-8-sig", newline="") as file:
        attack, talks = csv.DictReader(file)
    assert list(attack) == [*COLUMNS.split(), "input_killed"]
    assert (attack["suspect"], attack["injured"]) == ("'=Troops; Ann Lee", "0")
    assert [talks[name] for name in ("records", "main_in", "killed")] == ["7", "", ""]


def test_parquet_has_the_same_types_with_or_without_rows(incidents):
    parquet = pytest.importorskip("pyarrow.parquet")
    incidents(*OPTIONS, "-o", "list.parquet")
    incidents(*OPTIONS, "--min-score", "1", "-o", "empty.parquet")
    attack, talks = parquet.read_table("list.parquet").to_pylist()
    names = ("reported", "latitude", "geonames_id", "killed", "records", "input_killed")
    assert [*map(attack.get, names)] == [date(2020, 5, 6), 45.75, 2996944, 3, ["a"], "no"]
    assert [*map(talks.get, names)] == [None, None, None, None, ["7"], '{"x": 1}']
    assert parquet.read_schema("empty.parquet") == parquet.read_schema("list.parquet")


def test_geojson_keeps_an_incident_with_no_place(incidents, tmp_path):
    incidents(*OPTIONS, "-o", "list.geojson")
    attack, talks = json.loads((tmp_path / "list.geojson").read_bytes())["features"]
    assert attack["geometry"] == {"type": "Point", "coordinates": [4.85, 45.75]}
    assert (attack["properties"]["killed"], talks["geometry"]) == (3, None)
    incidents(*OPTIONS, "--min-score", "1", "-o", "list.geojson")
    assert json.loads((tmp_path / "list.geojson").read_bytes())["features"] == []


def test_a_terminal_shows_filled_cells_and_no_control_codes(incidents, tmp_path, monkeypatch):
    write_lines(tmp_path / "news.jsonl", [RECORDS[0] | {"killed": "\x1b[2J"}])
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    out = incidents(*OPTIONS).out
    assert "2020-05-04, Lyon, Rhône-Alpes, FR" in out and "injured" in out
    assert "agent" not in out and "\x1b[2J" not in out


@pytest.mark.parametrize("name", ["list.csv", "list.jsonl", "list.parquet", "list.geojson"])
def test_a_list_is_never_read_as_articles(incidents, tmp_path, name):
    pytest.importorskip("pyarrow")
    write_lines(tmp_path / "in" / "news.jsonl", RECORDS)
    incidents("in", "--separate", "-o", f"in/{name}")
    first = (tmp_path / "in" / name).read_bytes()
    assert incidents("in", "--separate", "-o", f"in/{name}").code == 0
    assert (tmp_path / "in" / name).read_bytes() == first
    assert "is a result that gtn-ed wrote" in incidents(f"in/{name}", "--text-field", "quote").err


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("-o out", "must end in .csv"),
        ("-o out.spacy", "must end in .csv"),
        ("-o news.jsonl", "would replace the input"),
        ("-o out.csv --type flood", "has no type 'flood'"),
        ("-o out.csv --keep url", "no field 'url'"),
        ("-o out.csv --min-score 2", "from 0 to 1"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_written(incidents, tmp_path, options, message):
    before = {path: path.stat().st_size for path in tmp_path.iterdir()}
    run = incidents("news.jsonl", *options.split())
    assert run.code == 1 and message in run.err
    assert {path: path.stat().st_size for path in tmp_path.iterdir()} == before


def test_python_takes_no_articles_but_no_path(incidents):
    assert spacy_gtn_ed.incidents([], "model") == []
    with pytest.raises(InputError, match="is a path"):
        spacy_gtn_ed.incidents("news.jsonl", "model")


def test_separate_rows_are_not_held(incidents, tmp_path, monkeypatch):
    held = []

    def count_reports(doc):
        if doc.text == "Last":
            held.append(sum(type(item) is ArticleReport for item in gc.get_objects()))
        return [ATTACK]

    monkeypatch.setattr(runner, "get_incidents", count_reports)
    write_lines(tmp_path / "news.jsonl", [*[{"text": "x" * 900}] * 200, {"text": "Last"}])
    gc.collect()
    assert "Found 201 incidents" in incidents("news.jsonl", "--separate", "-o", "list.csv").err
    assert held[0] < 20


def test_a_misspelt_filter_does_not_empty_a_stores_list(incidents, tmp_path, monkeypatch):
    monkeypatch.setitem(STORIES, "They met.", [replace(TALKS, label="Picnic")])
    incidents("news.jsonl", "--store", "news.db")
    listing = ["--store", "news.db", "-o", "list.jsonl"]
    assert incidents(*listing, "--type", "picnic,kidnap").code == 0
    assert "no type 'atack'" in incidents(*listing, "--type", "atack").err
    assert "no status 'real'" in incidents(*listing, "--status", "real").err
    assert [row["label"] for row in parse_lines((tmp_path / "list.jsonl").read_text())] == [
        "Picnic"
    ]
