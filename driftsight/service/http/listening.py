"""The one way to serve an app: on an address that is safe for it, and behind the guard."""

import socket
from ipaddress import ip_address

import uvicorn
from starlette.types import ASGIApp

from driftsight.errors import DriftsightError, first_line
from driftsight.service.http.access import Guard
from driftsight.settings import ListenOptions
from driftsight.settings.access import HOW_TO_MAKE_A_TOKEN
from driftsight.settings.secrets import secret_sources

SHUTDOWN_SECONDS = 10


def listen(options: ListenOptions) -> socket.socket:
    """Call this before any other work, since it refuses an open address that has no token."""
    host = options.host or "0.0.0.0"
    try:
        # A name is resolved once, so that the address that is judged is the one that is bound.
        found = socket.getaddrinfo(host, options.port, type=socket.SOCK_STREAM)
        family, *_, address = min(found, key=lambda entry: entry[0] != socket.AF_INET)
        if not options.access_token and not ip_address(address[0]).is_loopback:
            raise DriftsightError(
                f"Other machines can reach {host}, so the service needs a token. "
                f"Give it in {secret_sources('token')}; {HOW_TO_MAKE_A_TOKEN}."
            )
        both_families = address[0] == "::" and socket.has_dualstack_ipv6()
        listener = socket.create_server(address, family=family, dualstack_ipv6=both_families)
    except (OSError, UnicodeError) as error:
        cause = error.strerror if isinstance(error, OSError) else first_line(error)
        raise DriftsightError(
            f"Cannot listen on {host}:{options.port}: {cause}. Set --port or --host."
        ) from None
    # Connections inherit this. Without it, each reply on a kept connection waits 40 ms for an ACK.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def http_server(app: ASGIApp, options: ListenOptions) -> uvicorn.Server:
    """Start it with `run([listener])`."""
    config = uvicorn.Config(
        Guard(app, options),
        # The guard judges the peer's address, which X-Forwarded-For would let a client choose.
        proxy_headers=False,
        log_config=None,
        log_level="warning",
        access_log=False,
        timeout_graceful_shutdown=SHUTDOWN_SECONDS,
    )
    return uvicorn.Server(config)
