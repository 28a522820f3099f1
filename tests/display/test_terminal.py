import io
import sys


def test_a_narrow_encoding_stops_no_command(cli, monkeypatch):
    monkeypatch.setattr(sys, "stdout", out := io.TextIOWrapper(io.BytesIO(), "cp1252"))
    assert cli("explain", "The board fired its chief in Łódź.").code == 0
    out.flush()
    shown = out.buffer.getvalue().decode("cp1252")
    assert "fired -> " in shown and r"\u0141ód\u017a" in shown
