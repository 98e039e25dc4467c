"""A small dataset with the traps of real ones, and ways to write it differently."""

import csv
from datetime import date, timedelta
from io import BytesIO, StringIO

import numpy as np
import xlsxwriter

from model.ingest.checks.notes import notes

NO_SPANS = "region,policy,start,end\n"
CLEAN = {
    "observations": """date,region,cases,rain
2021-01-11,NA,1200,0.5
2021-01-11,São Tomé,15,1.25
2021-01-11,01,0,3
2021-01-12,NA,980,1234.5
2021-01-12,São Tomé,-4,
2021-01-12,01,7,0
2021-01-13,NA,13000,0.1234567890123
2021-01-13,São Tomé,12,2
2021-01-13,01,3,1
2021-01-14,NA,900,4
2021-01-14,São Tomé,9,2
2021-01-14,01,5,1
""",
    "policies": """region,policy,start,end
NA,mask_mandate,2021-01-12,
São Tomé,mask_mandate,2021-01-13,2021-01-13
01,curfew,2021-01-11,2021-01-12
""",
    "regions": """region,name,population,lat,lon,density
NA,Namibia,2540905,-22.56,17.08,3.2
São Tomé,São Tomé,219159,0.33,6.73,228
01,Ain,652432,46.1,5.35,113
""",
    "flows": """origin,destination,weight
NA,01,1500
01,NA,20.5
NA,NA,90000
São Tomé,NA,3
""",
}


def cells(text):
    return list(csv.reader(StringIO(text)))


def text_of(rows, separator=","):
    out = StringIO()
    csv.writer(out, delimiter=separator, lineterminator="\n").writerows(rows)
    return out.getvalue()


def rewritten(columns, change, separator=","):
    """The clean tables with `change` applied to every filled cell of `columns`."""
    tables = {}
    for name, text in CLEAN.items():
        header, *rows = cells(text)
        body = [
            [
                change(cell) if cell and column in columns else cell
                for column, cell in zip(header, row, strict=True)
            ]
            for row in rows
        ]
        tables[name] = text_of([header, *body], separator)
    return tables


def series(values, step=1, column="cases", region="A", first=date(2021, 1, 1)):
    """Observations of one region. None leaves a row out."""
    rows = [(first + timedelta(i * step), region, v) for i, v in enumerate(values) if v is not None]
    return text_of([("date", "region", column), *rows])


def table_of(values, column, step=1, first=date(2021, 1, 1)):
    """Observations of regions R0, R1 and so on, from an array of steps by regions."""
    rows = [
        (first + timedelta(at * step), f"R{region}", "" if np.isnan(value) else f"{value:.0f}")
        for (at, region), value in np.ndenumerate(values)
    ]
    return text_of([("date", "region", column), *rows])


def workbook(**sheets):
    """Sheets of rows, whose dates and numbers become cells of those types."""
    out = BytesIO()
    with xlsxwriter.Workbook(out, {"default_date_format": "dd/mm/yy", "in_memory": True}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    return out.getvalue()


def first_series(dataset, column="cases"):
    return [None if np.isnan(v) else v for v in dataset.panel.series([column])[:, 0, 0].tolist()]


def spans(dataset):
    """Rows of region, policy, day of the month of start and end, and any level but 1."""
    return [
        (*names, start.day, end and end.day, *([level] if level != 1 else []))
        for *names, start, end, level in dataset.policies.rows()
    ]


def noted(dataset, kind):
    return [note for note in notes(dataset) if note.kind == kind]
