"""A proxy that gives the mock broker what it lacks: TLS, and logins by SASL PLAIN and SCRAM."""

import base64
import hashlib
import hmac
import secrets
import socket
import socketserver
import ssl
import struct
import threading
from contextlib import suppress
from types import SimpleNamespace

SASL_HANDSHAKE, API_VERSIONS, SASL_AUTHENTICATE = 17, 18, 36
UNSUPPORTED_SASL_MECHANISM, UNSUPPORTED_VERSION, SASL_AUTHENTICATION_FAILED = 33, 35, 58


class Gateway(socketserver.ThreadingTCPServer):
    """`certificate` turns TLS on, `client_ca` makes it mutual, and `login` is (mechanism, user, password)."""

    daemon_threads = True

    def __init__(self, cluster, certificate=None, client_ca=None, login=None):
        super().__init__(("127.0.0.1", 0), _Connection)
        host, port = cluster.address.split(":")
        self.broker, self.login, self.tls = (host, int(port)), login, None
        self.address = "{}:{}".format(*self.server_address)
        self.logins_heard = []
        if certificate:
            self.tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            self.tls.load_cert_chain(*certificate)
        if client_ca:
            self.tls.load_verify_locations(client_ca)
            self.tls.verify_mode = ssl.CERT_REQUIRED
        cluster.advertise(*self.server_address)
        threading.Thread(target=self.serve_forever, args=[0.02]).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _RefusedError(Exception):
    pass


class _Connection(socketserver.BaseRequestHandler):
    def handle(self):
        with suppress(OSError, EOFError, _RefusedError):
            tls = self.server.tls
            self._client = tls.wrap_socket(self.request, server_side=True) if tls else self.request
            with self._client, socket.create_connection(self.server.broker) as self._broker:
                if self.server.login:
                    self._list_versions()
                    self._log_in(*self.server.login)
                while True:
                    _send(self._broker, _receive(self._client))
                    _send(self._client, _receive(self._broker))

    def _list_versions(self):
        """The broker's list with the two SASL requests added, in the simplest version of that answer."""
        while self._read(API_VERSIONS).version > 0:
            self._answer(UNSUPPORTED_VERSION, struct.pack(">i3h", 1, API_VERSIONS, 0, 0))
        _send(self._broker, struct.pack(">hhih", API_VERSIONS, 0, 0, 0))
        entries = _receive(self._broker)[10:] + struct.pack(
            ">6h", SASL_HANDSHAKE, 0, 1, SASL_AUTHENTICATE, 0, 0
        )
        self._answer(0, struct.pack(">i", len(entries) // 6) + entries)

    def _log_in(self, mechanism, user, password):
        offered = struct.pack(">i", 1) + _string(mechanism.encode())
        if self._read(SASL_HANDSHAKE).body != _string(mechanism.encode()):
            self._answer(UNSUPPORTED_SASL_MECHANISM, offered)
            raise _RefusedError
        self._answer(0, offered)
        if mechanism == "PLAIN":
            _, given_user, given_password = self._hear().split(b"\0")
            # As careless as a server can be, so that tests see whether its words reach the log.
            self._require((given_user, given_password) == (user.encode(), password.encode()), given_password)
            self._say(b"")
        else:
            self._scram(mechanism.replace("SCRAM-SHA-", "sha"), user.encode(), password.encode())

    def _scram(self, digest, user, password):
        """RFC 5802, section 3."""
        first = self._hear().removeprefix(b"n,,")
        name, nonce = first.split(b",")
        salt = secrets.token_bytes(16)
        challenge = b"%sserver,s=%s,i=4096" % (nonce, base64.b64encode(salt))
        self._say(challenge)
        last, _, proof = self._hear().rpartition(b",p=")
        salted, exchange = (
            hashlib.pbkdf2_hmac(digest, password, salt, 4096),
            b",".join([first, challenge, last]),
        )
        client_key = hmac.digest(salted, b"Client Key", digest)
        signature = hmac.digest(hashlib.new(digest, client_key).digest(), exchange, digest)
        expected = bytes(a ^ b for a, b in zip(client_key, signature, strict=True))
        self._require(name == b"n=" + user and base64.b64decode(proof) == expected, b"bad proof")
        server_key = hmac.digest(salted, b"Server Key", digest)
        self._say(b"v=" + base64.b64encode(hmac.digest(server_key, exchange, digest)))

    def _require(self, condition, detail):
        if not condition:
            self._answer(SASL_AUTHENTICATION_FAILED, _string(b"Invalid credentials: " + detail) + bytes(4))
            raise _RefusedError

    def _hear(self):
        self.server.logins_heard.append(message := self._read(SASL_AUTHENTICATE).body[4:])
        return message

    def _say(self, message):
        self._answer(0, _string(b"") + struct.pack(">i", len(message)) + message)

    def _read(self, expected):
        request = _receive(self._client)
        kind, version, self._correlation, name_length = struct.unpack_from(">hhih", request)
        if kind != expected:
            raise _RefusedError
        return SimpleNamespace(version=version, body=request[10 + name_length :])

    def _answer(self, error, body):
        _send(self._client, struct.pack(">ih", self._correlation, error) + body)


def _string(text):
    return struct.pack(">h", len(text)) + text


def _send(peer, message):
    peer.sendall(struct.pack(">i", len(message)) + message)


def _receive(peer):
    size = int.from_bytes(_exactly(peer, 4))
    if size > 2**24:  # The start of a TLS handshake, read as a length.
        raise _RefusedError
    return _exactly(peer, size)


def _exactly(peer, count):
    received = b""
    while len(received) < count:
        if not (chunk := peer.recv(count - len(received))):
            raise EOFError
        received += chunk
    return received
