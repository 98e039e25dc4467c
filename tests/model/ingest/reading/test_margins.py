import pytest

from model.core.errors import InvalidInput
from tests.model.ingest.samples import CLEAN, NO_SPANS, noted, series, spans


@pytest.mark.parametrize(
    ("table", "rows"),
    [
        ("observations", "Total,,16127,\n"),
        ("observations", ",Grand Total,16127,\n"),
        ("observations", "Summe,NA,16080,\n,01 Total,15,\n"),
        ("observations", "TOTAL,,16127,\n\nSource: the ministry,,,\n* provisional\n"),
        ("policies", "\nAs of 14 January\n"),
        ("policies", "Total,3,,\n"),
        ("policies", "Total,,132591,88418\n"),
        ("regions", "Total,,3412496,23.87,129.16,344\n"),
        ("flows", "Total,,91523.5\n"),
    ],
)
def test_totals_and_footnotes_are_left_out_and_noted(read, clean, table, rows):
    dataset = read(**{table: CLEAN[table] + rows})
    assert dataset.digest == clean.digest
    assert f"{table}.csv" in noted(dataset, "unused_rows")[0].message


def test_a_row_of_data_is_never_taken_for_a_margin(read, read_alone):
    nation = read_alone(
        series([5, 3, 4], region="Total"),
        policies=NO_SPANS + "Total,total lockdown,2021-01-02,\n",
        regions="region,population\nTotal,900\n",
    )
    assert spans(nation) == [("Total", "total lockdown", 2, None)]
    assert nation.panel.population.tolist() == [900]
    with pytest.raises(InvalidInput, match="row 3, column 'start'"):
        read(policies=CLEAN["policies"].replace("mask_mandate,2021-01-13,2021-01-13", ",,"))
