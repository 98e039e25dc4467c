from datetime import date

from model.ingest.checks.notes import notes
from tests.model.ingest.samples import NO_SPANS, noted, series


def test_gaps_are_noted_with_their_regions_and_dates(read_alone):
    (note,) = noted(read_alone(series([100, "", 110, None, 90])), "gap")
    assert (note.column, note.regions) == ("cases", ("A",))
    assert note.dates == (date(2021, 1, 2), date(2021, 1, 4))


def test_a_backlog_is_noted_but_not_a_catch_up_that_comes_every_week(read_alone):
    weeks = [0, 0, 0, 400, 100, 100, 100] * 4
    assert not noted(read_alone(series(weeks)), "backlog")
    weeks[12] = 2000
    assert noted(read_alone(series(weeks)), "backlog")[0].dates == (date(2021, 1, 13),)


def test_a_covariate_below_zero_is_no_revision(read_alone):
    assert not noted(read_alone(series([3, -2, -5, 1], column="temperature")), "revision")


def test_policies_that_teach_nothing_alone_are_noted(read_alone):
    rows = "A,always,2020-12-01,\nA,bars,2021-01-02,\nA,gyms,2021-01-02,\nA,masks,2021-01-03,\n"
    dataset = read_alone(series([5, 3, 4]), policies=NO_SPANS + rows)
    assert [note.policies for note in noted(dataset, "never_switches")] == [("always",)]
    assert [note.policies for note in noted(dataset, "always_together")] == [("bars", "gyms")]


def test_regions_and_dates_without_flows_are_noted(read):
    dataset = read(flows="date,origin,destination,weight\n2021-01-12,NA,01,5\n")
    assert noted(dataset, "no_flows")[0].regions == ("São Tomé",)
    assert [day.day for day in noted(dataset, "partial_flows")[0].dates] == [11, 13, 14]


def test_the_known_faults_of_the_real_counts_are_noted(us_covid):
    cases = {note.kind: note.message for note in notes(us_covid) if note.column == "cases"}
    assert set(cases) == {"revision", "backlog"}
    assert "AR -400 on 2020-08-15" in cases["revision"]
    assert "GA 31605 on 2020-11-03" in cases["backlog"]
