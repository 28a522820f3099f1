"""A table in Markdown."""

from collections.abc import Iterable


def table(header: list[str], rows: Iterable[Iterable[object]], words: int = 1) -> str:
    """The first columns hold `words`, and the rest numbers."""
    lines = [f"| {' | '.join(map(str, line))} |\n" for line in [header, *rows]]
    rule = "|---" * words + "|---:" * (len(header) - words) + "|\n"
    return "".join([lines[0], rule, *lines[1:]])
