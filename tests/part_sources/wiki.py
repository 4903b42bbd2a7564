"""A local server that answers as MediaWiki's search does, two files at a time."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qsl, urlsplit

import numpy as np
from PIL import Image

from driftsight.synthetic.perturbations import to_jpeg

AUTHOR = '<bdi><a href="//example.org/Iris">Iris Vale</a></bdi>\n&amp; sons'


def photo(seed, size=(64, 48)):
    coarse = np.random.default_rng(seed).integers(0, 256, (8, 8, 3), np.uint8)
    return Image.fromarray(coarse).resize(size, Image.Resampling.BICUBIC)


class Wiki(HTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.address = f"http://127.0.0.1:{self.server_port}"
        self.api = f"{self.address}/w/api.php"
        self.requests = []
        # Answers to give first, by path: the status, the headers and the body.
        self.scripted = {}
        self.details = [self.info(number) for number in range(5)]

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,)).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def info(self, number):
        return {
            "thumburl": f"{self.address}/thumb/{number}",
            "descriptionurl": f"{self.address}/wiki/File:{number}.jpg",
            "extmetadata": {"Artist": {"value": AUTHOR}, "LicenseShortName": {"value": "CC BY-SA 4.0"}},
        }

    def answer(self, path, query):
        if self.scripted.get(path):
            return self.scripted[path].pop(0)
        if path.startswith("/thumb/"):
            return 200, {}, to_jpeg(photo(int(path.removeprefix("/thumb/"))))
        start = int(query.get("gsroffset", 0))
        pages = [
            {"title": f"File:{index}.jpg", "index": index + 1, "imageinfo": [info]}
            for index, info in list(enumerate(self.details))[start : start + 2]
        ]
        body = {"batchcomplete": True} | ({"query": {"pages": pages[::-1]}} if pages else {})
        if start + 2 < len(self.details):
            body["continue"] = {"gsroffset": start + 2, "continue": "gsroffset||"}
        return 200, {}, json.dumps(body).encode()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        url = urlsplit(self.path)
        query = dict(parse_qsl(url.query))
        self.server.requests.append((url.path, query, self.headers["User-Agent"]))
        status, headers, body = self.server.answer(url.path, query)
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass
