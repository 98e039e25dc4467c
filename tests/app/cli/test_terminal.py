import io

from app.cli import terminal
from app.cli.figures import amount, chance, percent, signed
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


def test_figures_never_claim_a_sign_or_a_certainty_that_they_lack():
    assert [signed(x) for x in (-0.0, 0.004, 99.99, -1234.5)] == ["0", "+0.004", "+100", "-1,234"]
    assert amount(1e7) == "10,000,000"
    assert [percent(x) for x in (-0.0001, 0.125)] == ["0.0%", "+12.5%"]
    assert [chance(x) for x in (0, 0.5, 1)] == ["under 1%", "50%", "over 99%"]
