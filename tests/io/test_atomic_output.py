from pathlib import Path

import pytest

from spacy_gtn_ed._errors import InputError
from spacy_gtn_ed._io.atomic import atomic_file, atomic_folder


def test_a_file_is_replaced_only_on_success(tmp_path):
    target = tmp_path / "new" / "out.txt"
    with atomic_file(target) as path:
        path.write_text("first")
    with pytest.raises(KeyboardInterrupt), atomic_file(target) as path:
        path.write_text("second")
        raise KeyboardInterrupt
    assert [file.read_text() for file in target.parent.iterdir()] == ["first"]


def test_a_folder_is_replaced_only_on_success(tmp_path):
    target = tmp_path / "out"
    for name in ("first", "second"):
        with atomic_folder(target) as path:
            (path / name).touch()
    with pytest.raises(KeyboardInterrupt), atomic_folder(target) as path:
        (path / "third").touch()
        raise KeyboardInterrupt
    assert sorted(tmp_path.rglob("*")) == [target, target / "second"]


def test_a_file_and_a_folder_never_replace_each_other(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match="is a folder"), atomic_file(tmp_path):
        pass
    with pytest.raises(InputError, match="is a file"), atomic_folder(tmp_path / "file"):
        pass


def test_the_scratch_folder_is_as_open_as_any_other(tmp_path):
    """On Windows, output keeps the access of the folder that it was made in."""
    (usual := tmp_path / "usual").mkdir()
    with atomic_file(tmp_path / "out.txt") as path:
        path.touch()
        assert path.parent.stat().st_mode == usual.stat().st_mode


def test_a_folder_that_cannot_be_replaced_costs_no_result(tmp_path, monkeypatch):
    (target := tmp_path / "out").mkdir()

    def rename(old, new, rename=Path.rename):
        if old == target:
            raise PermissionError(13, "Access is denied")
        return rename(old, new)

    monkeypatch.setattr(Path, "rename", rename)
    with pytest.raises(InputError, match="is saved as"), atomic_folder(target) as path:
        (path / "model").touch()
    assert target.is_dir() and len(list(tmp_path.glob("out-*/model"))) == 1
