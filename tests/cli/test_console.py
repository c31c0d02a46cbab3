import io
import sys

from relrl.cli.console import note, progress_bar


class Terminal(io.StringIO):
    def isatty(self):
        return True


def test_names_stay_text_in_and_beside_a_progress_bar(monkeypatch):
    monkeypatch.setattr(sys, "stderr", screen := Terminal())
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("COLUMNS", "200")
    with progress_bar("[red]Title") as show:
        show(0.5, "[/remark]\x1b[2J")
        note("[/note] <b>")
        print("[/world] :smile:", end="", flush=True)
    for text in ("[red]Title", "[/remark]\\x1b[2J", "[/note] <b>", "[/world] :smile:"):
        assert text in screen.getvalue()
