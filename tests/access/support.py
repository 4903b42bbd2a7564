import base64
import http.client
from contextlib import closing
from types import SimpleNamespace

TOKEN = "7f3c9e1ab05d4c68a2e7"
PASSWORD = "hunter2 ,=é%s\\xyzzy"
BEARER = {"Authorization": f"Bearer {TOKEN}"}


def basic(user, password):
    return {"Authorization": "Basic " + base64.b64encode(f"{user}:{password}".encode()).decode()}


def ask(service, method, path, headers=None, body=None, source="127.0.0.1"):
    address = service.url.removeprefix("http://")
    with closing(http.client.HTTPConnection(address, timeout=30, source_address=(source, 0))) as connection:
        connection.request(method, path, body, headers or {})
        response = connection.getresponse()
        return SimpleNamespace(status=response.status, headers=response.headers, body=response.read())
