"""An economist's yearly panel, with an outcome that is often negative and one that never is."""

import numpy as np
import polars as pl
import pytest

import whatif
from app.cli.main import call

REPEAL = [{"op": "remove", "policy": "reform", "regions": ["S0"]}]


@pytest.fixture(scope="module")
def card(client):
    noise = np.random.default_rng(0).normal
    rows = [
        (year, f"S{n}", noise(scale=0.5) + 3 * law, 20 + n + noise(), int(law))
        for n in range(12)
        for year in range(1985, 2010)
        for law in [n < 4 and year >= 1995 + n]
    ]
    table = pl.DataFrame(rows, ["year", "region", "GDP growth", "tax_rate", "reform"], orient="row")
    client.add_data("economy", table)
    return client.train("economy", outcomes=["GDP growth", "tax_rate"], effort="quick")


def test_a_card_gives_an_added_effect_in_the_outcomes_own_unit(card):
    growth = card.table().row(0, named=True)
    assert not growth["relative"]
    assert growth["effect"] == pytest.approx(3, abs=0.5)
    told = card["shown"]["outcomes"]["gdp_growth"]
    assert float(told["effects"]["reform"]["value"]) == pytest.approx(growth["effect"], abs=0.05)
    assert "GDP growth, in its own unit" in told["title"]
    assert "%" not in repr(card)


def test_the_command_line_counts_a_yearly_backtest_in_years(server, card, capsys):
    assert call(["models", "card", card["model"], "--url", server.url]) == 0
    printed = capsys.readouterr().out
    assert "2 years" in printed.partition("Forecasts of")[2]
    assert "days" not in printed


def test_an_answer_prints_outcomes_that_have_different_figures(client, card):
    answer = client.ask(card["model"], REPEAL)
    assert answer.sentence.startswith("GDP growth in S0")
    assert "gdp growth" not in str(dict(answer))
    change = answer["summary"]["tax_rate"]["figures"]["relative_effect"]
    assert f"<td>{change['label']}</td><td></td><td>{change['value']}" in answer._repr_html_()
    assert repr(answer).endswith("economy@1 up to 2009-12-31.")


def test_a_plot_shows_the_regions_that_its_sentence_is_about(client, card):
    plot = client.ask(card["model"], REPEAL).plot("GDP growth")
    own = client.ask(card["model"], REPEAL, over=["S0"])["series"]["gdp_growth"]
    curves = {trace.legendgroup: trace.y for trace in plot.data if trace.name}
    assert curves["scenario"] == pytest.approx(own["scenario"]["median"])
    assert plot.layout.yaxis.title.text == "GDP growth, the edited regions"


def test_a_brief_leads_with_the_chosen_outcome_and_is_no_pdf(client, card, tmp_path):
    answer = client.ask(card["model"], REPEAL)
    answer.save_brief(page := tmp_path / "brief.html", "tax_rate")
    assert f"<h1>{answer['summary']['tax_rate']['sentence']}</h1>" in page.read_text()
    with pytest.raises(whatif.WhatifError, match="print it from a browser"):
        answer.save_brief(tmp_path / "brief.pdf")
