import pytest

from model.core.errors import InvalidInput
from tests.model.ingest.samples import NO_SPANS, noted, series

COUNTS = [5, 3, 4, 6, 2, 7, 5, 3]
TOWNS = series(COUNTS, region="Wayne") + series(COUNTS, region="Payne").partition("\n")[2]


@pytest.mark.parametrize(("day", "year"), [(4, 2022), (8, 2022), (4, 2020)])
def test_a_mistyped_year_is_refused_by_cell(read_alone, day, year):
    text = TOWNS.replace(f"2021-01-0{day},Wayne", f"{year}-01-0{day},Wayne")
    with pytest.raises(InvalidInput, match=f"row {day + 1}, column 'date'.*Correct its year"):
        read_alone(text)


def test_a_later_season_is_no_slip(read_alone):
    later = series([None] * 300 + COUNTS).partition("\n")[2]
    assert read_alone(series(COUNTS) + later).steps == 308


@pytest.mark.parametrize("slip", ["Wayn", "Wanye", "Waynne"])
def test_a_mistyped_region_is_refused_by_cell(read_alone, add, slip):
    assert read_alone(TOWNS).panel.regions == ("Payne", "Wayne")
    with pytest.raises(InvalidInput, match=f"row 5, column 'region': '{slip}' and 'Wayne'"):
        read_alone(TOWNS.replace("04,Wayne", f"04,{slip}"))
    with pytest.raises(InvalidInput, match=f"row 2, column 'region': '{slip}' and 'Wayne'"):
        add(read_alone(TOWNS), observations=series([None] * 8 + [4], region=slip))


def test_a_mistyped_policy_is_refused_by_cell(read_alone, add):
    rows = NO_SPANS + "Wayne,Mask mandate,2021-01-02,\nPayne,Mask mandate,2021-01-03,2021-01-04\n"
    slip = "Payne,Mask mandat,2021-01-07,\n"
    with pytest.raises(InvalidInput, match="row 4, column 'policy': 'Mask mandat' and"):
        read_alone(TOWNS, policies=rows + slip)
    with pytest.raises(InvalidInput, match="row 2, column 'policy': 'Mask mandat' and"):
        add(read_alone(TOWNS, policies=rows), policies=NO_SPANS + slip)
    tiers = rows.replace("Mask mandate", "tier a") + slip.replace("Mask mandat", "tier b")
    assert read_alone(TOWNS, policies=tiers).policy_names == ["tier a", "tier b"]


@pytest.mark.parametrize("span", ["2022-01-02,", "2021-01-02,2022-01-05", "2020-01-02,2021-01-05"])
def test_a_span_that_a_mistyped_year_would_explain_is_noted_by_row(read_alone, span):
    dataset = read_alone(TOWNS, policies=f"{NO_SPANS}Wayne,p,2021-01-03,\nPayne,p,{span}\n")
    assert "years of row 3 " in noted(dataset, "span_outside")[0].message
