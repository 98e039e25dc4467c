from collections import Counter
from datetime import date, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import fastexcel
import httpx
import polars as pl
import pytest
from polars.testing import assert_frame_equal

from model.core.errors import WhatifError
from model.ingest.read import read_folder
from model.ingest.sources import download
from model.ingest.sources.oxcgrt import Tracker
from model.ingest.sources.us_covid import GEODS, JHU, OXCGRT, fetch
from tests.model.ingest.samples import workbook


class Repositories(BaseHTTPRequestHandler):
    """Serves a mirror at the pinned addresses, and fails the first requests as it is told."""

    def do_GET(self):
        self.server.requests[self.path] += 1
        source = next(s for s in (OXCGRT, JHU, GEODS) if self.path.startswith(f"/{s.pinned}/"))
        file = self.server.mirror / source.repository / self.path[len(source.pinned) + 2 :]
        fault = self.server.faults.pop() if self.server.faults else None
        content = file.read_bytes() if file.is_file() else b""
        self.send_response(503 if fault == "busy" else 200 if content else 404)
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
    for table in ("observations", "policies", "regions"):
        assert_frame_equal(getattr(dataset, table), getattr(us_covid, table), check_exact=True)
    days = pl.col("date").is_between(date(2020, 9, 7), date(2020, 9, 27))
    assert_frame_equal(dataset.flows, us_covid.flows.filter(days), check_exact=True)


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


def test_a_cached_file_is_not_downloaded_again(server, tmp_path):
    with httpx.Client(base_url=server.url) as client:
        files = [download.Downloader(client, tmp_path).get(GEODS, "LICENSE.txt") for _ in "12"]
    assert "MIT" in files[1].read_text()
    assert server.requests.total() == 1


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
