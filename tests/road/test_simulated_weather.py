from dataclasses import replace
from datetime import date, datetime

import numpy as np
import pytest

from driftsight.features.sun import sun_position
from driftsight.synthetic.roads.lighting import Lighting
from driftsight.synthetic.roads.recording import true_label
from driftsight.synthetic.roads.roadside import Roadside
from driftsight.synthetic.roads.scene import Scene
from driftsight.synthetic.roads.sites import plan_sites
from driftsight.synthetic.roads.water import HELD, water_film
from driftsight.synthetic.roads.weather import Moment, day_of_weather

OVERCAST = Moment(seconds=0, hours=12, elevation=25, bearing=180, cloud=1, rain=0, fog=0, water=0)


@pytest.mark.parametrize(
    ("latitude", "longitude", "time", "elevation", "azimuth"),
    [
        # The worked example of Reda and Andreas, Solar Position Algorithm for Solar Radiation Applications.
        (39.742476, -105.1786, "2003-10-17T12:30:30-07:00", 90 - 50.11162, 194.34024),
        # Solar noon in a southern midwinter: to the north, at 90 - 35 - 23.44.
        (-35, 150, "2023-06-21T12:01:40+10:00", 31.56, 0),
    ],
)
def test_the_sun_stands_where_it_is_known_to(latitude, longitude, time, elevation, azimuth):
    found = sun_position(latitude, longitude, datetime.fromisoformat(time).timestamp())
    assert found[0] == pytest.approx(elevation, abs=0.1)
    assert abs((found[1] - azimuth + 180) % 360 - 180) < 0.2


def test_the_water_balance_by_hand():
    depths = water_film(np.array([2.2, 2.2, 0, 0, 0, 0, 0]), np.full(7, 0.2), drainage=2, step_hours=0.25)
    # Each step adds 0.5 or takes 0.05, and drains half of what lay above 0.12.
    assert depths == pytest.approx([0.5, 0.81, 0.415, 0.2175, 0.11875, 0.06875, 0.01875])


def test_steady_rain_settles_and_then_dries_out():
    depths = water_film(np.repeat([1.6, 0], 200), np.full(400, 0.1), drainage=3, step_hours=0.05)
    assert depths[199] == pytest.approx(HELD + 1.5 / 3)
    assert depths[-1] == depths.min() == 0


def test_days_have_night_at_both_ends_and_roads_dry_gradually():
    days = [
        day_of_weather(np.random.default_rng([site.seed, day.toordinal()]), site, day)
        for site in plan_sites(16, 3, 0, seed=0)
        for day in site.days
    ]
    assert {true_label(moment) for day in days for moment in (day[0], day[-1])} == {"dark"}
    labels = [true_label(moment) for day in days for moment in day]
    assert 0.08 < labels.count("wet") / len(labels) < 0.3
    moments = [moment for day in days for moment in day]
    after_wet = [moments[at] for at in range(1, len(labels)) if labels[at - 1 : at + 1] == ["wet", "dry"]]
    assert np.median([moment.water for moment in after_wet]) > HELD


@pytest.mark.parametrize(
    ("days", "share", "labelled"), [(12, 0.4, 5), (12, 0.01, 1), (1, 0, 0), (365, 1, 365)]
)
def test_every_site_has_its_days_and_its_share_of_labels(days, share, labelled):
    for site in plan_sites(4, days, share, seed=1):
        assert len(set(site.days)) == days
        assert len(site.labelled_days & set(site.days)) == labelled


def test_most_sites_see_every_season_and_some_only_one():
    spans = [(site.days[-1] - site.days[0]).days for site in plan_sites(4, 12, 0, seed=1)]
    assert min(spans[:3]) > 300
    assert spans[3] == 11


def test_july_is_winter_in_the_south():
    (site,) = plan_sites(1, 1, 0, seed=0)
    north, south = (replace(site, latitude=latitude).summer(date(2023, 7, 20)) for latitude in (45, -45))
    assert (north, south) == pytest.approx((1, 0))


def test_a_wall_casts_its_shadow_away_from_the_sun():
    walls = Roadside(None, None, distance=10, skylines=np.full((2, 40), 8.0))
    across = np.array([-9.0, -3.0, 0.0, 3.0, 9.0])
    assert walls.shadow(across, np.ones(5), elevation=45, bearing=90) == pytest.approx([0, 0, 0, 1, 1])
    assert walls.shadow(across, np.ones(5), elevation=45, bearing=-90) == pytest.approx([1, 1, 0, 0, 0])


def test_water_darkens_the_near_road_and_a_sun_ahead_brightens_a_dry_one():
    rng = np.random.default_rng(0)
    scene = Scene(rng)
    lighting, near = Lighting(rng, scene, summer=1), (scene.road == 1) & (scene.rows > 90)

    def brightness(**changes):
        return lighting.view(replace(OVERCAST, **changes)).radiance[:, near].mean()

    assert brightness() > brightness(water=0.05) > brightness(water=0.2)
    assert brightness(water=0.6) < 0.9 * brightness()
    assert brightness(cloud=0, bearing=0) > 1.3 * brightness(cloud=0)
