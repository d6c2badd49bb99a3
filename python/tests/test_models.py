import pickle
from xml.etree import ElementTree

import numpy
import pandas
import pytest
from conftest import FLIGHTS, ORDERS, assert_printed, command
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV

import tracelore

KINDS = [
    (tracelore.Automaton(method="greedy", bins=[0, 10, 600]), "automaton --method greedy --bins 0,10,600"),
    (tracelore.MarkovChain(2, endings="all"), "markov --order 2 --endings all"),
    (tracelore.HMM(range(2, 4), folds=2, seed=3), "hmm --states 2..3 --folds 2 --seed 3"),
    (tracelore.LSTM(hidden=16, epochs=3), "lstm --hidden 16 --epochs 3"),
]


@pytest.mark.parametrize(("unfitted", "words"), KINDS)
def test_each_kind_gives_what_the_command_does(unfitted, words):
    model = clone(unfitted).fit(pandas.read_csv(ORDERS, parse_dates=["time"]))
    command("learn", *words.split(), ORDERS, "-o", "model.json")
    assert_printed(model.table(), command("export", "model.json"))
    assert_printed(model.score_table(ORDERS), command("score", "model.json", ORDERS))
    assert_printed(model.score_table(ORDERS, events=True), command("score", "model.json", ORDERS, "--events"))
    assert_printed(model.predict_table(ORDERS), command("predict", "model.json", ORDERS))
    assert model.sample(5, seed=1).table()["event"].tolist() == [
        line.split(",")[1] for line in command("sample", "model.json", "-n", 5, "--seed", 1).splitlines()[1:]
    ]
    for copy in [tracelore.load("model.json"), pickle.loads(pickle.dumps(model))]:
        assert type(copy) is type(model)
        assert copy.score(ORDERS) == model.score(ORDERS) == pytest.approx(model.score_samples(ORDERS).sum())
    assert ElementTree.fromstring(model._repr_svg_()).tag.endswith("svg")


def test_a_grid_search_finds_the_order_of_a_source():
    random = numpy.random.default_rng(1)
    cases = [[a, b, a] for a, b in random.integers(3, size=(300, 2)).tolist()]
    assert GridSearchCV(tracelore.MarkovChain(), {"order": [0, 1, 2]}).fit(cases).best_params_ == {"order": 2}
    auto = tracelore.Auto().fit(cases)
    assert auto.predict([[2, 0]]).tolist() == auto.best_.predict([[2, 0]]).tolist() == ["2"]
    assert auto.comparison_["kind"][0] == auto.best_._kind


def test_parameters_are_checked_and_an_unfitted_model_says_so():
    model = tracelore.HMM(3)
    assert repr(model.set_params(seed=1)) == "HMM(seed=1, states=3)"
    with pytest.raises(tracelore.NotFittedError):
        model.score([["a"]])
    with pytest.raises(tracelore.UsageError, match="no parameter stats"):
        model.set_params(stats=2)
    with pytest.raises(tracelore.UsageError, match=r"method='fast'.*not one of refined"):
        tracelore.Automaton(method="fast").fit([["a"]])
    with pytest.raises(tracelore.ModelFileError, match="not a Tracelore model"):
        tracelore.load(ORDERS)


def test_an_hmms_matrices_are_read_and_set():
    hmm = tracelore.HMM.from_matrices(["a", "b"], [1, 0], [[0, 1], [1, 0]], [[0.9, 0.1], [0.2, 0.8]])
    assert hmm.score([["a", "b", "b"]]) == pytest.approx(numpy.log(0.9 * 0.8 * 0.1))
    hmm.start_ = [0.5, 0.5]
    assert hmm.score([["a"]]) == pytest.approx(numpy.log(0.55))
    assert hmm.predict_proba([["a"]])[0] == pytest.approx([9 / 11, 2 / 11])
    with pytest.raises(ValueError, match="read-only"):
        hmm.transitions_[0, 0] = 1
    with pytest.raises(tracelore.UsageError, match="sum to 1"):
        hmm.transitions_ = [[1, 1], [1, 0]]
    timed = tracelore.HMM(3).fit(ORDERS)
    before = timed.score(ORDERS)
    timed.emissions_ = timed.emissions_
    assert timed.score(ORDERS) == before
    assert clone(tracelore.HMM(start=timed)).fit(ORDERS).score(ORDERS) == pytest.approx(before, rel=1e-3)


def test_labels_come_back_in_the_order_of_the_rows():
    frame = pandas.read_csv(FLIGHTS)
    labeller = tracelore.Labeller().fit(frame, label="phase")
    command("learn", "labeller", FLIGHTS, "--label", "phase", "-o", "phases.json")
    assert_printed(labeller.decode(FLIGHTS), command("decode", "phases.json", FLIGHTS))
    shuffled = frame.sample(frac=1, random_state=1)
    labels = labeller.predict(shuffled.drop(columns="phase"))
    assert labels.tolist() == labeller.predict(frame)[shuffled.index].tolist()
    assert labels.tolist() == [labeller.classes_[at] for at in labeller.predict_proba(shuffled).argmax(axis=1)]


def test_lists_are_labelled_from_lists():
    cases, labels = [["on", "tick", "off", "tick"]] * 9, [["lit", "lit", "dark", None]] * 9
    assert tracelore.Labeller("hmm").fit(cases, labels).score(cases, labels) == 1
    parities = [["a"] * length for length in range(12)]
    acceptor = tracelore.Acceptor().fit(parities, [len(case) % 2 == 0 for case in parities])
    assert acceptor.predict([["a"] * 20, ["a"] * 21]).tolist() == [True, False]
    words = ["no" if len(case) % 2 else "yes" for case in parities]
    assert acceptor.score(parities, words) == 1
    odd = tracelore.Acceptor(positive=False).fit(parities, [len(case) % 2 == 0 for case in parities])
    assert odd.predict([["a"] * 20, ["a"] * 21]).tolist() == [False, True]


def test_tables_convert_and_keep_text_as_text():
    table = tracelore.MarkovChain().fit([["<b>$x$"]]).predict_table([[], ["<b>$x$"]])
    assert "<b>" not in table._repr_html_()
    assert table[0]["event"] == table.to_pandas().event[0] == table.to_polars()["event"][0] == "<b>$x$"
    assert table.to_arrow().num_rows == len(table) == 4


@pytest.mark.parametrize("labels", [(2, 10), (True, False), (1.0, 2.5), ("2", "10")])
def test_labels_come_back_as_they_were_given(labels):
    cases, y = [["a", "b"]] * 20, [list(labels)] * 20
    frame = pandas.DataFrame({"case": numpy.arange(40) // 2, "event": ["a", "b"] * 20, "label": labels * 20})
    for labeller, data in [(tracelore.Labeller().fit(cases, y), cases), (tracelore.Labeller().fit(frame), frame)]:
        assert pickle.loads(pickle.dumps(labeller)).predict(data).tolist() == list(labels) * 20
        assert labeller.classes_[labeller.predict_proba(data)[0].argmax()] == labels[0]
