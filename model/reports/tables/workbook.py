"""Tables as Excel workbooks, which can be understood without the page that they came from."""

from collections.abc import Iterator
from io import BytesIO
from math import ceil
from typing import Any

import polars as pl
from rustpy_xlsxwriter import Format, write_worksheets

from model.core.errors import TooLarge
from model.core.words import capital, long_date
from model.reports.figures import figure, in_line
from model.reports.words.question import NO_EDIT
from model.scenarios.answer import Answer

_SHEET_ROWS = 2**20 - 1
_ABOUT, _TABLE = "Answer", "Table"
_LABEL_WIDTH, _TEXT_WIDTH = 44, 100
"""In characters: together about a laptop's screen."""
_LINE = 15.0
"""The height of a line of text, in points."""

_COLUMNS = (
    "The sheet named Table has a row for each region, date and outcome. Baseline, scenario and "
    "effect are medians, with 90% intervals. Medians and bounds do not add up: add the columns "
    "that end in _mean, over the regions that the totals cover, and they come to the means above. "
    "A stock is averaged over dates, and a rate over regions too, by population. The column "
    "forecast marks dates after the data, and estimated marks a missing report."
)


def workbook(frame: pl.DataFrame, answer: Answer | None) -> bytes:
    """With an answer, the first sheet gives its question, totals and cautions."""
    if len(frame) > _SHEET_ROWS:
        raise TooLarge(
            f"A sheet holds {_SHEET_ROWS:,} rows, and this table has {len(frame):,}. "
            "Use `csv` or `parquet`.",
            "format",
            "xlsx",
        )
    # Slow to import, and only this format needs it.
    from pyarrow import RecordBatchReader

    # The writer holds the GIL while it reads rows. A generator lets other threads in between.
    rows = frame.to_arrow()
    batches = RecordBatchReader.from_batches(rows.schema, (part for part in rows.to_batches(200)))
    sheets: list[Any] = [(_TABLE, batches)]
    lines = list(_lines(answer)) if answer else []
    if lines:
        sheets.insert(0, (_ABOUT, [{"What if": label, " ": text} for label, text in lines]))
    top = Format().set_text_wrap().set_align("top")
    heights = {
        n: _LINE * ceil((len(text) + 1) / _TEXT_WIDTH) for n, (_, text) in enumerate(lines, 1)
    }
    headings = [n + 1 for n, (label, _) in enumerate(lines, 1) if not label]
    write_worksheets(
        sheets,
        file := BytesIO(),
        freeze_panes={_TABLE: {"row": 1}},
        datetime_format="yyyy-mm-dd",
        bold_headers=True,
        column_widths={
            _ABOUT: [_LABEL_WIDTH, _TEXT_WIDTH],
            _TABLE: [max(14, len(name) + 3) for name in frame.columns],
        },
        column_formats={_ABOUT: {"What if": top, " ": top}},
        row_heights={_ABOUT: heights},
        row_formats={_ABOUT: dict.fromkeys(headings, Format().set_bold())},
        page_setup={name: {"landscape": True, "fit_to_pages": (1, 0)} for name, _ in sheets},
    )
    return file.getvalue()


def _lines(answer: Answer) -> Iterator[tuple[str, str]]:
    question = answer.question
    yield from (("Edit", edit) for edit in question.edits or [NO_EDIT])
    yield from (("Edit in the baseline", edit) for edit in question.against or ())
    yield "Totals cover", f"{capital(question.over)}, {question.period}"
    for summary in answer.summary.values():
        yield f"Answer for {summary.unit.partition(' ')[2]}", summary.sentence
    yield from (("Rule", rule.sentence) for rule in answer.rules)
    yield from (("Caution", caution.text) for caution in answer.cautions)
    for summary in answer.summary.values():
        yield "", ""
        yield summary.unit, f"Evidence: {summary.grade}" if summary.grade else ""
        for one in summary.figures.values():
            yield one.label, in_line(vars(one))
        for name, mean in summary.means or ():
            yield f"Mean {name}", figure(mean, 7)
    yield "", ""
    yield "What it rests on", ""
    told = {caution.text for caution in answer.cautions}
    yield from (("Note", note.text) for note in answer.notes if note.text not in told)
    yield from (("Assumption", text) for text in answer.assumptions)
    yield "The table", _COLUMNS
    yield "Model", answer.model
    yield "Dataset", f"{answer.dataset}, as of {long_date(answer.as_of)}"
    yield "Answer", answer.id
