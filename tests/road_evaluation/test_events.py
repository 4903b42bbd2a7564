from dataclasses import replace
from fractions import Fraction
from itertools import groupby

import numpy as np
import pytest

from driftsight.models.road.evaluation.events import (
    best_threshold,
    default_threshold,
    fewest_false_events,
    match_events,
    matching_at,
    predicted_events,
)
from tests.road_evaluation.support import MORNING, drawn, model

# Labels, scores, and the found, missed and false events at a threshold of 5.
CASES = {
    "a score at the threshold is wet": ("..WWW..", "..555..", (1, 0, 0)),
    "a score below it is dry": ("..WWW..", "..444..", (0, 1, 0)),
    "an IoU of 2/9 detects": ("WWWWW....", "...999999", (1, 0, 0)),
    "an IoU of 2/10 does not, and is false": ("WWWWW.....", "...9999999", (0, 1, 1)),
    "a small event inside is neither": ("WWWWWWWWWW.", "........99.", (0, 1, 0)),
    "one that sticks out is false": ("WWWWWWWWWW.", "........999", (0, 1, 1)),
    "fragments do not add up": ("WWWWWWWWWW", "99.99.99.9", (0, 1, 0)),
    "a false frame is discarded, and two are not": ("......", ".9.99.", (0, 0, 1)),
    "a single frame can detect": (".WWWW.", "..9...", (1, 0, 0)),
    "two detections find one event": (".WWWWWWW.", "9999.9999", (1, 0, 0)),
    "one prediction finds two events": ("WWW.WWW", "9999999", (2, 0, 0)),
    "or only the larger": ("WWWWW.W", "9999999", (1, 1, 0)),
    "an event that swamps a true one is false": ("....WW....", "9999999999", (0, 1, 1)),
    "an unlabelled frame is left out": ("WW?WW..??", "99.99..99", (1, 0, 0)),
    "a long unlabelled stretch is a gap": ("WWW????WWW", "999.......", (1, 1, 0)),
}


@pytest.mark.parametrize(("labels", "scores", "counts"), CASES.values(), ids=CASES)
def test_hand_worked_cases(labels, scores, counts):
    assert match_events(drawn(labels, scores), 5) == counts


@pytest.mark.parametrize(
    ("layout", "found"),
    [
        ({"sites": "aabb"}, 2),
        ({"minutes": [0, 1, 900, 901]}, 2),
        ({"minutes": [0, 1, 4, 5]}, 1),
        ({"minutes": [0, 60, 120, 180]}, 1),
        ({"minutes": [0, 1440, 2880, 4320]}, 4),
    ],
)
def test_events_end_with_their_site_and_at_gaps(layout, found):
    assert match_events(drawn("WWWW", "9999", **layout), 5) == (found, 0, 0)


def test_the_froc_drops_events_by_their_highest_score():
    frames = drawn("WWW....WWW....WWW.", "595.58.667.57.....")
    false, found = matching_at(frames, 5).froc(frames.scores)
    assert list(zip(false, found, strict=True)) == [(0, 0), (0, 1), (1, 1), (2, 2)]


def test_listed_events_need_no_labels_and_two_frames():
    assert predicted_events(drawn("???????", "9.576.9"), 5) == [("a", MORNING + 120, MORNING + 240, 3, 7, 0)]
    assert predicted_events(drawn("??", ".."), 5) == predicted_events(drawn("", ""), 5) == []


def naive_events(flags, runs):
    groups = groupby(range(len(flags)), lambda row: (flags[row], runs[row]))
    return [set(rows) for (flag, _), rows in groups if flag]


def naive_counts(true, predicted):
    def detects(one, other):
        return Fraction(len(one & other), len(one | other)) > Fraction(1, 5)

    found = sum(any(detects(event, guess) for guess in predicted) for event in true)
    excused = [any(detects(event, guess) or guess <= event for event in true) for guess in predicted]
    false = sum(len(guess) > 1 and not excuse for guess, excuse in zip(predicted, excused, strict=True))
    return found, len(true) - found, false


def test_matching_and_the_froc_agree_with_sets_of_frames():
    for random in map(np.random.default_rng, range(300)):
        labels, scores = (
            "".join(
                np.repeat(random.choice(list(signs), 80), random.integers(1, random.integers(2, 14), 80))[:80]
            )
            for signs in ("W.", "0123456789")
        )
        nights = np.cumsum(random.random(80) < 0.04)
        frames = drawn(labels, scores, list(np.arange(80) + 700 * nights))
        true, predicted = naive_events(frames.wet, nights), naive_events(frames.scores >= 5, nights)
        assert match_events(frames, 5) == naive_counts(true, predicted)
        kept = (
            [each for each in predicted if frames.scores[list(each)].max() >= bar] for bar in range(5, 11)
        )
        points = {(false, found) for found, _, false in (naive_counts(true, each) for each in kept)}
        assert set(zip(*matching_at(frames, 5).froc(frames.scores), strict=True)) == points


def test_the_default_threshold_is_the_lowest_within_a_tenth_of_dry_frames():
    for decimals in (0, 1, 6):
        frames = model(decimals)
        frames = replace(frames, scores=frames.scores.round(decimals))
        dry = frames.scores[~frames.wet]
        assert default_threshold(frames) == min(each for each in frames.scores if np.mean(dry >= each) <= 0.1)
    assert default_threshold(drawn("..........W", "01234567899")) == 9
    assert default_threshold(drawn("..W", "555")) > 5


def test_the_best_threshold_lies_between_classes_that_are_apart():
    frames = model(1, skill=20)
    assert 8 < best_threshold(frames) < 12
    assert best_threshold(drawn("..WW..", "..11..")) == pytest.approx(0.5, abs=0.05)


def test_the_best_threshold_is_not_a_lucky_spike():
    frames = model(1, skill=0)
    starts = frames.true_events.starts
    scores = np.where(frames.wet, 10, 0) + np.random.default_rng(0).random(len(frames))
    # Only a threshold just above 10.05 loses this false event and keeps the weakest true one.
    scores[starts[0] : frames.true_events.stops[0]] = 10.06
    scores[70:75] = 10.05
    assert match_events(replace(frames, scores=scores), 10.055).f1 == 1
    assert 2 < best_threshold(replace(frames, scores=scores)) < 9


def test_the_fewest_false_events_at_a_recall():
    frames = drawn("WW....WW...." + "." * 20 + "W", "99.77.55.66." + "." * 21)
    assert [fewest_false_events(frames, recall) for recall in (0.3, 0.6, 1)] == [0, 2, None]
