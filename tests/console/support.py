import json
import zlib
from urllib.parse import urlencode

import numpy as np

from tests.access.support import BEARER, ask
from tests.support import WINDOW

MARKUP = '</script><!--<img src=x onerror="alert(1)">  a+b&c=#é'


def vectors(stream, windows, shift=0.0):
    """For the embedding reference. Healthy ones are the same for all streams, and known not to drift."""
    rng = np.random.default_rng(zlib.crc32(stream.encode()) if shift else 3)
    return rng.normal(shift, size=(round(windows * WINDOW), 16)).round(3)


def frozen(windows):
    return np.ones((windows * WINDOW, 16))


def post(service, stream, body):
    if isinstance(body, np.ndarray):
        body = json.dumps({"instances": body.tolist()})
    return ask(service, "POST", f"/v1/frames?{urlencode({'stream': stream})}", BEARER, body).status


def names(page):
    return page.locator(".row .name").all_text_contents()


def plotted(page):
    """The distance chart's places, distances and thresholds, as the chart library holds them."""
    return page.evaluate("uPlot.sync('stream').plots[0].data")


def fits_its_width(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")
