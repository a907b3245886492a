"""Serves the dashboard on loopback, and opens it."""

import contextlib
import html
import os
import socket
import webbrowser
from pathlib import Path

import uvicorn

from wardkeep.errors import InputError
from wardkeep.home import Home, write_whole
from wardkeep.web.access import Access
from wardkeep.web.routes import application


class Dashboard:
    def __init__(self, home: Home, port: int) -> None:
        try:
            self._listener = socket.create_server(("127.0.0.1", port))
        except OSError as error:
            raise InputError(f"port {port}: {os.strerror(error.errno or 0)}; choose another, or none") from error
        # Accepted connections inherit it. Without it, each reply's body waits 40 ms behind its headers.
        self._listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        port = self._listener.getsockname()[1]
        self.access = Access(port)
        self._forwarder = home.file("keys", f"dashboard-{port}.html")
        app = self.access.around(application(home, lambda: self._server.should_exit))
        config = uvicorn.Config(
            app,
            interface="asgi3",
            lifespan="off",
            ws="none",
            log_level="error",
            proxy_headers=False,
            server_header=False,
            timeout_graceful_shutdown=3,
        )
        self._server: uvicorn.Server = uvicorn.Server(config)

    def open_browser(self) -> None:
        """By way of a file among the keys: anyone can read a browser's command line, so the link must not be in it."""
        page = f'<!doctype html><meta http-equiv="refresh" content="0;url={html.escape(self.access.new_link())}">'
        write_whole(self._forwarder, page.encode())
        webbrowser.open(Path(self._forwarder).as_uri())

    def serve(self) -> None:
        try:
            self._server.run([self._listener])
        finally:
            with contextlib.suppress(FileNotFoundError):
                os.unlink(self._forwarder)
