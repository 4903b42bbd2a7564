import numpy as np
import pytest
from PIL import ImageEnhance
from scipy.spatial.distance import mahalanobis

from driftsight.errors import DriftsightError
from driftsight.features.decoding import decode
from driftsight.models.explain.parts.cleaning import outlier_scores, without_duplicates, without_outliers
from driftsight.synthetic.perturbations import to_jpeg
from tests.part_sources.wiki import photo


def test_scaled_compressed_and_darker_copies_go():
    originals = [photo(seed) for seed in range(30)]
    copies = [decode(to_jpeg(originals[3]), (200, 200)), ImageEnhance.Brightness(originals[5]).enhance(0.7)]
    assert without_duplicates(map(np.asarray, [*originals, *copies])) == list(range(30))


@pytest.mark.parametrize("width", [16, 512])
def test_strays_go_even_with_fewer_pictures_than_features(width):
    random = np.random.default_rng(0)
    rows = random.normal(size=(60, 3)) @ random.normal(size=(3, width)) + random.normal(0, 0.2, (60, width))
    rows[:4] = random.normal(0, 2, (4, width))
    kept = without_outliers(rows)
    assert len(kept) == 51
    assert min(kept) >= 4


def test_the_score_is_a_mahalanobis_distance_with_a_floor_under_the_variances():
    rows = np.random.default_rng(0).normal(size=(50, 4)) * [3, 2.5, 1, 0.1]
    variances, axes = np.linalg.eigh(np.cov(rows.T, bias=True))
    inverse = axes / np.maximum(variances, rows.var(axis=0).mean()) @ axes.T
    expected = [mahalanobis(row, rows.mean(axis=0), inverse) ** 2 for row in rows]
    assert outlier_scores(rows) == pytest.approx(expected)


def test_few_equal_and_bad_features():
    assert without_outliers([]) == []
    assert without_outliers(np.eye(6)) == list(range(6))
    assert len(without_outliers(np.ones((20, 4)))) == 17
    with pytest.raises(DriftsightError, match="finite"):
        without_outliers(np.full((20, 4), np.nan))
