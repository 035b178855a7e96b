"""Listens on a port and serves the application."""

import errno
import socket
import threading
from contextlib import suppress

import uvicorn

from esir.errors import UsageError
from esir.web.app import create_app
from esir.web.guard import Access
from esir.web.library import Library
from esir.web.timeline import warm_up


class Server:
    """Takes its port when it is made, so that `url` is right even for port 0. `run` serves."""

    def __init__(self, access: Access, port: int, library: Library | None = None) -> None:
        self._library = library or Library()
        self._socket = _listen(access.host, port)
        address, self.port = self._socket.getsockname()[:2]
        host = socket.gethostname() if address in ("0.0.0.0", "::") else access.host
        self.url = f"http://{f'[{host}]' if ':' in host else host}:{self.port}/"
        config = uvicorn.Config(
            create_app(self._library, access),
            # What people search an archive for is their own business, so no request is logged.
            access_log=False,
            log_level="warning",
            lifespan="off",
            ws="none",
            server_header=False,
            timeout_keep_alive=75,
            # A browser holds a paused recording's connection open for ever.
            timeout_graceful_shutdown=1,
        )
        self._server = uvicorn.Server(config)

    def prepare(self) -> None:
        """In the background, starts the local engine if it is needed and loads what the pages use."""
        for task in (self._library.start_engine, warm_up):
            threading.Thread(target=task, daemon=True).start()

    def run(self) -> None:
        """Serves until Ctrl-C or `stop`."""
        with self._socket, suppress(KeyboardInterrupt):
            self._server.run([self._socket])

    def stop(self) -> None:
        self._server.should_exit = True


def _listen(host: str, port: int) -> socket.socket:
    try:
        found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
        family, *_, address = min(found, key=lambda one: one[0] != socket.AF_INET)
        listener = socket.create_server(address, family=family, backlog=1024)
    except UnicodeError:
        raise UsageError(f"{host!r} is not a host name or address") from None
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise UsageError(
                f"port {port} is already in use, perhaps by another `esir serve`; "
                "choose another with --port N, or any free one with --port 0"
            ) from None
        cause = (error.strerror or str(error)).partition(" (")[0]
        raise UsageError(f"cannot listen on {host}, port {port} ({cause}); check --host and --port") from None
    # asyncio sets this only on sockets made with IPPROTO_TCP; without it each answer can wait 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
