import json
import pickle
from pathlib import Path

import pandas
import pytest
from conftest import EXERCISE, ORDERS, assert_printed, command, jobs

import tracelore


@pytest.fixture
def logs():
    normal, today = jobs(3000, 1), jobs(600, 2, odd=0.02)
    normal.to_csv("normal.csv", index=False)
    today.to_csv("today.csv", index=False)
    return normal, today


def test_detection_and_comparison_give_what_the_command_does(logs):
    printed = command("detect", "today.csv", "--baseline", "normal.csv", "--group-by", "site")
    profile = tracelore.Profile(group_by="site").fit(logs[0])
    profile.save("profile.json")
    for baseline in [logs[0], "profile.json", tracelore.load("profile.json"), pickle.loads(pickle.dumps(profile))]:
        found = tracelore.detect("today.csv", baseline, group_by="site")
        assert_printed(found, printed)
    assert str(found).startswith(f"{len(found.unusual)} of the")
    assert (profile.predict(logs[1]) == -1).sum() == len(found.unusual) > 5
    assert_printed(tracelore.compare(*logs), command("compare", "normal.csv", "today.csv"))


def test_the_monitor_and_the_watcher_raise_the_commands_alerts(logs):
    profile = tracelore.Profile().fit(logs[0])
    profile.save("profile.json")
    wanted = [json.loads(line) for line in command("watch", "profile.json", "today.csv", "--no-follow").splitlines()]
    assert list(profile.watch("today.csv", follow=False)) == wanted
    monitor = profile.monitor()
    found = [alert for row in logs[1].itertuples() for alert in monitor.observe(row.case, row.event, row.time)]
    at_events = [
        [(alert["case"], alert["time"]) for alert in alerts if alert["alert"] == "event"] for alerts in (found, wanted)
    ]
    assert at_events[0] == at_events[1] != []


def test_the_monitor_reads_epoch_times_as_the_baseline_was_read():
    def rows(cases):
        start = 1_700_000_000_000
        steps = [("ask", 0), ("answer", 1000)]
        return [(case, event, start + 9000 * case + delay + case % 7) for case in cases for event, delay in steps]

    monitor = tracelore.Profile().fit(pandas.DataFrame(rows(range(500)), columns=["case", "event", "time"])).monitor()
    assert [alert for row in rows(range(600, 650)) for alert in monitor.observe(*row)] == []


def test_causes_give_what_the_command_does():
    graph = tracelore.causes(EXERCISE)
    assert_printed(graph.edges, command("causes", EXERCISE))
    assert_printed(
        tracelore.causes(EXERCISE, episodes=True).nodes, command("causes", EXERCISE, "--episodes", "--nodes")
    )
    line = graph.edges["effect_line"][-1]
    assert graph.why(line) == command("why", EXERCISE, "--line", line)
    graph.write("graph.json")
    assert len(json.loads(Path("graph.json").read_text())["nodes"]) == len(graph.nodes)
    assert graph._repr_svg_().count("<rect") < 200


def test_the_debrief_is_the_commands_and_spares_its_input():
    Path("orders.csv").write_bytes(ORDERS.read_bytes())
    report = tracelore.debrief("orders.csv")
    assert command("debrief", ORDERS) == report.summary + "Wrote report.html\n"
    assert report.moments[0]["title"] in report.summary and "<script" not in report._repr_html_()
    assert "about:srcdoc" in report._repr_html_()
    report.save("page.html")
    assert Path("page.html").read_text(encoding="utf-8") == report.html
    with pytest.raises(tracelore.UsageError, match="also an input"):
        report.save("orders.csv")


def test_remarks_go_to_the_logger_in_pythons_terms(caplog):
    tracelore.read(jobs(50, 1)[["event", "time"]])
    assert "Choose one with case=" in caplog.text
