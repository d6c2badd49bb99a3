"""`CategoricalHMM` beside the class that it stands in for."""

import pickle

import hmmlearn.hmm
import numpy
import pytest
from numpy.testing import assert_allclose
from sklearn.base import clone

import tracelore
from tracelore import hmm

RANDOM = numpy.random.default_rng(1)
X = (RANDOM.integers(3, size=900) + numpy.arange(900) // 15 % 3 * 4).reshape(-1, 1)
LENGTHS = [400, 1, 250, 249]


def both(*arguments, **options):
    return [kind.CategoricalHMM(*arguments, **options) for kind in (hmm, hmmlearn.hmm)]


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"n_iter": 200, "tol": 0.05},
        {"params": "te", "n_features": 13},
        {"transmat_prior": numpy.eye(3) * 9 + 1, "emissionprob_prior": 1.5, "startprob_prior": 2},
        {"algorithm": "map"},
    ],
)
def test_the_same_program_gives_the_same_results(options):
    ours, theirs = (model.fit(X, LENGTHS) for model in both(3, random_state=4, **options))
    assert ours.get_params().keys() == theirs.get_params().keys()
    assert (ours.n_features, ours.monitor_.iter, ours.monitor_.converged) == (
        theirs.n_features,
        theirs.monitor_.iter,
        True,
    )
    assert_allclose(ours.monitor_.history, theirs.monitor_.history, rtol=1e-9)
    for name in ["startprob_", "transmat_", "emissionprob_"]:
        assert_allclose(getattr(ours, name), getattr(theirs, name), atol=1e-9)
    for name in ["score", "predict_proba", "aic", "bic"]:
        assert_allclose(getattr(ours, name)(X, LENGTHS), getattr(theirs, name)(X, LENGTHS), atol=1e-7)
    # Paths may differ only where two are equally likely.
    assert (ours.predict(X, LENGTHS) == theirs.predict(X, LENGTHS)).mean() > 0.99
    assert ours.decode(X)[0] == pytest.approx(theirs.decode(X)[0])
    assert_allclose(ours.get_stationary_distribution(), theirs.get_stationary_distribution())
    assert (
        pickle.loads(pickle.dumps(ours)).score(X)
        == ours.score_samples(X)[0]
        == pytest.approx(ours.to_tracelore().score(X))
    )
    assert not hasattr(clone(ours), "transmat_")


def test_zeros_stay_zero_and_what_they_rule_out_is_impossible():
    ours, theirs = models = both(2, init_params="")
    for model in models:
        model.startprob_ = numpy.array([1.0, 0])
        model.transmat_ = numpy.array([[0.7, 0.3], [0, 1]])
        model.emissionprob_ = numpy.array([[0.5, 0.5, 0], [0, 0.5, 0.5]])
        model.fit([[0], [1], [0], [2], [1], [2]])
        assert model.score([[0], [2], [0]]) == -numpy.inf
    assert ours.transmat_[1, 0] == ours.emissionprob_[0, 2] == 0
    assert_allclose(ours.emissionprob_, theirs.emissionprob_, atol=1e-12)
    symbols, states = ours.sample(5000, random_state=1)
    assert symbols.shape == (5000, 1) and (numpy.diff(states) >= 0).all()
    assert (symbols == 2).mean() == pytest.approx(ours.emissionprob_[1, 2], abs=0.03)
    with pytest.raises(tracelore.UsageError, match="symbol 3"):
        ours.score([[3]])


def test_samples_and_refits_go_on_from_the_generator():
    ours, theirs = (model.fit(X, LENGTHS).fit(X, LENGTHS) for model in both(3, random_state=4))
    assert_allclose(ours.emissionprob_, theirs.emissionprob_, atol=1e-9)
    assert len({ours.sample(30)[0].tobytes() for _ in range(50)}) == 50


def test_a_prior_keeps_a_model_left_to_right():
    ours, theirs = models = both(2, startprob_prior=3, transmat_prior=3, init_params="e", random_state=0)
    for model in models:
        model.startprob_, model.transmat_ = numpy.array([1.0, 0]), numpy.array([[0.7, 0.3], [0, 1]])
        model.fit(X, LENGTHS)
    assert ours.startprob_[1] == ours.transmat_[1, 0] == 0
    assert_allclose(ours.transmat_, theirs.transmat_, atol=1e-9)
