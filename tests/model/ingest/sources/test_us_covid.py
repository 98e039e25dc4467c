import subprocess
import time
from collections import Counter
from datetime import date, timedelta
from email.utils import formatdate
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import fastexcel
import httpx
import polars as pl
import pytest
from polars.testing import assert_frame_equal

from model.core.errors import WhatifError
from model.ingest.read import read_folder
from model.ingest.sources import download, oxcgrt
from model.ingest.sources.oxcgrt import Tracker
from model.ingest.sources.us_covid import GEODS, JHU, OXCGRT, fetch
from tests.model.ingest.samples import workbook

FAULTS = {"busy": 503, "throttled": 429}


class Repositories(BaseHTTPRequestHandler):
    """Serves a mirror at the pinned addresses, and fails the first requests as it is told."""

    def do_GET(self):
        self.server.requests[self.path] += 1
        source = next(s for s in (OXCGRT, JHU, GEODS) if self.path.startswith(f"/{s.pinned}/"))
        file = self.server.mirror / source.repository / self.path[len(source.pinned) + 2 :]
        fault = self.server.faults.pop() if self.server.faults else None
        content = file.read_bytes() if file.is_file() else b""
        self.send_response(FAULTS.get(fault, 200 if content else 404))
        if fault == "throttled":
            self.send_header("Retry-After", self.server.retry_after)
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content[:9] if fault == "cut short" else content)

    def log_message(self, *args):
        pass


@pytest.fixture
def server(reference_data, monkeypatch):
    monkeypatch.setattr(download, "WAITS", (0, 0, 0))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(ThreadingHTTPServer, "request_queue_size", 32)
    with ThreadingHTTPServer(("127.0.0.1", 0), Repositories) as server:
        server.mirror, server.requests, server.faults = reference_data / "upstream", Counter(), []
        server.url = f"http://127.0.0.1:{server.server_port}"
        Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


@pytest.fixture(scope="module")
def mirrored(reference_data, tmp_path_factory):
    folder = tmp_path_factory.mktemp("us-covid")
    fetch(folder, mirror=reference_data / "upstream", cache=folder / "cache")
    return folder


def test_the_mirror_reproduces_the_tidy_tables(mirrored, us_covid):
    dataset = read_folder(mirrored)
    for table in ("observations", "regions"):
        assert_frame_equal(getattr(dataset, table), getattr(us_covid, table), check_exact=True)
    days = pl.col("date").is_between(date(2020, 9, 7), date(2020, 9, 27))
    assert_frame_equal(dataset.flows, us_covid.flows.filter(days), check_exact=True)


def test_a_statewide_rule_ends_when_its_flag_drops(mirrored):
    spans = pl.read_csv(mirrored / "policies.csv").filter(region="MS", policy="mask_mandate")
    assert spans["end"].to_list() == ["2020-09-29"], "the last day in force"


@pytest.mark.parametrize(
    ("levels", "flags", "last_day"),
    [
        ([0, 3, 3, 3], [None, 1, 1, 0], 3),
        ([0, 2, 3, 3], [None, 1, 0, 0], None),
        ([0, 2, 3, 2], [None, 1, 0, 0], 3),
        ([0, 3, None, 1], [None, 1, None, 1], 3),
    ],
    ids=["same level", "under a stricter local rule", "which is then eased", "over a blank"],
)
def test_the_flag_says_whether_the_strictest_rule_is_statewide(
    monkeypatch, levels, flags, last_day
):
    monkeypatch.setattr(oxcgrt, "RULES", {"masks": ("h6_masks", 2)})
    header = ["region_code", *(f"0{day}Mar2021" for day in range(1, 5))]
    book = workbook(h6_masks=[header, ["US_TX", *levels]], h6_flag=[header, ["US_TX", *flags]])
    ((_, _, start, end),) = Tracker(fastexcel.read_excel(book)).policies().rows()
    assert (start.day, end and end.day) == (2, last_day)


def test_each_source_is_credited(mirrored):
    text = (mirrored / "CREDITS.txt").read_text()
    assert all(source.repository in text for source in (OXCGRT, JHU, GEODS))


def test_a_download_retries_reports_progress_and_equals_the_mirror(server, mirrored, tmp_path):
    server.faults, progress = ["busy", "cut short"], []
    fetch(tmp_path, cache=tmp_path / "cache", base_url=server.url, report=progress.append)
    assert all((tmp_path / f.name).read_bytes() == f.read_bytes() for f in mirrored.iterdir())
    assert server.requests.most_common(1)[0][1] == 3
    fractions = [step.fraction for step in progress]
    assert fractions == sorted(fractions)
    assert fractions[-1] == 1

    server.requests.clear()
    fetch(tmp_path / "again", cache=tmp_path / "cache", base_url=server.url)
    assert not server.requests


def test_a_download_waits_as_long_as_it_is_told_to(server, tmp_path):
    with httpx.Client(base_url=server.url) as client:
        server.faults, server.retry_after, began = ["throttled"], "1", time.monotonic()
        assert "MIT" in download.Downloader(client, tmp_path).get(GEODS, "LICENSE.txt").read_text()
        assert time.monotonic() - began >= 1
        server.faults, server.retry_after = (
            ["throttled"],
            formatdate(time.time() + 3600, usegmt=True),
        )
        with pytest.raises(WhatifError, match="a pause of 60 minutes"):
            download.Downloader(client, tmp_path / "other").get(GEODS, "LICENSE.txt")


def test_many_files_come_in_one_transfer_by_git(server, tmp_path):
    def git(*command):
        return subprocess.check_output(["git", "-C", origin, *command], text=True).strip()

    paths, origin = [f"days/{day}.csv" for day in range(12)], tmp_path / "owner" / "repo"
    (origin / "days").mkdir(parents=True)
    for path in paths[1:]:
        (origin / path).write_text(path)
    git("init", "--quiet")
    git("config", "uploadpack.allowFilter", "true")
    git("add", ".")
    git(
        "-c", "user.name=test", "-c", "user.email=test@localhost", "commit", "--quiet", "-m", "Days"
    )
    source = download.Source("owner/repo", git("rev-parse", "HEAD"), "")
    with httpx.Client(base_url=server.url) as client:
        files = download.Downloader(client, tmp_path / "cache", tmp_path.as_uri())
        files.get_together(source, paths)
        found = [files.get(source, path, optional=True) for path in paths]
    assert [file and file.read_text() for file in found] == [None, *paths[1:]]
    assert not server.requests


def test_a_download_that_keeps_failing_says_why_and_writes_nothing(server, tmp_path):
    server.faults = ["busy"] * 4
    with pytest.raises(WhatifError, match=r"Could not download .*all.xlsx from .*503"):
        fetch(tmp_path / "out", cache=tmp_path / "cache", base_url=server.url)
    assert not list(tmp_path.iterdir())


def test_a_mirror_without_the_workbook_is_refused(tmp_path):
    with pytest.raises(WhatifError, match="does not have OxCGRT/USA-covid-policy/data/"):
        fetch(tmp_path / "out", mirror=tmp_path, cache=tmp_path)


def test_every_day_with_counts_is_kept_whatever_the_year():
    days = [f"{date(2020, 12, 30) + timedelta(i):%d%b%Y}" for i in range(5)]
    rows = [["region_code", *days], [None, 9, 9, 9, 9, 9], ["US_AK", None, 2, 5, 4, None]]
    book = fastexcel.read_excel(workbook(confirmed_cases=rows, confirmed_deaths=rows))
    counts = Tracker(book).observations()
    assert (counts["cases"].to_list(), counts["date"][-1]) == ([2, 3, -1], date(2021, 1, 2))


def test_totals_that_stop_or_are_only_repeated_at_the_end_are_no_zeros():
    days = [f"{date(2021, 4, 24) + timedelta(i):%d%b%Y}" for i in range(5)]
    cases, deaths = ([["region_code", *days], ["US_AK", *row]] for row in ([2, 5, 9, 9, 9], [1, 2]))
    counts = Tracker(fastexcel.read_excel(workbook(confirmed_cases=cases, confirmed_deaths=deaths)))
    assert counts.observations().select("cases", "deaths").rows() == [(2, 1), (3, 1), (4, None)]
