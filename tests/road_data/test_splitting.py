from collections import Counter, defaultdict
from dataclasses import replace
from datetime import UTC, datetime

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from driftsight.errors import DriftsightError
from driftsight.models.road.footage import SPLITS, UNLABELLED, WET
from driftsight.models.road.preparation.days import CameraDays
from driftsight.models.road.preparation.splitting import check_chosen, split_days
from driftsight.models.road.preparation.summary import shortcomings, unseen_sites
from tests.road_data.support import calendar


def split(footage, places, chosen=None, seed=0):
    return replace(footage, splits=split_days(CameraDays.of(footage, places), chosen or {}, seed))


def dates(footage):
    return [datetime.fromtimestamp(time, UTC).date() for time in footage.local_times]


@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.integers(0, 999), st.integers(1, 13), st.integers(1, 12), st.sampled_from([0, 0.3, 1]))
def test_nothing_leaks(seed, sites, days, labelled):
    footage = split(*calendar(np.random.default_rng(seed), sites, days, labelled, brief=(0, 4)), seed=seed)
    by_day = defaultdict(list)
    for index, day in enumerate(zip(footage.sites, dates(footage), strict=True)):
        by_day[day].append(index)
    trained_on = set(footage.sites[footage.splits == "train"])
    for (site, _), frames in by_day.items():
        (name,) = set(footage.splits[frames])
        assert name in SPLITS
        if (footage.labels[frames] == UNLABELLED).all() and name != "train":
            assert site not in trained_on
            assert set(footage.splits[footage.sites == site]) == {name}


def test_a_clock_that_keeps_utc_cuts_no_day_in_two():
    footage, places = calendar(np.random.default_rng(0), 4, 20, labelled=1)
    assert np.abs(footage.offsets).max() > 6 * 3600
    on_utc = split(replace(footage, offsets=0 * footage.offsets), places)
    assert on_utc.splits.tolist() == split(footage, places).splits.tolist()
    assert len(set(zip(footage.sites, dates(footage), on_utc.splits, strict=True))) == 4 * 20


def test_twelve_sites_leave_five_unseen_and_brief_ones_whole():
    footage = split(*calendar(np.random.default_rng(0), 12, 18, brief=(3, 7, 11)))
    assert {name: len(sites) for name, sites in unseen_sites(footage).items()} == {"validation": 2, "test": 3}
    assert all(len(set(footage.splits[footage.sites == f"site-{number:02}"])) == 1 for number in (3, 7, 11))
    shares = [np.mean(footage.labels[(footage.splits == name) & (footage.labels >= 0)]) for name in SPLITS]
    assert np.ptp(shares) < 0.05


def test_one_site_is_balanced_by_season():
    footage = split(*calendar(np.random.default_rng(1), 1, 365, labelled=1))
    days = set(zip(footage.splits, dates(footage), strict=True))
    counts = Counter((name, date.month % 12 // 3) for name, date in days)
    for name, share in zip(SPLITS, (0.6, 0.2, 0.2), strict=True):
        assert [counts[name, season] for season in range(4)] == pytest.approx([share * 91] * 4, abs=3)


@pytest.mark.parametrize(("wet_days", "lacking"), [(3, 0), (2, 1)])
def test_scarce_wet_days_reach_each_split_and_train_first(wet_days, lacking):
    footage, places = calendar(np.random.default_rng(2), 1, 40, labelled=1)
    footage.labels[:] = 0
    footage.labels[[0, 70, 200][:wet_days]] = WET
    footage = split(footage, places)
    assert len(list(shortcomings(footage))) == lacking
    assert WET in footage.labels[footage.splits == "train"]


def test_the_seed_decides_and_named_sites_are_kept():
    made = calendar(np.random.default_rng(3), 6, 20)
    first, again, other = (split(*made, {"test": ["site-01"], "validation": []}, seed) for seed in (0, 0, 1))
    assert first.splits.tolist() == again.splits.tolist() != other.splits.tolist()
    assert unseen_sites(first) == unseen_sites(other) == {"test": ["site-01"]}


def test_seasons_turn_round_south_of_the_equator():
    footage, places = calendar(np.random.default_rng(4), 1, 1, brief=(0,))
    seasons = [
        CameraDays.of(footage, {"site-00": places["site-00"]._replace(latitude=latitude)}).season[0]
        for latitude in (45, -45)
    ]
    assert seasons == [0, 2]


@pytest.mark.parametrize(
    ("chosen", "message"),
    [
        ({"test": ["gait"]}, "Did you mean 'gate'"),
        ({"test": ["gate"], "validation": ["gate"]}, "both"),
        ({"test": ["gate"], "validation": ["pass"]}, "No site is left"),
    ],
)
def test_impossible_choices_are_refused(chosen, message):
    with pytest.raises(DriftsightError, match=message):
        check_chosen(chosen, ["gate", "pass"])
