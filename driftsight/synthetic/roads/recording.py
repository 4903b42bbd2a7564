"""All that one camera sends, with the truth about each frame."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, datetime

import numpy as np
from PIL import Image

from driftsight.synthetic.roads.camera import Camera
from driftsight.synthetic.roads.lighting import Lighting
from driftsight.synthetic.roads.scene import Scene
from driftsight.synthetic.roads.sites import Site
from driftsight.synthetic.roads.traffic import Traffic
from driftsight.synthetic.roads.water import WET_ABOVE
from driftsight.synthetic.roads.weather import Moment, day_of_weather

OFFLINE, OVER_EXPOSED = "offline", "over-exposed"
DARK_BELOW, POOR_VISIBILITY_ABOVE = -3, 0.6
# The share of days that have each fault, and the most frames that it lasts.
FAULTS = {OVER_EXPOSED: (0.25, 4), OFFLINE: (0.08, 12)}


@dataclass(frozen=True)
class Shot:
    time: datetime
    image: Image.Image
    label: str


def true_label(moment: Moment) -> str:
    if moment.elevation < DARK_BELOW:
        return "dark"
    if moment.fog > POOR_VISIBILITY_ABOVE:
        return "poor visibility"
    return "wet" if moment.water > WET_ABOVE else "dry"


class Recording:
    def __init__(self, site: Site) -> None:
        rng = np.random.default_rng(site.seed)
        self._site, self._scene, self._camera = site, Scene(rng), Camera(rng)

    def day(self, day: date) -> Iterator[Shot]:
        site, rng = self._site, np.random.default_rng([self._site.seed, day.toordinal()])
        moments = day_of_weather(rng, site, day)
        labels = _with_faults(rng, [true_label(moment) for moment in moments])
        lighting, traffic = Lighting(rng, self._scene, site.summer(day)), Traffic(rng, self._scene.layout)
        for moment, label in zip(moments, labels, strict=True):
            time = datetime.fromtimestamp(moment.seconds, site.zone)
            if label == OFFLINE:
                image = self._camera.offline_still()
            else:
                view = lighting.view(moment)
                traffic.draw(view, moment.hours)
                image = self._camera.expose(view.radiance, stuck_open=label == OVER_EXPOSED)
                self._camera.caption(image, f"{site.name.upper()} {time:%m-%d %H:%M}")
            yield Shot(time, image, label)


def _with_faults(rng: np.random.Generator, labels: list[str]) -> list[str]:
    for fault, (share, longest) in FAULTS.items():
        if rng.random() < share:
            start = rng.integers(len(labels))
            lasts = range(start, start + rng.integers(1, longest + 1))
            labels = [fault if at in lasts and label != "dark" else label for at, label in enumerate(labels)]
    return labels
