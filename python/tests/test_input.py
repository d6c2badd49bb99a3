import uuid

import numpy
import pandas
import polars
import pyarrow
import pytest
from conftest import ORDERS, assert_printed, command, jobs

import tracelore


def rows(data, *arguments, **reading):
    table = tracelore.read(data, *arguments, **reading).table()
    return [(row["case"], row["event"], row["time"], str(row["delay"])) for row in table]


def test_every_kind_of_table_reads_as_its_csv_does():
    # The clocks change in the middle of these jobs.
    frame = jobs(60_000, 1)[::20].reset_index(drop=True)
    frame.to_csv("jobs.csv", index=False)
    arrow = pyarrow.Table.from_pandas(frame)
    views = arrow.cast(arrow.schema.set(0, pyarrow.field("case", pyarrow.string_view())))
    wanted = tracelore.read("jobs.csv").table().to_pandas()
    assert {time[-6:] for time in wanted.time} == {"+01:00", "+02:00"}
    for table in [
        frame,
        frame.astype({"case": object, "event": "category"}),
        frame.assign(time=frame.time.dt.as_unit("ns")).set_index("case"),
        polars.from_pandas(frame),
        polars.from_pandas(frame).with_columns(polars.col("event").cast(polars.Categorical)).lazy(),
        views,
        pyarrow.concat_tables([arrow[:7], arrow[7:7], arrow[7:]]),
    ]:
        found = tracelore.read(table).table().to_pandas()
        pandas.testing.assert_frame_equal(found.assign(line=found.line + 1), wanted)


def test_numbers_durations_structs_and_mixed_columns_are_read_as_they_look():
    frame = pandas.DataFrame(
        {"id": [1.0, 1.0, 2.0], "what": ["a", 7, "a"], "delay": pandas.to_timedelta([None, 1500, 20], "ms")}
    )
    assert rows(frame, event="what") == [("1", "a", None, "nan"), ("1", "7", None, "1.5"), ("2", "a", None, "0.02")]
    nested = polars.DataFrame({"who": [{"id": 3}, {"id": 3}], "event": ["a", "b"], "tags": [[1], []]})
    assert [row[:2] for row in rows(nested, case="who.id")] == [("3", "a"), ("3", "b")]


def test_lists_and_arrays_are_the_same_cases():
    wanted = rows([["1", "0"], ["2", "1"]])
    assert [row[:2] for row in wanted] == [("1", "1"), ("1", "0"), ("2", "2"), ("2", "1")]
    symbols = numpy.array([[1, 0], [2, 1]], numpy.uint8)
    for arguments in [
        (symbols,),
        (list(symbols),),
        (pandas.Series([[1, 0], [2, 1]]),),
        (iter([(1.0, 0), (2, 1)]),),
        (symbols.reshape(-1, 1), [2, 2]),
        ([[1], [0], [2], [1]], [2, 2]),
        (symbols.reshape(-1).astype(str), [2, 2]),
    ]:
        assert rows(*arguments) == wanted
    assert [row[3] for row in rows([[("a", None), ("b", 0.1 + 0.2)]])] == ["nan", "0.3"]


def test_a_log_is_written_and_summed_up_as_the_command_does():
    log = tracelore.read(ORDERS)
    log.write("orders.csv")
    assert open("orders.csv").read() == command("convert", ORDERS)  # noqa: SIM115
    assert repr(log) == command("inspect", ORDERS)
    assert (log.case_count, log.event_count) == (log.summary()["cases"], 1190)
    with pytest.raises(tracelore.UsageError, match="also an input"):
        tracelore.read("orders.csv").write("orders.csv")


def test_a_log_that_was_read_gives_what_its_file_gives():
    # Detection cuts a log with no cases into windows, which reading alone does not.
    jobs(900, 2)[["event", "time"]].to_csv("stream.csv", index=False)
    assert_printed(tracelore.detect(tracelore.read("stream.csv")), command("detect", "stream.csv"))


@pytest.mark.parametrize(
    ("error", "words", "arguments", "reading"),
    [
        (FileNotFoundError, "nowhere.csv", ["nowhere.csv"], {}),
        (tracelore.InputError, 'no column "--x" for case=', [ORDERS], {"case": "--x"}),
        (
            tracelore.InputError,
            "line 2: this record has no case",
            [pandas.DataFrame({"case": ["a", None], "event": 1})],
            {},
        ),
        (tracelore.InputError, "no events", [pandas.DataFrame({"case": [], "event": []})], {}),
        (tracelore.InputError, "not a delay", [[[("a", -1)]]], {}),
        (tracelore.InputError, "1 delays for 2 events", [[[("a", 1), "b"]]], {}),
        (tracelore.InputError, "case 2 has None for an event", [[["a"], [None]]], {}),
        (tracelore.InputError, r"has \['a', 1\] for an event", [[[["a", 1]]]], {}),
        (FileNotFoundError, "if these are events", [["open", "close"]], {}),
        (tracelore.UsageError, "no_time= is not for lists", [[[("a", 1)]]], {"no_time": True}),
        (tracelore.UsageError, "cse=", [ORDERS], {"cse": "x"}),
        (tracelore.UsageError, "only one of time=, delay= and no_time=", [ORDERS], {"time": "time", "no_time": True}),
        (tracelore.UsageError, "lifecycle='yes'", [ORDERS], {"lifecycle": "yes"}),
        (tracelore.UsageError, "add up", [numpy.array([1, 2]), [3]], {}),
        (tracelore.UsageError, "whole numbers", [numpy.array([0.5])], {}),
        (tracelore.UsageError, "list of cases", [[1, 2]], {}),
        (tracelore.UsageError, "a dict is no log", [{}], {}),
    ],
)
def test_bad_input_gets_a_typed_error_that_names_the_cause(error, words, arguments, reading):
    with pytest.raises(error, match=words):
        tracelore.read(*arguments, **reading)


def test_an_index_of_even_steps_is_a_column():
    frame = pandas.DataFrame({"case": "a", "event": ["x", "y", "z"], "time": [10, 20, 30]})
    for index in [
        frame.set_index("time"),
        frame.drop(columns="time").set_axis(pandas.RangeIndex(10, 40, 10, name="time")),
    ]:
        assert rows(index) == rows(frame)


def test_columns_of_nothing_or_of_bytes_do_no_harm():
    plain = {"case": ["a", "a"], "event": ["x", "y"]}
    ids = [uuid.UUID(int=2**127 + 5)] * 2
    for frame in [
        polars.DataFrame({**plain, "note": [None, None], "tags": [[], []], "more": [{"a": None}] * 2}),
        pandas.DataFrame({**plain, "note": [None, None], "request": ids, "blob": [b"\xff", b""]}),
    ]:
        assert rows(frame) == rows(pandas.DataFrame(plain))
    assert rows(pandas.DataFrame({**plain, "case": ids}))[0][0] == str(ids[0])


@pytest.mark.parametrize("case", [[("a", "b")], [("a", 1, 2)], [("a",)]])
def test_a_pair_that_is_no_event_and_delay_is_refused(case):
    with pytest.raises(tracelore.InputError, match=r"case 1 has .* a pair of an event and its delay"):
        tracelore.read([case])
