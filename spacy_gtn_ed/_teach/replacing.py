"""Teaching again may replace a taught pipeline, if nothing that it was taught would be lost."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

from .._errors import InputError
from .examples import MOST_EXAMPLES
from .teaching import CHECKSUMS, META


def check_replacement(out: Path, meta: dict[str, Any]) -> None:
    if not out.is_dir() or not any(out.iterdir()):
        return
    before = {}
    with suppress(OSError, ValueError):
        before = json.loads((out / "meta.json").read_bytes())
    if harm := _harm(before, meta):
        raise InputError(
            f"{out} {harm}. Delete it, or choose a new folder. To build on it there, give "
            f"--model {out}."
        )


def _harm(before: dict[str, Any], after: dict[str, Any]) -> str | None:
    if not before.get(META):
        return "is a pipeline of another kind"
    counts = {label.casefold(): one["examples"] for label, one in after[META].items()}
    if lost := [label for label in before[META] if label.casefold() not in counts]:
        return f"would lose {', '.join(lost)}"
    for label, one in before[META].items():
        if (count := counts[label.casefold()]) < min(one["examples"], MOST_EXAMPLES):
            return f"has {one['examples']} examples of {label}, and would be left with {count}"
    if gone := set(before.get(CHECKSUMS, ())).difference(after[CHECKSUMS]):
        return f"would lose {len(gone)} of the sentences that it was taught"
    return None
