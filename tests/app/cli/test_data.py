import shlex
from pathlib import Path

from tests.app.cli.conftest import spawned


def folder(name, **tables):
    Path(name).mkdir()
    for table, text in tables.items():
        Path(name, f"{table}.csv").write_text(text, "utf-8")
    return name


def totals():
    observations = 'day;state;"cases, all"\n01/02/2021;NA;3\n02/02/2021;NA;5\n03/02/2021;NA;9\n'
    policies = "state;policy;start;end\nNA;masks;2021-02-02;\n"
    return folder("raw", observations=observations, policies=policies)


MAPPED = "--columns", "day=date, state=region", "--columns", '"cases, all=cases"'


def test_a_message_names_the_option_as_this_command_has_it(remote):
    assert "--date-order" in remote("data", "check", totals(), *MAPPED).error


def test_options_are_used_and_remembered_until_they_are_emptied(remote, server):
    options = *MAPPED, "--date-order", "day_first", "--cumulative", "cases"
    checked = remote("data", "check", totals(), *options, "--json").json
    assert "cli-totals" not in remote("data", "list").text
    assert checked["digest"] in remote("data", "add", "cli-totals", "raw", *options).text

    def cases():
        return server.client.get("/v1/datasets/cli-totals/series").json()["values"]["cases"]

    more = folder("more", observations='day;state;"cases, all"\n2021-02-04;NA;16\n')
    assert remote("data", "append", "cli-totals", more).text.startswith("Stored cli-totals@2")
    assert cases() == [3, 2, 4, 7]
    again = "--date-order", "day_first", "--cumulative", "", "--replace", "observations"
    assert remote("data", "append", "cli-totals", "raw", *again).status == 0
    assert cases() == [3, 5, 9]
    assert "2021-02-01 to 2021-02-04" in remote("data", "show", "cli-totals@2").text


def test_names_are_printed_as_text(remote):
    names = "[bold]x[/bold]", "[/red]", ":smile:"
    policies = "region,policy,start,end\n" + "".join(f"A,{n},2021-01-01,\n" for n in names)
    observations = "date,region,cases\n2021-01-01,A,1\n2021-01-02,A,2\n"
    printed = remote("data", "check", folder("raw", observations=observations, policies=policies))
    assert all(name in printed.text for name in names)


def test_the_local_home_stores_without_a_server(demo_files):
    stored = spawned("data", "add", "mine", demo_files)
    assert stored.text.startswith("Stored mine@1: 24 regions, by day, 2021-01-03 to 2021-08-30.")
    assert stored.err == ""


def test_the_us_demo_fetches_credits_trains_and_answers(reference_data):
    mirror = reference_data / "upstream"
    demo = spawned("demo", "--us-covid", "--mirror", mirror, "--quick", "--no-serve")
    assert "Evidence for mask_mandate" in demo.text
    assert "Model us-covid@1, data us-covid@1 as of 2020-12-31" in demo.text
    assert all(source in demo.err for source in ("OxCGRT", "JHU CSSE", "GeoDS"))


def test_a_mirror_without_the_sources_is_refused_by_name(remote):
    assert "OxCGRTUS_timeseries_all" in remote("data", "fetch", "us-covid", "--mirror", ".").error


def test_a_previews_options_can_be_typed_as_they_are_shown(remote):
    Path("mine.csv").write_text('Report date,Town,"cases, new",masks\n2021-01-01,A,3,1\n')
    refused = remote("data", "check", "mine.csv").err.splitlines()
    assert [line.rpartition("--columns: ")[2] for line in refused] == [
        "Report date=date.",
        "Town=region.",
    ]
    shown = remote("data", "preview", "mine.csv").text
    options = shlex.split(shown.partition("Likely options\n")[2].splitlines()[0])
    assert "cases,_new (count)" in remote("data", "check", "mine.csv", *options).text
