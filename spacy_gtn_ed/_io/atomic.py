"""Write output whole or not at all, so that a failure or Ctrl-C leaves an earlier one as it was."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4

from .._errors import InputError

SCRATCH = ".gtn-ed-"


@contextmanager
def atomic_file(path: Path, *, rescue: bool = True) -> Iterator[Path]:
    """Yield a path to write to. It replaces `path` if the block ends without an exception.

    With `rescue`, a result that cannot replace it is kept under another name.
    """
    if path.is_dir():
        raise InputError(f"{path} is a folder. Give the name of a file to write.")
    if path.exists() and not path.is_file():  # A pipe or a device must not be replaced.
        yield path
        return
    target = path.resolve()
    with _scratch_beside(target) as scratch:
        yield (new := scratch / target.name)
        try:
            new.replace(target)
        except OSError as error:
            if rescue and new.exists():
                raise InputError(_rescued(new, target, error)) from error
            raise


@contextmanager
def atomic_folder(path: Path) -> Iterator[Path]:
    """Yield an empty folder that replaces `path`, with all that it holds, on success.

    The caller decides whether an existing folder is one that may be replaced.
    """
    if path.exists() and not path.is_dir():
        raise InputError(f"{path} is a file. Give the name of a folder to write.")
    target = path.resolve()
    with _scratch_beside(target) as scratch:
        new, old = scratch / "new", scratch / "old"
        new.mkdir()
        yield new
        try:
            if target.exists():
                target.rename(old)
            new.rename(target)
        except OSError as error:
            raise InputError(_rescued(new, target, error)) from error
        finally:
            if old.exists() and not target.exists():
                old.rename(target)


def _rescued(new: Path, target: Path, error: OSError) -> str:
    """Windows replaces nothing that is open. Keep the finished work, and say where."""
    spare = new.rename(target.with_stem(f"{target.stem}-{uuid4().hex[:6]}"))
    return (
        f"{target} cannot be replaced ({error.strerror}), perhaps as another program has it open. "
        f"The result is saved as {spare}."
    )


@contextmanager
def _scratch_beside(target: Path) -> Iterator[Path]:
    # A rename is atomic only within one file system. `tempfile` would make the folder private,
    # and on Windows what is made inside inherits that, and keeps it when it moves out.
    scratch = target.with_name(SCRATCH + uuid4().hex[:12])
    try:
        scratch.mkdir(parents=True)
        yield scratch
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def write_text(path: Path, text: str) -> None:
    with atomic_file(path) as scratch:
        scratch.write_text(text, encoding="utf-8", errors="replace")
