import re

import numpy as np
import pytest
from scipy.stats import gaussian_kde

from driftsight.reports.axes import ACROSS, UP, Axis
from driftsight.reports.plots import scatter_plot
from driftsight.reports.violins import outline, violin_plot


def test_an_axis_holds_its_values_with_short_labels_and_little_waste():
    rng = np.random.default_rng(0)
    for _ in range(500):
        values = rng.uniform(-1, 1) + rng.normal(size=3) * 10 ** rng.uniform(-6, 1)
        axis = Axis.around("", values)
        assert axis.range[0] - 1e-9 <= values.min() <= values.max() <= axis.range[1] + 1e-9
        assert np.ptp(axis.range) <= max(2.5 * np.ptp(values), 0.0041)
        assert all(len(label.lstrip("-")) <= 5 for label, _ in axis.ticks(UP))


def test_a_violin_has_scipys_density():
    sample = np.random.default_rng(1).gamma(2, 10, 100)
    levels, widths = outline(sample)
    density = gaussian_kde(sample)(levels)
    assert widths == pytest.approx(density / density.max(), abs=0.005)


def test_violins_span_their_samples_even_if_those_never_vary():
    plot = violin_plot(
        {"IoU": [np.array([0, 0.2, 0.5]), np.ones(3)]}, ["a", "b"], "Group", Axis("IoU", (0, 1))
    )
    spread, flat = (
        np.array([point.split(",") for point in each.get("points").split()], float)
        for each in plot
        if "violin" in each.get("class", "")
    )
    assert (spread[:, 1].max(), spread[:, 1].min()) == (UP[0], np.mean(UP))
    assert (flat[:, 1] == UP[1]).all()
    assert (
        ACROSS[0] < spread[:, 0].min() < spread[:, 0].max() < flat[:, 0].min() < flat[:, 0].max() < ACROSS[1]
    )


def test_a_scatter_plot_puts_each_point_in_its_place():
    plot = scatter_plot({"both": (np.array([2, 4]), np.array([1, 0]))}, Axis("x", (2, 4)), Axis("y", (0, 1)))
    dots = re.findall(r"M([\d.]+) ([\d.]+)", plot.find("path").get("d"))
    assert np.array(dots, float).tolist() == [[ACROSS[0], UP[1]], [ACROSS[1], UP[0]]]
