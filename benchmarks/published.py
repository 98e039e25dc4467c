"""Our answers on real data beside published ones: `python -m benchmarks.published`.

Those are models too, so nothing here is a target.
"""

from collections.abc import Iterator
from dataclasses import replace
from datetime import date

import numpy as np

from benchmarks.fitting import responding
from benchmarks.reference import europe_panel, us_folder, us_panel
from benchmarks.report import table
from model.compute.run import Run
from model.core.axes import Calendar
from model.core.forecaster import roll_out_calendar
from model.core.panel import Panel
from model.core.spans import OPEN, Spans
from model.evaluation.grades import policy_cards
from model.ingest.options import ReadOptions
from model.ingest.read import read_folder
from model.methods.method import Method

SECOND_WAVE = "upstream/MrinankSharma/COVID19NPISecondWave/data/all_merged_data_2021-01-22.csv"
LIMIT = "private_indoor_gathering_person_limit"
MEASURES = {
    "Business closures": ("businesses", "gastronomy", "leisure", "retail"),
    "Gathering bans": ("gathering",),
    "Curfews": ("curfew",),
    "Strict masks": ("mask",),
    "Closing education": ("schools", "universities"),
}
"""Sharma and others' measures, each as a word in the names of its policies."""


def _range(draws: np.ndarray, form: str = ".2g") -> str:
    median, lower, upper = np.quantile(draws, [0.5, 0.05, 0.95])
    return f"{median:{form}} ({lower:{form}} to {upper:{form}})"


def _factors(method: Method, panel: Panel, calendar: Calendar, outcome: int) -> list[str]:
    """On the total: overall, by timing alone, and crediting the shared change."""
    start = method.spec.history_steps
    calendar[:start] = panel.calendar[:start]
    rollout = roll_out_calendar(method, panel, calendar, start)
    factor = rollout.scenario[outcome].sum((0, 1)) / rollout.baseline[outcome].sum((0, 1))
    return [_range(factor[kept]) for kept in (slice(None), ~method.credited, method.credited)]


def first_wave(name: str, panel: Panel, end: date) -> Iterator[list[str]]:
    method, days = responding(panel), panel.step_of(end) + 1
    edits = {"no measures": 0 * panel.held(days), "a week sooner": panel.held(days + 7)[7:]}
    if days < panel.steps / 2:
        edits["no measures all year"] = 0 * panel.calendar
    for label, calendar in edits.items():
        yield [f"{name}, {label}: deaths", *_factors(method, panel, calendar, 1)]


def invented(panel: Panel) -> Iterator[list[object]]:
    """A policy with random dates in March, among Europe's real ones."""
    regions, rng = np.arange(len(panel.regions)), np.random.default_rng(0)
    start = panel.step_of(date(2020, 3, 1)) + rng.integers(31, size=len(regions))
    made_up = Spans(*np.broadcast_arrays(regions, len(panel.policies), start, OPEN, np.float32(1)))
    spans = Spans.joined([panel.spans, made_up])
    panel = replace(panel, policies=(*panel.policies, "invented"), spans=spans)
    method = responding(panel)
    for card in policy_cards(method, panel, method.diagnose(panel, 19, Run())):
        cut = card.cut_in_r
        span = f"{cut.median:.0%} ({cut.lower:.0%} to {cut.upper:.0%})"
        yield [f"`{card.policy}`", span, f"{card.own_evidence:.0%}", card.grade]


def second_wave() -> Iterator[list[str]]:
    options = ReadOptions(
        columns={"Area": "region", "New Cases": "cases", "New Deaths": "deaths"},
        policy_columns=("mandatory_mask_wearing>=3", *(f"1<={LIMIT}<={n}" for n in (30, 10, 2))),
    )
    panel = read_folder(us_folder().parent / SECOND_WAVE, options).panel
    mechanism = responding(panel, adjust_for=[]).effects.mechanism
    growth = mechanism.primary.draws["growth"].numpy()
    for measure, words in MEASURES.items():
        chosen = [any(word in policy.lower() for word in words) for policy in panel.policies]
        cut = -np.expm1(growth[chosen].sum(0) * mechanism.generation_days())
        yield [measure, str(sum(chosen)), _range(cut, ".0%")]


def main() -> None:
    header, europe = ["Factor on the total", "Answer", "Timing alone", "Credited"], europe_panel()
    table(header, first_wave("US to 3 May", us_panel(), date(2020, 5, 3)))
    table(header, first_wave("Europe to 4 May", europe, date(2020, 5, 4)))
    table(["Policy", "Cut in R", "Own evidence", "Grade"], invented(europe))
    table(["Europe's second wave", "Policies", "Cut in R"], second_wave())


if __name__ == "__main__":
    main()
