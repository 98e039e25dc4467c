import io

from app.cli import terminal
from app.cli.views.progress import progress_bar


def test_markup_and_terminal_commands_in_a_name_stay_text(capsys):
    name = "[red]a[/b] :smile: \x1b]0;title\x07\nb"
    terminal.say(name)
    terminal.table([name], [[name]])
    with progress_bar("Training") as advance:
        advance(0.5, name)
    assert "".join(capsys.readouterr()).count(r"[red]a[/b] :smile: \x1b]0;title\x07\nb") == 4


def test_a_name_that_the_terminal_cannot_encode_is_escaped(monkeypatch):
    monkeypatch.setattr("sys.stdout", screen := io.TextIOWrapper(io.BytesIO(), "ascii"))
    terminal.say("Z\xfcrich")
    assert screen.buffer.getvalue() == b"Z\\xfcrich\n"
