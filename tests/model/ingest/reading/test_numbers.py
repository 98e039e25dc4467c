import pytest

from model.core.errors import InvalidInput
from tests.model.ingest.samples import cells, first_series, noted, rewritten, series, text_of

NUMBERS = ("cases", "rain", "population", "lat", "lon", "density", "weight")


def written(thousands, decimal):
    marks = str.maketrans({",": thousands, ".": decimal})
    return lambda cell: f"{float(cell):,.13g}".translate(marks)


@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize("marks", [(",", "."), (".", ","), ("", ","), ("\u202f", ","), ("'", ".")])
def test_the_digest_ignores_decimal_and_thousands_marks(read, clean, marks, separator):
    assert read(**rewritten(NUMBERS, written(*marks), separator)).digest == clean.digest


@pytest.mark.parametrize(
    ("values", "separator", "column", "expected"),
    [
        (["1,234", "987"], ",", "cases", [1234, 987]),
        (["1.234", "987"], ";", "cases", [1234, 987]),
        (["1.125", "987"], ",", "rain", [1.125, 987]),
        (["1,125", "0,125"], ";", "rain", [1.125, 0.125]),
        (["1e3", "\u22125", "NA", "+2", "\uff17"], ",", "cases", [1000, -5, None, 2, 7]),
    ],
)
def test_numbers_are_read_as_they_were_meant(read_alone, values, separator, column, expected):
    dataset = read_alone(text_of(cells(series(values, column=column)), separator))
    assert first_series(dataset, column) == expected


def test_a_column_without_marks_proves_nothing_about_the_others(read_alone):
    text = "date;region;cases;deaths\n2021-01-01;A;1.200;3\n2021-01-02;A;900;4\n"
    assert first_series(read_alone(text)) == [1200, 900]


def test_counts_taken_for_thousands_are_noted(read_alone):
    assert noted(read_alone(text_of(cells(series(["1.234", 9])), ";")), "thousands")


@pytest.mark.parametrize(("separator", "column"), [(";", "rain"), (",", "cases")])
def test_a_mark_that_could_be_either_is_refused_until_it_is_declared(read_alone, separator, column):
    text = text_of(cells(series([9, "1.125"], column=column)), separator)
    with pytest.raises(InvalidInput, match=r"row 3.*'1.125' could be.*`decimal`"):
        read_alone(text)
    assert first_series(read_alone(text, {"decimal": "point"}), column) == [9, 1.125]
    assert first_series(read_alone(text, {"decimal": "comma"}), column) == [9, 1125]


@pytest.mark.parametrize("cell", ["<5", "-", "12%", "#DIV/0!", "inf", "1e40", "1,5", "1 2", "no"])
@pytest.mark.parametrize("column", ["cases", "rain"])
def test_a_cell_that_is_no_number_is_refused_by_row(read_alone, cell, column):
    with pytest.raises(InvalidInput, match=f"row 4, column '{column}'"):
        read_alone(series([2.5, 3.5, cell], column=column))


@pytest.mark.parametrize(
    ("values", "expected"),
    [([100, "", 110, 1], None), ([100, None, 110, 1], None), ([100, 0, 110, 1], 0)],
)
def test_only_a_zero_is_a_zero(read_alone, values, expected):
    assert first_series(read_alone(series(values))) == [100, expected, 110, 1]


def test_an_empty_cell_and_an_absent_row_have_one_digest(read_alone):
    blank, absent, zero = (read_alone(series([100, gap, 110, gap])) for gap in ("", None, 0))
    assert blank.digest == absent.digest != zero.digest


def test_a_number_with_an_exponent_has_no_thousands(read_alone):
    assert first_series(read_alone(series(["1.407e+03", "1.044E3"]))) == [1407, 1044]
