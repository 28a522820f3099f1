"""ACE 2005 (LDC2006T06): `.sgm` sources with `.apf.xml` annotation."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from ..._events import EventMention, M, Mention
from ..._io.bad_records import BadRecord, place
from ..._io.reading import read_text
from ..offsets import confirms
from ..record import NotLabelled, Record, Unread
from ._pairs import FileGroup, documents_at
from ._sgml import CleanText, unescape
from ._status import status_of

MAX_XML_DEPTH = 100

_SUFFIXES = (".sgm", ".apf.xml")
_LINE = " line"  # Not a legal attribute name, so no file can set it.


def matches(path: Path, files: list[Path]) -> bool:
    return bool(documents_at(path, files, _SUFFIXES))


def sources(path: Path, files: list[Path]) -> Iterator[Unread]:
    # The release has three languages, and each document once for every stage of annotation.
    documents = documents_at(path, files, _SUFFIXES)
    if path.is_dir():
        documents = _under(path, documents, "english") or documents
        documents = (
            _under(path, documents, "timex2norm") or _under(path, documents, "adj") or documents
        )
    seen: dict[str, Path] = {}
    for document in documents:
        file = document.files.get(".apf.xml") or document.files[".sgm"]
        yield file, None, partial(_read, document, seen.setdefault(document.id, file))


def _under(root: Path, documents: list[FileGroup], folder: str) -> list[FileGroup]:
    def folders(document: FileGroup) -> Iterator[str]:
        return map(str.lower, min(document.files.values()).parent.relative_to(root).parts)

    return [document for document in documents if folder in folders(document)]


def _read(document: FileGroup, first_copy: Path) -> Record:
    if first_copy not in document.files.values():
        raise BadRecord(f"{first_copy} has the same id. Give a folder that holds only one of them")
    if (apf := document.files.get(".apf.xml")) is None:
        raise NotLabelled("no .apf.xml file")
    if (sgm := document.files.get(".sgm")) is None:
        raise BadRecord(f"there is no {document.id}.sgm beside it")
    source = read_text(sgm)
    if not source.rstrip().upper().endswith("</DOC>"):
        raise BadRecord("it is cut off: the last tag is not </DOC>", source.count("\n") + 1, sgm)
    triggers, entities = _mentions(_parse_xml(read_text(apf)), apf)

    record, misses = _place(CleanText(source, triggers), triggers, entities)
    if misses and "&amp;" in source:
        # Some copies have escaped a bare ampersand after the offsets were counted.
        unescaped = CleanText(source.replace("&amp;", "&"), triggers)
        retried, retried_misses = _place(unescaped, triggers, entities)
        if retried_misses < misses:
            record = retried
            record.notes.append("&amp; counted as one character, as the quoted text confirms")
    record.id = document.id
    return record


def _place(
    clean: CleanText, triggers: list[EventMention], entities: list[Mention]
) -> tuple[Record, int]:
    """Return the record, and the number of mentions whose quoted text is not at their offsets."""

    def moved(mention: M) -> M:
        found, quoted = clean.locate(*mention.pieces[0]), mention.quoted or ""
        if not confirms(clean.text, [found], quoted):
            quoted = unescape(quoted)  # It may repeat an escape that XML lacks, such as `&AMP;`.
        if isinstance(mention, EventMention) and mention.arguments:
            mention = replace(mention, arguments=tuple(map(moved, mention.arguments)))
        return replace(mention, start=found[0], end=found[1], quoted=quoted)

    inside = [entity for entity in entities if not clean.is_left_out(*entity.pieces[0])]
    record = Record(clean.text, [*map(moved, triggers)], [*map(moved, inside)])
    record.segments = clean.segments
    record.notes += clean.notes
    record.header_entities = len(entities) - len(inside)
    return record, sum(not confirms(clean.text, list(m.pieces), m.quoted) for m in record.mentions)


def _mentions(root: Element, file: Path) -> tuple[list[EventMention], list[Mention]]:
    if root.tag != "source_file" or (document := root.find("document")) is None:
        raise _bad(root, "should be <source_file>, with a <document> in it")

    def span(element: Element, part: str, label: str) -> EventMention:
        if (charseq := element.find(f"{part}/charseq")) is None:
            raise _bad(element, f"has no <{part}> with a <charseq>")
        start, end = _offset(charseq, "START"), _offset(charseq, "END") + 1  # Inclusive.
        where = place(file, int(charseq.attrib[_LINE]))
        return EventMention(start, end, label, quoted=charseq.text or "", where=where)

    entities: list[tuple[str | None, Mention]] = []
    for owner, part in {"entity": "head", "value": "extent", "timex2": "extent"}.items():
        for element in document.iterfind(owner):
            label = "Time" if owner == "timex2" else _attribute(element, "TYPE")
            for mention in element.iterfind(f"{owner}_mention"):
                entities.append((mention.get("ID"), span(mention, part, label)))
    by_id = dict(entities)

    def argument(element: Element) -> Mention:
        role, entity = element.get("ROLE", ""), by_id.get(element.get("REFID", ""))
        return replace(entity, label=role) if entity else span(element, "extent", role)

    events = []
    for event in document.iterfind("event"):
        label = f"{_attribute(event, 'TYPE')}:{_attribute(event, 'SUBTYPE')}"
        status = status_of((name, value.strip()) for name, value in event.items())
        for mention in event.iterfind("event_mention"):
            trigger = span(mention, "anchor", label)
            arguments = tuple(map(argument, mention.iterfind("event_mention_argument")))
            events.append(replace(trigger, status=status, arguments=arguments))
    return events, [entity for _, entity in entities]


def _attribute(element: Element, name: str) -> str:
    if not (value := element.get(name, "").strip()):
        raise _bad(element, f"has no {name}")
    return value


def _offset(element: Element, name: str) -> int:
    try:
        return int(value := _attribute(element, name))
    except ValueError:
        raise _bad(element, f"has {name}={value[:20]!r}, which is not a whole number") from None


def _bad(element: Element, cause: str) -> BadRecord:
    return BadRecord(f"<{element.tag[:60]}> {cause}", int(element.attrib[_LINE]))


def _parse_xml(content: str) -> Element:
    """Parse with line numbers. No DTD is loaded, and no entity may be declared."""
    xml = content.lstrip()
    skipped = content.count("\n", 0, len(content) - len(xml))
    parser, builder = expat.ParserCreate(), TreeBuilder()
    depth = 0

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal depth
        line = parser.CurrentLineNumber + skipped
        if (depth := depth + 1) > MAX_XML_DEPTH:
            raise BadRecord(f"the XML is nested more than {MAX_XML_DEPTH} deep", line)
        builder.start(tag, attributes | {_LINE: str(line)})

    def end(tag: str) -> None:
        nonlocal depth
        depth -= 1
        builder.end(tag)

    def refuse_entity(*_: object) -> None:
        cause = "the XML declares an entity, which ACE files never do, so it is not expanded"
        raise BadRecord(cause, parser.CurrentLineNumber + skipped)

    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.CharacterDataHandler, parser.EntityDeclHandler = builder.data, refuse_entity
    try:
        parser.Parse(xml, True)
    except expat.ExpatError as error:
        cause = f"the XML is cut off or not valid ({expat.ErrorString(error.code)})"
        raise BadRecord(cause, error.lineno + skipped) from None
    return builder.close()
