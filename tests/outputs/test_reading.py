"""From a model's answer to a class and a score, against SciPy."""

from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis.extra import numpy as arrays
from scipy.special import expit, log_softmax, logit, logsumexp, softmax

from driftsight import BadFrameError, DriftsightError
from driftsight.detectors.outputs import MOST_CLASSES, OutputReader
from driftsight.monitor.outputs import Outputs

LOGITS = np.random.default_rng(0).normal(0, 3, (50, 4))
NUMBERS = LOGITS.argmax(axis=1)
READERS = {
    "logits": OutputReader.fit(LOGITS, "auto"),
    "probabilities": OutputReader.fit(softmax(LOGITS, axis=1), "auto"),
    "one logit": OutputReader.fit(LOGITS[:, :1], "auto"),
    "numbers": OutputReader.fit(NUMBERS[:, None], "auto"),
}
FORMULAS = {
    "msp": lambda rows: -logit(softmax(rows, axis=1).max(axis=1)),
    "temperature": lambda rows: -logit(softmax(rows / 1000, axis=1).max(axis=1)),
    "max-logit": lambda rows: -rows.max(axis=1),
    "energy": lambda rows: -logsumexp(rows, axis=1),
}


@pytest.mark.parametrize("width", [2, 1000])
@pytest.mark.parametrize("score", FORMULAS)
def test_scores_follow_their_formulas(score, width):
    rows = np.random.default_rng(width).normal(0, 3, (30, width))
    classes, scores = OutputReader.fit(rows, score).read(rows)
    assert classes.tolist() == rows.argmax(axis=1).tolist()
    assert scores == pytest.approx(FORMULAS[score](rows))


@pytest.mark.parametrize("normalise", [softmax, log_softmax])
def test_outputs_of_a_softmax_get_the_score_that_survives_it(normalise):
    rows = normalise(LOGITS, axis=1)
    classes, scores = OutputReader.fit(rows, "auto").read(rows)
    assert (classes == NUMBERS).all()
    assert scores == pytest.approx(FORMULAS["msp"](LOGITS))
    with pytest.raises(DriftsightError, match="Take msp"):
        OutputReader.fit(rows, "energy")


@pytest.mark.parametrize("squash", [np.asarray, expit])
def test_one_number_is_class_1_against_class_0(squash):
    odds = LOGITS[:, 0]
    classes, scores = OutputReader.fit(squash(odds)[:, None], "msp").read(squash(odds))
    assert (classes == (odds > 0)).all()
    assert scores == pytest.approx(-np.abs(odds))


def test_class_numbers_have_no_score():
    for numbers in (NUMBERS, NUMBERS.astype(np.float32), NUMBERS[:, None], NUMBERS > 1):
        classes, scores = READERS["numbers"].read(numbers)
        assert (classes.tolist(), scores) == (numbers.ravel().tolist(), None)
    assert OutputReader.fit(np.array([[0.0], [1], [-1]]), "auto").kind == "class numbers"
    with pytest.raises(DriftsightError, match="Leave it out"):
        OutputReader.fit(NUMBERS[:, None], "msp")


def test_a_probability_rounded_to_1_is_the_surest():
    rows = np.array([[0, 1, 0, 0], [0.001, 0.999, 0, 0]], np.float16)
    _, (rounded, sure) = READERS["probabilities"].read(rows)
    assert -np.inf < rounded < sure


@pytest.mark.parametrize("mask", [-np.inf, np.finfo(np.float32).min])
def test_a_masked_class_counts_for_nothing(mask):
    masked = np.c_[LOGITS, np.full(len(LOGITS), mask)]
    assert OutputReader.fit(np.c_[LOGITS, LOGITS[:, 0]], "energy").read(masked)[1] == pytest.approx(
        FORMULAS["energy"](LOGITS)
    )


@pytest.mark.parametrize("shape", [(50, 1, 4), (50, 4, 1, 1)])
def test_axes_of_length_1_do_not_matter(shape):
    assert (READERS["logits"].read(LOGITS.reshape(shape))[0] == NUMBERS).all()


@pytest.mark.parametrize(
    ("reader", "outputs", "message"),
    [
        ("logits", [[0, 1, np.nan, 2]], "NaN"),
        ("logits", [[0, 1, np.inf, 2]], "infinite"),
        ("logits", [[-np.inf] * 4], "infinite"),
        ("logits", LOGITS[:, :3], "rows of 4, but these outputs are rows of 3"),
        ("logits", softmax(LOGITS, axis=1), "are probabilities"),
        ("logits", NUMBERS, "are class numbers"),
        ("logits", np.zeros((1, 2, 2)), "one row"),
        ("logits", np.zeros((1, MOST_CLASSES + 1)), "up to 100,000"),
        ("logits", [["a", "b", "c", "d"]], "one row"),
        ("logits", 1.5, "one row"),
        ("one logit", [[1]], "are class numbers"),
        ("probabilities", LOGITS, "not between 0 and 1"),
        ("numbers", [0.5], "no whole numbers"),
        ("numbers", [-1], "no whole numbers"),
        ("numbers", [MOST_CLASSES], "no whole numbers"),
        ("numbers", LOGITS, "rows of 4"),
    ],
)
def test_outputs_unlike_the_healthy_ones_are_refused(reader, outputs, message):
    with pytest.raises(BadFrameError, match=message):
        READERS[reader].read(np.array(outputs))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("reader", READERS)
@given(
    outputs=arrays.arrays(
        arrays.floating_dtypes() | arrays.integer_dtypes() | arrays.scalar_dtypes(),
        arrays.array_shapes(min_dims=0, min_side=0, max_side=4)
        | arrays.array_shapes(max_dims=1).map(lambda shape: (*shape, 4)),
    )
)
def test_any_array_gives_finite_predictions_or_a_refusal(reader, outputs):
    with suppress(BadFrameError):
        predictions = Outputs(reader=READERS[reader], threshold=0, frames=50).predict(outputs)
        assert len(predictions) == len(outputs)
        assert all(0 <= p.class_number < MOST_CLASSES and np.isfinite(p.score or 0) for p in predictions)
