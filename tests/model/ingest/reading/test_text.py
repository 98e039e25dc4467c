import gzip

import pytest
from pydantic import ValidationError

from model.core.errors import InvalidInput
from model.ingest.options import ReadOptions
from tests.model.ingest.samples import CLEAN, cells, noted, text_of


def with_header(change):
    return lambda text: text.replace(header := text.split("\n")[0], change(header), 1)


SAVED = {
    "semicolons": lambda text: text_of(cells(text), ";"),
    "tabs": lambda text: text_of(cells(text), "\t"),
    "windows": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "old mac": lambda text: text.replace("\n", "\r"),
    "gzipped": lambda text: gzip.compress(text.encode()),
    "title": lambda text: 'Cases, by "region"; 2021\nregion,all\n\n' + text,
    "separator line": lambda text: "sep=;\n" + text_of(cells(text), ";"),
    "blank rows": lambda text: text.replace("\n", "\n\n  \n,,\n"),
    "upper-case header": with_header(str.upper),
    "spaces": lambda text: text.replace(",", " , "),
    "quoted after spaces": lambda text: "\n".join(
        ", ".join(f'"{c}"' for c in row) for row in cells(text)
    ),
    "trailing separator": lambda text: text.replace("\n", ",\n"),
    "columns reversed": lambda text: text_of(row[::-1] for row in cells(text)),
    "index column": lambda text: text_of([i or "", *row] for i, row in enumerate(cells(text))),
    "text column": lambda text: text_of(
        [*row, "checked" if i else "remark"] for i, row in enumerate(cells(text))
    ),
    "decomposed accents": lambda text: text.replace("é", "e\u0301"),
    "repeated rows": lambda text: text + text.split("\n", 1)[1],
}


@pytest.mark.parametrize("save", SAVED.values(), ids=SAVED)
def test_the_digest_ignores_how_a_file_was_saved(read, clean, save):
    assert read(**{name: save(text) for name, text in CLEAN.items()}).digest == clean.digest


@pytest.mark.parametrize("encoding", ["windows-1252", "utf-16", "utf-16-le"])
def test_another_encoding_is_refused_until_it_is_named(read, clean, encoding):
    tables = {name: text.encode(encoding) for name, text in CLEAN.items()}
    with pytest.raises(InvalidInput, match=r"observations.csv, row \d: not utf-8.*`encoding`"):
        read(**tables)
    assert read({"encoding": encoding}, **tables).digest == clean.digest


def test_an_unknown_encoding_is_refused():
    with pytest.raises(ValidationError, match="No encoding 'ansi-ish'"):
        ReadOptions(encoding="ansi-ish")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "observations.csv is empty"),
        ("date,region,cases\n", "has no numbers"),
        ("Title\n\ndate,region,cases\n\n2021-01-01,A,x\n", "row 5, column 'cases': 'x' is not"),
        (
            "date,region,cases\n2021-01-01,A,1\n2021-01-02,A,1,200\n",
            "row 3: '200' stands in column 4",
        ),
        ('date,region,cases\n2021-01-01,A,1\n2021-01-02,"A,1\n', "row 3.* quot"),
        ("date,region,cases,Cases\n2021-01-01,A,1,2\n", "'cases' and 'Cases' both head"),
        ("date,regoin,cases\n2021-01-01,A,1\n", "no column 'region'. Did you mean 'regoin'"),
        ("date,region,cases\n2021-01-01,,1\n", "row 2, column 'region': it is empty"),
        (gzip.compress(b"date,region,cases\n" * 99, mtime=0)[:-9], "damaged or cut short"),
        (b"\xd0\xcf\x11\xe0", "xls workbook"),
    ],
)
def test_a_faulty_file_is_refused_with_its_cause(read_alone, text, message):
    with pytest.raises(InvalidInput, match=message) as refusal:
        read_alone(text)
    assert refusal.value.field == "observations"


def test_a_mapping_renames_headers_and_displaces_their_namesakes(read, clean):
    rows = cells(CLEAN["observations"])[1:]
    text = text_of([["Day", "fips", "New Cases", "rain", "cases"], *([*row, 5] for row in rows)])
    mapping = {"day": "date", "observations.FIPS": "region", "new_cases": "cases"}
    assert read({"columns": mapping}, observations=text).digest == clean.digest


@pytest.mark.parametrize(
    "options", [{"columns": {"rian": "x"}}, {"ignore": ["rian"]}, {"cumulative": ["rian"]}]
)
def test_an_option_that_names_no_column_is_refused(read, options):
    with pytest.raises(InvalidInput, match="Did you mean 'rain'"):
        read(options)


def test_text_codes_and_ignored_columns_are_no_covariates(read_alone):
    dataset = read_alone(
        "date,region,fips,state,cases,x\n2021-01-01,A,06,Cal,3,9\n", {"ignore": ["X"]}
    )
    assert dataset.columns == ["cases"]
    left_out = [note.message.split()[3] for note in noted(dataset, "unused_columns")]
    assert left_out == ["fips", "state"]
