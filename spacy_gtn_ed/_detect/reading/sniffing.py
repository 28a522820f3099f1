"""Tell records from prose by the way they start, where no extension or option says."""

import csv
import re

from ..._io.bad_records import BadRecord
from ..._io.reading import name_of
from .csv_header import DELIMITERS, MAX_TITLE_LINES
from .sources import Format, Source

_JSON = re.compile(r'\s*(\[\s*)?\{\s*"|\s*\[\s*("|\]\s*$)')
_XML = re.compile(r"\s*<(\?xml(?!.*<(!doctype )?html)|rss\b|feed\b|rdf:)", re.I | re.S)
_ENCODED = re.compile(r"\{\\rtf|From: <Saved by |MIME-Version:")
_COLUMN = re.compile(r"([^\W\d][\w.:#/()-]*( [\w#/()-]+){0,3})?(?<!\.)")
_GOES_ON = re.compile(r" |\d{3} [a-z]")  # After the comma of "ten, police said" or "1,500 people".


def sniffed(source: Source, start: str, text_field: str) -> Format:
    if _JSON.match(start):
        return Format.jsonl
    if _XML.match(start) or name_of(source.path).endswith(".xml"):
        raise BadRecord(
            "it is XML. Save its records as CSV or JSON, as pandas.read_xml(FILE, xpath='.//item')"
            ".to_csv(NEW) does for a feed, or give --format text to read it as one text"
        )
    if _ENCODED.match(start):
        raise BadRecord("it is RTF, MHTML or mail. Save it as text, or as a page of HTML only")
    lines = start.lstrip("\r\n").splitlines()[: MAX_TITLE_LINES + 1]
    if any(_is_table(lines, delimiter, text_field) for delimiter in DELIMITERS):
        return Format.csv
    return Format.lines if source.is_stream else Format.text


def _is_table(lines: list[str], delimiter: str, text_field: str) -> bool:
    """Whether a line of names has the text's among them, or comes first, above rows as wide."""
    rows = [next(csv.reader([line[:10_000]], delimiter=delimiter), []) for line in lines]
    for number, row in enumerate(rows):
        names = [cell.strip().casefold() for cell in row]
        is_prose = any(cell.startswith(" ") for cell in row) and (number or " " in "".join(names))
        if len(names) < 2 or is_prose:
            continue
        if text_field.casefold() in names and all(len(name) < 50 for name in names):
            return True
        if number == 0 and all(map(_COLUMN.fullmatch, row)) and sum(map(bool, row)) > 1:
            if len(rows) < 2 or any(map(_GOES_ON.match, rows[1][1:])):
                return False
            return len(rows[1]) == len(row) or lines[1].count('"') % 2 == 1
    return False
