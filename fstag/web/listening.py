"""The server's socket. It is claimed before the model loads, so that a wrong host or port shows at once."""

import errno
import ipaddress
import os
import socket
from typing import Any

from fstag.core.errors import InputError, excerpt

LOOPBACK = "127.0.0.1"
ANY_PORT = 0
# For which a request may wait and be worked on. The command needs it before it imports the rest of the server.
WORK_SECONDS = 600


def claim(host: str, port: int) -> socket.socket:
    """A socket that holds the port against any other server. It answers nothing until the server runs."""
    try:
        family, kind, protocol, _, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
    except (socket.gaierror, UnicodeError):
        raise InputError(f"there is no host {excerpt(host)}; give an address of this machine") from None
    # asyncio turns off Nagle's delay, which costs 40 ms a reply, only on a socket that names its protocol.
    claimed = socket.socket(family, kind, protocol)
    try:
        _bind(claimed, address)
    except OSError as error:
        claimed.close()
        raise InputError(f"cannot listen on port {port} of {host}: {error.strerror}") from None
    return claimed


def _bind(claimed: socket.socket, address: tuple[Any, ...]) -> None:
    """Without reuse if it can, since any number of sockets that allow it may bind one port until one listens."""
    try:
        claimed.bind(address)
    except OSError as error:
        if error.errno != errno.EADDRINUSE:
            raise
        # The last server's closed connections hold the port for a minute. Here only listening keeps others out.
        allow_restart(claimed)
        claimed.bind(address)
        claimed.listen()


def allow_restart(claimed: socket.socket) -> None:
    """Both a server and the next one on its port need this. On Windows it would allow taking a live server's port."""
    if os.name == "posix":
        claimed.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)


def is_loopback(host: str) -> bool:
    """By the name alone. Any other name may be made to resolve to this machine by whoever owns it."""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def url_of(claimed: socket.socket) -> str:
    host, port = claimed.getsockname()[:2]
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
