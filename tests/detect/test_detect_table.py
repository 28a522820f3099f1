import csv
import re
import sys
from datetime import date
from pathlib import Path

import pyarrow
import pytest
import spacy
from detect_helpers import parse_lines, rule_based, write_lines
from pyarrow.parquet import ParquetFile, read_table
from spacy.language import Language
from spacy.tokens import Doc

import spacy_gtn_ed
from spacy_gtn_ed._detect.writing import parquet
from spacy_gtn_ed._detect.writing.rows import NEWS_ROLES, Table
from spacy_gtn_ed._events import EventMention, Mention, set_events

RECORDS = [
    {
        "id": "a",
        "text": "Police arrested Orr and Lee.\nPolice arrested Orr and Lee in Leeds on Monday.",
        "date": "6 May 2020",
        "url": "=HYPERLINK(1)",
    },
    {"id": "b", "text": "Police will arrest Kay on Friday.", "date": "2020-05-06", "url": "-3.5"},
    {"id": "c", "text": "Nothing happened.", "date": "", "url": ""},
]
OPTIONS = ["--date-field", "date", "--keep", "url,date", "--merge"]
SETTINGS = {"date_field": "date", "keep": ["url", "date"], "merge": True}
ARREST = re.compile(
    r"(?P<agent>\w+) (?P<will>will )?(?P<trigger>arrest\w*) (?P<patient>\w+)"
    r"(?: and (?P<patient2>\w+))?(?: in (?P<place>\w+))?(?: on (?P<time>\w+))?"
)


@Language.factory("arrests")
class Arrests:
    """Whole events, by a rule."""

    key, labels, roles, statuses = "events", ["Arrest"], sorted(NEWS_ROLES), ["actual", "future"]

    def __init__(self, nlp, name):
        pass

    def __call__(self, doc):
        events = []
        for found in ARREST.finditer(doc.text):
            names = [name for name in found.groupdict() if found[name] and name[:7] in NEWS_ROLES]
            arguments = tuple(Mention(*found.span(name), name[:7], 1.0) for name in names)
            details = {"status": self.statuses[bool(found["will"])], "arguments": arguments}
            events.append(EventMention(*found.span("trigger"), "Arrest", 0.75, **details))
        set_events(doc, events)
        return doc


@pytest.fixture(scope="module")
def nlp():
    nlp = spacy.blank("en")
    nlp.add_pipe("sentencizer")
    nlp.add_pipe("arrests")
    return nlp


@pytest.fixture
def detect(cli, nlp, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    nlp.to_disk("model")
    write_lines(tmp_path / "in.jsonl", RECORDS)
    with open("in.csv", "w", newline="") as file:
        csv.writer(file).writerows([RECORDS[0], *(record.values() for record in RECORDS)])
    return lambda *args: cli("detect", "--model", "model", *args)


def read_csv(path):
    with open(path, encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_the_table(detect):
    result = detect("in.csv", "-o", "out.csv", *OPTIONS)
    assert "Found 2 events, merged from 3 mentions, in 3 records." in result.err
    first, second = read_csv("out.csv")
    assert list(first.items()) == [
        *{"id": "a", "start": "36", "end": "44", "text": "arrested", "label": "Arrest"}.items(),
        *{"score": "0.75", "sentence": RECORDS[0]["text"].split("\n")[1]}.items(),
        *{"status": "actual", "date": "2020-05-04", "agent": "Police"}.items(),
        *{"patient": "Orr; Lee", "place": "Leeds", "time": "Monday"}.items(),
        *dict.fromkeys(["source", "goal", "instrument", "amount", "reason"], "").items(),
        *{"agent_name": "", "patient_name": ""}.items(),
        *{"region": "England", "country": "GB", "latitude": "53.796"}.items(),
        *{"longitude": "-1.548", "precision": "town"}.items(),
        *{"mentions": "2", "offsets": "[[7, 15], [36, 44]]"}.items(),
        *{"url": "'=HYPERLINK(1)", "input_date": "6 May 2020"}.items(),
    ]
    assert (second["date"], second["url"]) == ("2020-05-08", "-3.5")


def test_a_column_is_named_in_any_letter_case(detect):
    detect("in.csv", "-o", "out.csv", "--date-field", "DATE", "--keep", "Url")
    assert [read_csv("out.csv")[-1][name] for name in ("date", "Url")] == ["2020-05-08", "-3.5"]


def test_python_csv_and_parquet_have_the_same_rows(detect, nlp, monkeypatch):
    monkeypatch.setattr(parquet, "GROUP_CHARACTERS", 1)
    for name in ("out.csv", "out.parquet"):
        assert detect("in.jsonl", "-o", name, *OPTIONS).code == 0
    rows = spacy_gtn_ed.table(RECORDS, nlp, **SETTINGS)
    assert len(rows) == 2 == ParquetFile("out.parquet").num_row_groups
    assert read_table("out.parquet").to_pylist() == rows
    assert [[cell.lstrip("'") for cell in row.values()] for row in read_csv("out.csv")] == [
        ["" if cell is None else str(cell) for cell in row.values()] for row in rows
    ]


def test_parquet_keeps_its_types_whatever_the_records_hold(detect, tmp_path):
    values = [1, "\ud83d", {"é": [None]}, None]
    write_lines(tmp_path / "in.jsonl", ({**RECORDS[1], "id": 7, "x": x} for x in values))
    detect("in.jsonl", "-o", "out.parquet", "--keep", "x")
    assert read_table("out.parquet")["x"].to_pylist() == ["1", r"\ud83d", '{"é": [null]}', None]
    detect("in.jsonl", "-o", "none.parquet", "--keep", "x", "--status", "actual")
    empty = read_table("none.parquet")
    assert not len(empty) and empty.schema == read_table("out.parquet").schema
    assert empty.schema.field("start").type == pyarrow.int64()


def test_no_column_takes_anothers_name():
    table = Table(["Sentence", "place"], ["Place", "input_place", "mentions", "text"], merge=True)
    assert table.columns[9:] == [
        *("place", "role_Sentence", "region", "country", "latitude", "longitude", "precision"),
        *("mentions", "offsets"),
        *("input_Place", "input_input_place", "input_mentions", "input_text"),
    ]


def test_fields_are_kept_by_the_names_that_they_came_with(nlp):
    record = {"body": RECORDS[1]["text"], "text": "Short"}
    (row,) = spacy_gtn_ed.table([record], nlp, text_field="body", keep="id,body,text")
    assert list(row.items())[-2:] == [("body", record["body"]), ("input_text", "Short")]


def test_a_field_called_id_in_capitals_can_be_kept(detect, tmp_path):
    text = RECORDS[1]["text"]
    write_lines(tmp_path / "in.jsonl", [{"ID": "k7", "text": text}])
    (tmp_path / "in.csv").write_text(f"ID,text\nk7,{text}\n")
    detect("in.jsonl", "in.csv", "-o", "out.csv", "--keep", "ID")
    assert [row["input_ID"] for row in read_csv("out.csv")] == ["k7", "k7"]


def test_json_lines_keep_every_mention(detect):
    first, second, _ = parse_lines(detect("in.jsonl", *OPTIONS, "--status", "Actual").out)
    assert [(s["event"], s["date"]) for s in first["spans"]] == [(0, None), (0, "2020-05-04")]
    assert second == RECORDS[1] | {"spans": []}


def test_the_terminal_shows_whole_events(detect, monkeypatch):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    shown = re.sub(r"\x1b\[[\d;]*m", "", detect("in.jsonl", *OPTIONS).out)
    assert "  arrested  Arrest  actual  2020-05-04  2 mentions\n    agent       Police\n" in shown


@pytest.mark.parametrize(
    ("args", "message"),
    [
        ("in.csv --keep link", "no field 'link'. The fields are 'id', 'text', 'date', 'url'."),
        ("in.csv --date-field day", "in.csv, line 2: there is no field 'day'"),
        ("in.csv --date-field id", "'id' is 'a'"),
        ("in.csv --status past", "no status 'past'. It has actual, future."),
        ("in.csv --model rules --status actual", "It has none."),
        ("in.csv --model rules --merge", "this model finds none"),
        ("in.csv --shard-format csv -o out.csv", "needs --output FOLDER"),
    ],
)
def test_mistakes_are_explained(detect, args, message):
    rule_based().to_disk("rules")
    result = detect(*args.split())
    assert result.code == 1 and message in result.err


def test_a_field_that_only_some_records_have_is_counted(detect, tmp_path):
    write_lines(tmp_path / "in.jsonl", [*RECORDS, {"text": "Police arrested Kay on Monday."}])
    for output in ("out.csv", "shards", "shards"):
        assert "no field 'url' in 1 of 4 records" in detect("in.jsonl", "-o", output, *OPTIONS).err
    assert [read_csv("out.csv")[-1][name] for name in ("time", "date")] == ["Monday", ""]


def test_an_archive_of_tables_is_redone_for_other_options(detect, tmp_path):
    def run(*options):
        result = detect("in.jsonl", "in.csv", "-o", "out", "--shard-format", "parquet", *options)
        assert result.code == 0
        return result.err

    options = []
    for more in ([], OPTIONS[:2], OPTIONS[2:4], OPTIONS[4:], ["--status", "actual"]):
        options += more
        assert "finished before" not in run(*options)
    assert "2 events, merged from 4 mentions" in (note := run(*options)) and "2 finished" in note
    files = sorted(path.name for path in (tmp_path / "out").rglob("*.parquet"))
    assert files == ["in.csv.parquet", "in.parquet"]
    assert read_table("out/in.parquet")["date"].to_pylist() == ["2020-05-04"]
    result = detect("in.csv", "-o", "out", "--shard-format", "csv")
    assert len(read_csv("out/in.csv")) == 3 and "Not from this run's input: 2 files" in result.err


class Frame:
    """What we use of pandas."""

    columns = ("text",)

    def __init__(self, rows, index=None):
        self.rows = list(rows)
        self.index = index or range(len(self.rows))

    def to_dict(self, orient):
        return {"records": self.rows}[orient]


class NAType:
    def __eq__(self, other):
        raise TypeError("pandas' NA is neither equal nor unequal")


def test_a_frames_index_gives_the_ids(nlp):
    rows = [{"text": RECORDS[1]["text"], "id": own} for own in (NAType(), None, "own")]
    found = spacy_gtn_ed.table(Frame(rows, [7, "x", 2]), nlp)
    assert [row["id"] for row in found] == [7, "x", "own"]


def test_an_arrow_table_gives_rows(nlp):
    days = pyarrow.array([None, 1588760000 * 10**9 + 1], pyarrow.timestamp("ns"))
    frame = pyarrow.table({"text": [None, RECORDS[1]["text"]], "day": days})
    (row,) = spacy_gtn_ed.table(frame, nlp, date_field="day")
    assert (row["id"], row["date"]) == (1, "2020-05-08")


def test_a_title_and_an_order_of_dates_in_python(nlp):
    record = {"head": "Police arrest Kay", "text": RECORDS[1]["text"], "day": "20/05/06"}
    rows = spacy_gtn_ed.table([record], nlp, title_field="head", date_field="day", date_order="ymd")
    assert [(row["start"], row["date"]) for row in rows] == [(7, None), (31, "2020-05-08")]


def test_a_docs_record_may_hold_a_date(nlp):
    doc = nlp(RECORDS[1]["text"])
    doc.user_data["record"] = {"day": date(2020, 5, 6)}
    for model in (None, nlp):
        assert spacy_gtn_ed.table([doc], model, date_field="day")[0]["date"] == "2020-05-08"


def test_docs_that_lost_their_statuses_cannot_be_chosen_by_one(nlp):
    joined = Doc.from_docs([nlp(record["text"]) for record in RECORDS])
    with pytest.raises(ValueError, match="no status"):
        spacy_gtn_ed.table([joined], status="actual")


def test_a_frames_empty_cells_are_empty(nlp):
    empty = dict.fromkeys(["id", "text", "url"], float("nan"))
    frame = Frame([empty, empty | {"text": RECORDS[1]["text"]}])
    (row,) = spacy_gtn_ed.table(frame, nlp, keep="url")
    assert (row["id"], row["url"]) == (1, None)


def test_texts_records_frames_and_docs_give_the_same_rows(nlp):
    texts = [record["text"] for record in RECORDS]
    rows = spacy_gtn_ed.table(iter(texts), nlp)
    assert [row["id"] for row in rows] == [0, 0, 1]
    assert spacy_gtn_ed.table(Frame({"text": text} for text in texts), nlp) == rows
    assert spacy_gtn_ed.table(map(nlp.make_doc, texts), nlp) == rows
    assert spacy_gtn_ed.table(nlp.pipe(texts)) == rows
    assert spacy_gtn_ed.table(nlp.pipe(texts), types="arrest,die", status="future") == rows[2:]
    assert spacy_gtn_ed.table(nlp.pipe(texts), min_score=0.8) == []
    assert spacy_gtn_ed.table(texts[0], nlp) == rows[:2]


@pytest.mark.parametrize(
    ("data", "settings", "message"),
    [
        (["Calm.", None], {}, "Item 1 is a NoneType"),
        ([{"text": float("nan")}], {}, "Item 0: 'text' should be a string"),
        (Path("news.csv"), {}, "news.csv is a path"),
        ("news.csv", {}, "news.csv is a path"),
        ({"text": ["They met.", "He left."]}, {}, "a dict of columns"),
        (7, {}, "not int"),
        (RECORDS, {"date_field": "date", "date_order": "uk"}, "dmy, mdy or ymd"),
        (RECORDS, {"keep": "link"}, "Item 0: there is no field 'link'"),
        ([{"text": "", "day": "05/06/2020"}], {"date_field": "day"}, "could be"),
    ],
)
def test_mistakes_in_python_are_explained(nlp, data, settings, message):
    with pytest.raises(ValueError, match=message):
        spacy_gtn_ed.table(data, nlp, **settings)


def test_a_users_pipeline_is_left_as_it_was():
    nlp, text = spacy_gtn_ed.load(), "Troops fired on the crowd."
    names, settings = nlp.pipe_names, dict(nlp.get_pipe("gtn_event_detector").cfg)
    rows = spacy_gtn_ed.table([text], nlp, types="attack", min_score=0.4)
    assert (nlp.pipe_names, nlp.get_pipe("gtn_event_detector").cfg) == (names, settings)
    assert [row["text"] for row in rows] == ["fired"] and rows == spacy_gtn_ed.table([text])
