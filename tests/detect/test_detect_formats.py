"""People's files, through the command."""

import sys
import zipfile
from datetime import datetime
from decimal import Decimal

import pyarrow
import pytest
from detect_helpers import parse_lines, rule_based, write_lines
from pyarrow.parquet import write_table

from spacy_gtn_ed._detect.job import Job
from spacy_gtn_ed._detect.reading.fields import Fields
from spacy_gtn_ed._detect.reading.sources import list_sources
from spacy_gtn_ed._detect.reading.values import as_record
from spacy_gtn_ed._detect.records import Tally
from spacy_gtn_ed._errors import InputError

MET, DIED = "They met, at last.", "He died."
RELATION = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    rule_based().to_disk(path := tmp_path_factory.mktemp("rules"))
    return path


@pytest.fixture
def detect(cli, model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda args: cli("detect", "--model", model, *args.split())


def cells(result, *names):
    assert result.code == 0, result.err
    return [tuple(line[name] for name in names) for line in parse_lines(result.out)]


def write_zip(path, files):
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)


def write_workbook(path, sheets):
    def cell(place, value):
        if isinstance(value, str):
            return f'<c r="{place}" t="inlineStr"><is><t>{value}</t></is></c>'
        return f'<c r="{place}"><v>{value}</v></c>'

    files, listed, links = {}, "", ""
    for i, (name, rows) in enumerate(sheets.items()):
        data = "".join(
            f'<row r="{n}">{"".join(cell(f"{c}{n}", v) for c, v in zip("ABC", row, strict=False))}'
            "</row>"
            for n, row in enumerate(rows, 1)
        )
        files[f"xl/worksheets/{i}.xml"] = f"<worksheet><sheetData>{data}</sheetData></worksheet>"
        state = "hidden" if name == "Old" else "visible"
        listed += f'<sheet name="{name}" state="{state}" r:id="r{i}"/>'
        links += (
            f'<Relationship Id="r{i}" Type="{RELATION}/worksheet" Target="worksheets/{i}.xml"/>'
        )
    main = f'<Relationship Id="r" Type="{RELATION}/officeDocument" Target="xl/workbook.xml"/>'
    files["_rels/.rels"] = f"<Relationships>{main}</Relationships>"
    files["xl/workbook.xml"] = (
        f'<workbook xmlns:r="{RELATION}"><sheets>{listed}</sheets></workbook>'
    )
    files["xl/_rels/workbook.xml.rels"] = f"<Relationships>{links}</Relationships>"
    write_zip(path, files)


def test_a_workbook_gives_each_sheet_that_has_the_column(detect):
    may = [["Export"], [], ["n", "Text"], [7, "They\nmet."], [], [8.5, DIED]]
    write_workbook("a.xlsx", {"Notes": [["By Ann"]], "May": may, "Old": may})
    result = detect("a.xlsx")
    expected = [("a.xlsx:May:4", "7", "They\nmet."), ("a.xlsx:May:6", "8.5", DIED)]
    assert cells(result, "id", "n", "text") == expected
    assert "the sheet 'Notes'" in result.err and "hidden sheet 'Old'" in result.err
    assert "no column is named 'body'" in detect("a.xlsx --text-field body").err


def test_parquet_suits_every_output(detect):
    columns = {"text": [MET, None], "at": [datetime(2020, 5, 6), None], "n": [Decimal(2), None]}
    write_table(pyarrow.table(columns | {"x": [float("nan"), 1.5]}), "a.parquet")
    assert cells(detect("a.parquet --date-field at"), "id", "text", "at", "x") == [
        ("a.parquet:1", MET, "2020-05-06 00:00:00", None),
        ("a.parquet:2", "", None, 1.5),
    ]
    assert detect("a.parquet -o out.spacy").code == 0


def test_a_zip_file_is_read_as_its_folder(detect):
    files = {"d/a.csv": f"text\n{DIED}", "d/b.txt": MET, "d/c.png": "", "__MACOSX/._a.csv": "\0"}
    write_zip("a.zip", files)
    result = detect("a.zip")
    assert cells(result, "id", "text") == [("a.zip/d/a.csv:2", DIED), ("a.zip/d/b.txt", MET)]
    assert "such as a.zip/d/c.png" in result.err
    write_zip("a.zip", {"a.jsonl": "{"})
    assert "a.zip/a.jsonl, line 1" in detect("a.zip").err
    write_zip("a.zip", {"b.zip": ""})
    assert "a.zip/b.zip is a zip file in another" in detect("a.zip").err


@pytest.mark.parametrize("options", ["", "--skip-bad"])
@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.docx", {"word/document.xml": ""}, "it is a Word document"),
        ("a.csv", {"xl/workbook.xml": ""}, "it is an Excel workbook"),
        ("a.pdf", b"%PDF-1.7\n", "it is a PDF"),
        ("a.rss", b'<?xml version="1.0"?>\n<rss></rss>', "it is XML"),
        ("a.rtf", rb"{\rtf1 They met.}", "it is RTF"),
        ("a.csv", b"text\nA\0", "a NUL byte"),
        ("a.xlsx", b"text\nA", "it is no workbook"),
        ("a.parquet", b"text\nA", "cannot be read as Parquet"),
        ("a.zip", b"text\nA", "cut off or damaged"),
        ("a.txt", b"head\tbody\nA\tB", "The columns are 'head', 'body'"),
        ("a.jsonl", b'{"post": {"body": "A"}}', "no field 'text' among 'post.body'"),
    ],
)
def test_what_is_not_read_is_named(detect, tmp_path, name, content, message, options):
    if isinstance(content, dict):
        write_zip(name, content)
    else:
        (tmp_path / name).write_bytes(content)
    result = detect(f"{name} -o out.csv {options}")
    assert result.code == 1 and message in result.err and not (tmp_path / "out.csv").exists()


@pytest.mark.parametrize(
    "content",
    ["n\ttext\n1\tHe died.\n", "Export\n\nn;Text\n1;He died.", 'n, text\r\n1, "He died."'],
)
def test_a_table_is_told_in_a_text_file_or_a_pipe(detect, tmp_path, monkeypatch, content):
    (tmp_path / "a.txt").write_text(content)
    with open("a.txt") as file:
        monkeypatch.setattr(sys, "stdin", file)
        for name in ("a.txt", "-"):
            assert cells(detect(name), "n", "text") == [("1", DIED)]
    assert len(cells(detect("a.txt --format text"), "id")) == 1


@pytest.mark.parametrize(
    "content",
    [
        "Calls, mail, text, and more.\nThey met, ate, drank, and left.",
        "Ways to ask\nphone, text, mail",
        "\tThey met\n\tHe died",
        "Storm kills 1,200\nIt cost 2,500 homes",
        "Leeds, England\nThey met, and left",
        "Leeds,England\nThey met, police said.",
        "Leeds,England\nThey met 1,500 people.",
        "Home | News\nSport | Weather",
    ],
)
def test_prose_is_no_table(detect, tmp_path, content):
    (tmp_path / "a.txt").write_text(content)
    assert cells(detect("a.txt"), "text") == [(content,)]


def test_saved_pages_are_read_but_never_our_own(detect, tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in/a.HTM").write_text(page := f"<p>{MET}</p>")
    detect("in -o in/events.html")
    assert cells(detect("in"), "id", "text") == [("a.HTM", page)]
    assert "a result that gtn-ed wrote" in detect("in/events.html").err
    (tmp_path / "in/a.HTM").unlink()
    assert cells(detect("in"), "id") == []


def test_paths_reach_a_responses_list_and_nested_fields(detect, tmp_path):
    posts = [{"body": {"plain": t}, "by": [{"name": t[:2]}], "a.b": 1} for t in (MET, DIED)]
    pages = [{"page": 1, "data": {"posts": posts}}, {"page": 2, "data": {"posts": []}}]
    write_lines(tmp_path / "a.jsonl", pages)
    assert "'data.posts.body.plain'" in detect("a.jsonl").err
    names = ["page", "by.0.name", "data.posts.by.name", "a.b"]
    result = detect(f"a.jsonl --text-field data.posts.body.plain --keep {','.join(names)}")
    assert cells(result, "id", "text", *names) == [
        ("a.jsonl:1", MET, 1, "Th", ["Th"], 1),
        ("a.jsonl:1#2", DIED, 1, "He", ["He"], 1),
    ]


def test_a_result_with_no_body_is_named_and_can_be_skipped(detect, tmp_path):
    results = [{"fields": {"body": MET}}, {"url": "u"}, {"fields": {"body": DIED}}]
    write_lines(tmp_path / "a.json", [{"response": {"results": results}}])
    command = "a.json --text-field response.results.fields.body"
    error = detect(command).err
    assert "record 2: there is no field" in error and "If the text is in another field" in error
    assert cells(detect(f"{command} --skip-bad"), "text") == [(MET,), (DIED,)]


@pytest.mark.parametrize(("types", "gap"), [(("bold", "italic"), ""), (("text", "code"), "\n\n")])
def test_styled_pieces_are_no_paragraphs(types, gap):
    pieces = [{"type": types[0], "text": "They met"}, {"type": types[1], "text": " at last."}]
    assert as_record({"text": pieces}, 1, "", Fields()).text == f"They met{gap} at last."


def test_the_records_of_one_line_have_their_own_ids(detect, tmp_path):
    write_lines(tmp_path / "a.json", [[{"text": MET}] * 3])
    assert len(set(cells(detect("a.json"), "id"))) == 3


def test_a_text_in_pieces_is_joined(detect, tmp_path):
    texts = [["They ", {"type": "italic", "text": "met"}, "."], [MET, DIED], []]
    write_lines(tmp_path / "a.jsonl", ({"text": text} for text in texts))
    assert cells(detect("a.jsonl"), "text") == [("They met.",), (f"{MET}\n\n{DIED}",), ("",)]
    write_lines(tmp_path / "a.jsonl", [{"text": ["They", "met"]}])
    assert "should be a string" in detect("a.jsonl").err


@pytest.mark.parametrize("option", ["--keep", "--date-field", "--title-field"])
def test_a_field_that_every_record_lacks_stops_the_run(detect, tmp_path, monkeypatch, option):
    write_lines(tmp_path / "in/a.jsonl", [{"text": MET, "meta": {}}])
    with open("in/a.jsonl") as file:
        monkeypatch.setattr(sys, "stdin", file)
        for args in ("in -o out.csv", "in -o out", "- -o out.csv"):
            result = detect(f"{args} {option} meta.day")
            assert result.code == 1 and "no field 'meta.day'" in result.err
    write_lines(tmp_path / "in/b.jsonl", [{"text": MET, "meta": {"day": "2020-05-06"}}])
    assert "in 1 of 2 records" in detect(f"in -o out {option} meta.day").err


def test_one_column_by_two_spellings_and_a_count_of_placeholders(detect, tmp_path):
    (tmp_path / "a.csv").write_text(f"text,Day\n{DIED},2020-05-06\n{DIED},0")
    result = detect("a.csv --keep Day --date-field day")
    assert cells(result, "Day") == [("2020-05-06",), ("0",)]
    assert "placeholder such as 1970-01-01, in 1 record" in result.err


@pytest.mark.parametrize(
    ("title", "story", "text", "length"),
    [
        (" Two die ", "A bus fell.", "Two die\n\nA bus fell.", 7),
        ("Two die", " TWO DIE\nA bus fell.", " TWO DIE\nA bus fell.", 8),
        ("Two die", "Two die as a bus falls.", "Two die as a bus falls.", 0),
        ("'Two\xa0die'", "‘Two die’\nA bus fell.", "‘Two die’\nA bus fell.", 9),
        ("Fire", "Firemen came.", "Fire\n\nFiremen came.", 4),
        ("Two die", None, "Two die", 7),
        (None, "A bus fell.", "A bus fell.", 0),
        (" ", "A bus fell.", "A bus fell.", 0),
    ],
)
def test_a_title_goes_before_its_story_once(title, story, text, length):
    record = as_record({"head": title, "text": story}, 1, "", Fields(title="head"))
    assert (record.text, record.title_length, record.fields["head"]) == (text, length, title)


def test_offsets_count_the_title(detect, tmp_path):
    (tmp_path / "a.csv").write_text(f"head,text\nRivals met,{DIED}")
    [(text, head, spans)] = cells(detect("a.csv --title-field head"), "text", "head", "spans")
    assert [text[s["start"] : s["end"]] for s in spans] == ["met", "died"] and head == "Rivals met"
    assert "--title-field" in detect("a.csv --text-field head --text-field text").err


def test_a_files_order_of_dates_is_its_own_or_else_the_runs(detect, tmp_path):
    def months(**files):
        for name, day in files.items():
            write_lines(tmp_path / f"in/{name}.jsonl", [{"text": MET, "day": day}])
        sources = list_sources([tmp_path / "in"], None, print)
        job = Job(None, "", date_field="day").surveyed(sources)
        return [r.published.month for s in sources for r in job.read(s, Tally(), print)]

    assert months(a="03/04/2021", b="2021-04-09", c="14/04/2021") == [4, 4, 4]
    assert detect("in -o out --date-field day").code == 0
    with pytest.raises(InputError, match="could be 3 April"):
        months(d="04/15/2021")
    assert months(a="2021-04-03") == [4, 4, 4, 4]
    assert "no date in the order dmy" in detect("in --date-field day --date-order dmy").err
