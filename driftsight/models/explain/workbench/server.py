"""Runs the worker and serves the page, on the loopback address and no other."""

import os
import socket
import threading

import uvicorn

from driftsight.errors import DriftsightError
from driftsight.models.explain.subjects import Subject
from driftsight.models.explain.workbench.app import build_app
from driftsight.models.explain.workbench.gallery import Gallery, Picture
from driftsight.models.explain.workbench.models import Model
from driftsight.models.explain.workbench.worker import Worker

HOST = "127.0.0.1"


def listen(port: int) -> socket.socket:
    try:
        listener = socket.create_server((HOST, port))
    except OSError as error:
        cause = os.strerror(error.errno or 0)
        raise DriftsightError(f"Cannot listen on {HOST}:{port}: {cause}. Set --port.") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


class Workbench:
    def __init__(self, listener: socket.socket, pictures: list[Picture], subjects: list[Subject]) -> None:
        self.url = f"http://{HOST}:{listener.getsockname()[1]}/"
        self.worker = Worker(Gallery(pictures), [Model(subject) for subject in subjects])
        app = build_app(self.worker)
        config = uvicorn.Config(
            app, lifespan="off", ws="none", log_config=None, access_log=False, timeout_graceful_shutdown=2
        )
        self._listener, self._server = listener, uvicorn.Server(config)

    def run(self) -> None:
        """Until `stop`, or a signal."""
        working = threading.Thread(target=self.worker.run, name="models", daemon=True)
        working.start()
        try:
            self._server.run([self._listener])
        finally:
            self.worker.stop()
            working.join()

    def stop(self) -> None:
        self._server.should_exit = True
