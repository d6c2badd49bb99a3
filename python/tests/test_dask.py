"""A real cluster of two worker processes, beside one process."""

import os
import pickle
import signal

import dask.dataframe
import numpy
import pandas
import pytest
from conftest import jobs
from distributed import Client, LocalCluster
from numpy.testing import assert_allclose

import tracelore
import tracelore.dask

# An idle worker takes about 300 MB.
WORKER_BYTES = 800e6


@pytest.fixture(scope="module")
def client():
    options = {"n_workers": 2, "threads_per_worker": 1, "processes": True, "memory_limit": WORKER_BYTES}
    with LocalCluster(host="127.0.0.1", dashboard_address=None, **options) as cluster, Client(cluster) as client:
        yield client


@pytest.fixture(scope="module")
def frame():
    # More events than any sample of delays takes.
    return jobs(70_000, 1, odd=0.02)


@pytest.fixture(scope="module")
def sharded(client, frame):
    return tracelore.dask.read(dask.dataframe.from_pandas(frame, npartitions=5), shards=4, group_by="site")


def assert_same(table, wanted):
    pandas.testing.assert_frame_equal(table.to_pandas(), wanted.to_pandas(), rtol=1e-9, atol=1e-9)


def hmm(start):
    return tracelore.HMM(start=start, iterations=6, tolerance=0)


def test_counts_scores_and_verdicts_are_those_of_one_process(sharded, frame):
    assert (sharded.case_count, sharded.event_count) == (frame.case.nunique(), len(frame))
    assert tracelore.read(frame).summary()["open_ends"] > 0
    for kind in [tracelore.MarkovChain, tracelore.Automaton]:
        spread, whole = sharded.fit(kind()), kind().fit(frame)
        assert pickle.dumps(spread) == pickle.dumps(whole)
        assert_same(sharded.score(whole), whole.score_table(frame))
    profile = tracelore.Profile(group_by="site").fit(jobs(5000, 2))
    found, wanted = sharded.detect(profile), tracelore.detect(frame, profile)
    assert_same(found, wanted)
    assert str(found) == str(wanted) and len(found.unusual) > 50


def test_baum_welch_is_the_same_though_a_worker_is_killed_midway(client, sharded, frame, monkeypatch):
    start = tracelore.HMM(4, iterations=2, restarts=1).fit(frame[:5000])
    rounds, ask = [], tracelore.dask._Shards.ask

    def kill_in_third(shards, questions):
        rounds.append(questions)
        if len(rounds) == 3:
            holder = next(address for address, keys in client.has_what().items() if keys)
            os.kill(client.run(os.getpid)[holder], signal.SIGKILL)
        return ask(shards, questions)

    monkeypatch.setattr(tracelore.dask._Shards, "ask", kill_in_third)
    assert_same(sharded.fit(hmm(start)).table(), hmm(start).fit(frame).table())
    # Two more rounds gather the delays of the steps.
    assert len(rounds) == 7 + 2


def test_untidy_cases_stay_whole_and_a_bad_row_is_named(client):
    frame = pandas.DataFrame({"case": ["a", "b", " a", "b ", "a"], "event": list("xyyxz"), "time": [1, 2, 3, 4.25, 5]})
    log = tracelore.dask.read(dask.dataframe.from_pandas(frame, npartitions=5))
    model = tracelore.MarkovChain(1).fit(frame)
    assert_same(log.score(model), model.score_table(frame))
    frame.loc[3, "event"] = None
    with pytest.raises(tracelore.InputError, match="line 4: this record has no event"):
        tracelore.dask.read(dask.dataframe.from_pandas(frame, npartitions=2), shards=3)


def test_a_log_larger_than_all_workers_together(client, tmp_path):
    # Long names make a log that is large in memory and yet quick to count. Every case is in two files.
    cases, size = jobs(12_000, 3), 0
    cases["event"] += ", as the scheduler reported it" * 23
    for part in range(64):
        half = cases[part % 2 :: 2]
        half = half.assign(case=half.case + f"/{part // 2}")
        half.to_parquet(tmp_path / f"part-{part:02}.parquet", index=False)
        size += half.memory_usage(deep=True).sum()
    assert size > 2 * WORKER_BYTES
    log, whole = tracelore.dask.read(tmp_path, shards=24), tracelore.read(tmp_path)
    chain = tracelore.MarkovChain(2).fit(whole)
    assert_same(log.fit(tracelore.MarkovChain(2)).table(), chain.table())
    assert_same(log.score(chain), chain.score_table(whole))
    start = tracelore.HMM(3, iterations=2, restarts=1).fit(cases[:5000])
    assert_allclose(log.fit(hmm(start)).emissions_, hmm(start).fit(whole).emissions_, atol=1e-9)

    # Its structure is from a sample, but its counts are of every event that has a state.
    automaton = log.fit(tracelore.Automaton(method="greedy", endings="all"))
    states = numpy.bincount(automaton.predict_states(whole))
    arrivals = automaton.table().to_pandas().groupby("to")["count"].sum()
    assert arrivals.sum() == whole.event_count > 2_000_000
    assert arrivals.to_dict() == {state: count for state, count in enumerate(states) if count}
