import numpy as np

from driftsight.features.properties import NAMES
from driftsight.monitor.faults import SHARPNESS, faulty_frames


def test_soft_pictures_that_meet_by_chance_are_no_blurred_stretch():
    """Sharpness that differs from page to page, as with templates, makes its running median jump."""
    false = 0
    for seed in range(100):
        rng = np.random.default_rng(seed)
        properties = np.full((400, len(NAMES)), 100.0)
        properties[:, SHARPNESS] = rng.uniform(0.42, 0.62, 400)
        false += faulty_frames(properties, 24).sum() >= 12
        properties[200:240, SHARPNESS] *= 0.6
        assert faulty_frames(properties, 24)[210:230].all()
    assert false <= 5
