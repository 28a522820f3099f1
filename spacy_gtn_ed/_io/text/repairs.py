"""Mend what copying, printing and Markdown do to words. A reader would want these mended too."""

import html
import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress

from .rewriting import NEW_PARAGRAPH, NOTHING, Edit, replacing
from .words import is_common

# Soft hyphens, zero-width characters and marks of direction.
_INVISIBLE = "\xad\u034f\u061c\u180e\u200b-\u200f\u202a-\u202e\u2060-\u2064\u2066-\u2069\ufeff"
# Windows-1252's characters, by the bytes that they stand for. Five bytes have none of their own.
_WINDOWS = {byte: bytes([byte]).decode("cp1252", "ignore") or chr(byte) for byte in range(128, 256)}
_BYTES = {ord(character): byte for byte, character in _WINDOWS.items()}
_FOLLOWING = "[\x80-\xbf{}]".format("".join(_WINDOWS[byte] for byte in range(128, 160)))

_CHARACTERS = re.compile(
    rf"""(?=[&<\]]|[^\0-\x7f])  # Passes over most characters at once.
    (?: (?P<entity> &\w{{2,31}}; | &\#(?:\d{{1,7}}|[xX][0-9a-fA-F]{{1,6}});?
                  | &nbsp | &(?:amp|quot)(?![\w=]) )
      | (?P<garbled> [Â-Å]{_FOLLOWING} | [âï]{_FOLLOWING}{{2}} | ð{_FOLLOWING}{{3}} | â€ )
      | (?P<control> [\x82-\x9c] )
      | (?P<ligature> [\ufb00-\ufb06\uff01-\uff5e\U0001d400-\U0001d7ff] )
      | (?<=[a-z]) \xad \r?\n (?=[a-z])  |  [{_INVISIBLE}]+
    )""",
    re.VERBOSE,
)
_CDATA = re.compile(r"<!\[CDATA\[|(?<!\])\]\]>")

_TARGET = r"\((?:[a-z]+:|[/#.]|[\w-]+[./])(?:[^\s()]|\([^\s()]*\))*(?:\s+\"[^\"\n]*\")?\)"
_MARKDOWN = re.compile(
    rf"""(?=[!\[*_~`\\])
    (?: !\[[^][]*\]{_TARGET}
      | \[ (?P<label>[^][]{{1,1000}}) \]
        (?: {_TARGET} | (?<=[a-z]{{2}}\])(?<!needed\])\[\d{{1,3}}\] )
      | (?<![\w*~`\\]) (?P<mark>\*{{1,3}}|_{{1,3}}|~~|`) (?=[^\s*_~`])
        (?P<stressed>(?:[^\n]|\n(?!\s*\n)){{1,300}}?) (?<=[^\s\\]) (?P=mark) (?![\w*~`])
      | \\ (?=[*_\[\]()\#.!-])
    )""",
    re.VERBOSE,
)
_LINE_START = re.compile(
    r"""^[ \t]{0,8}
    (?: (?P<heading>\#{1,6}) [ \t]{1,8} (?P<title>.{1,300}?)
        (?P<end>(?:[ ]\#{1,6})?[ \t]{0,8}\r?$)
      | (?P<rule>[-=*_](?:[ ]?[-=*_]){2,}) [ \t]*\r?$
      | (?P<quote>(?:>[ \t])+|>+(?=\r?$))
      | (?P<bullet>[*+•▪◦‣]|-(?=[ \t]+[^a-z\s])|\d{1,2}[.)](?=[ \t]+[A-Z*])) [ \t]+
      | (?<=\n) (?=[\u2190-\u2bff\U0001f000-\U0001faff][^\w\n]{0,8}[A-Z\d])  # An emoji as a bullet.
    )""",
    re.VERBOSE | re.MULTILINE,
)
_FOOTNOTE = re.compile(
    r"""(?=[\[\d¹²³⁰⁴-⁹†‡]|[ ]\[)  # Passes over most characters at once.
    (?: (?!(?:[ ]|(?<=[ ]))\[\d+\][ ][a-z])  # "Killed [12] people" is an editor's number.
      [ ]?\[(?:\^?\d{1,3}(?:[,–-][ ]?\d{1,3})* | (?:note|nb)[ ]\d{1,2} | edit
              | (?:citation|clarification)[ ]needed | (?:who|when|by[ ]whom)\?)\]
    | (?<=[.,;\]])\[[a-z]\]
    | (?<=[^\W\d]{3}|.{2}[.,;"”)])[¹²³⁰⁴-⁹†‡]+
    | (?<=[a-z]{4}\.)\d{1,3}(?=[ ](?:The|An?|He|She|It|They|In|On)\b|\s*$) )""",
    re.VERBOSE,
)
_BROKEN_WORD = re.compile(r"[-‐](?<=[\w.].)[ \t]*\r?\n[ \t\f]*(?=(?P<rest>\w[\w-]{0,40}))")
_PARTICIPLE = re.compile(r"\w{3,}ed|led|held|born|run|made")
_LAST_WORD = re.compile(r"[\w-]*\Z")


def characters(text: str) -> Iterator[Edit]:
    return replacing(_CHARACTERS, _character, text)


def _character(match: re.Match[str]) -> str:
    if entity := match["entity"]:
        # "&notable;" is no entity, though it starts with one.
        return decoded if len(decoded := html.unescape(entity)) <= 2 else entity
    if garbled := match["garbled"]:  # UTF-8 that was read as Windows-1252.
        with suppress(UnicodeError):
            return garbled.translate(_BYTES).encode("latin-1").decode()
        return "”" if garbled == "â€" else garbled  # Its third byte is often lost.
    if control := match["control"]:  # Windows-1252 that was read as Latin-1.
        return _WINDOWS[ord(control)]
    return unicodedata.normalize("NFKC", match["ligature"] or "")


def cdata(text: str) -> Iterator[Edit]:
    """A feed wraps its items' HTML in these marks."""
    return replacing(_CDATA, lambda _: NOTHING, text if "<![CDATA[" in text else "")


def markdown_words(text: str) -> Iterator[Edit]:
    for match in _MARKDOWN.finditer(text):
        if kept := "label" if match["label"] else "stressed" if match["mark"] else None:
            yield match.start(), match.start(kept), ""
            yield match.end(kept), match.end(), ""
        else:
            yield *match.span(), ""


def markdown_lines(text: str, headings: list[tuple[int, int]]) -> Iterator[Edit]:
    """Also add each heading's start and level to `headings`."""
    last_item = -1
    for match in _LINE_START.finditer(text):
        if match["bullet"]:
            above = text.rfind("\n", 0, max(0, match.start() - 1)) + 1
            is_open = text[above : match.start()].rstrip()[-1:].isalnum() and above != last_item
            if is_open and match["bullet"] not in ("1.", "1)", *"*+•▪◦‣") and not _listed(match):
                continue  # Wrapping has put the end of "on May 9." or a dash at a line's start.
            last_item = match.start()
        if match["heading"]:
            headings.append((match.start(), len(match["heading"])))
            yield match.start(), match.start("title"), NEW_PARAGRAPH
            yield *match.span("end"), NEW_PARAGRAPH
        else:
            yield *match.span(), "" if match["quote"] else NEW_PARAGRAPH


def _listed(match: re.Match[str]) -> bool:
    """Whether the next line has the same bullet."""
    following = match.string.find("\n", match.end()) + 1
    return bool(following) and match.string.startswith(match[0], following)


def footnotes(text: str) -> Iterator[Edit]:
    return replacing(_FOOTNOTE, lambda _: "", text)


def broken_words(text: str) -> Iterator[Edit]:
    """A word that ends a line with a hyphen goes on, and keeps the hyphen if that is its own."""
    for match in _BROKEN_WORD.finditer(text):
        start, end = match.span()
        first = _LAST_WORD.search(text, max(0, start - 40), start)[0]  # type: ignore[index]
        if match["rest"] in ("and", "or") and not is_common(first + match["rest"]):
            continue  # As in "pre- and post-war".
        yield start + _keeps_hyphen(first.rpartition("-")[2], match["rest"]), end, ""


def _keeps_hyphen(first: str, rest: str) -> bool:
    second = rest.partition("-")[0]
    word = first + second
    if not (first.isalpha() and second.isalpha()) or not (second.islower() or word.isupper()):
        return True
    if is_common(word) or (
        first.istitle() and not _PARTICIPLE.fullmatch(second) and second == rest
    ):
        return False  # Such as "Mon-day" and "Liver-pool", unlike "Gulf-brokered".
    if len(second) < 3:  # As in "head-on" and "Lashkar-e-Islam".
        return "-" in rest or (second in ("on", "in", "up") and is_common(first))
    return (is_common(first) or first.istitle()) and len(first) > 1 and is_common(second)
