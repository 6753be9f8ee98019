"""Serves the page on the loopback interface, to whoever has the token."""

import asyncio
import errno
import logging
import secrets
import signal
import socket
from collections.abc import Callable
from urllib.parse import urlsplit

import msgspec
from tornado import httpserver, netutil, web

from autograder.errors import CourseError
from autograder.gradebook.database_errors import plain_database_errors
from autograder.marking.page_html import page_html
from autograder.marking.replies import Marking
from autograder.marking.requests import Decide, Decisions, Request

_ADDRESS = "127.0.0.1"
_USUAL_PORTS = range(8642, 8652)
"""A browser keeps unsaved marks by port, so a restart should get the same one."""
_MOST_BYTES = 32 * 2**20
_REQUEST: msgspec.json.Decoder[Request] = msgspec.json.Decoder(Request)


class _Handler(web.RequestHandler):
    def initialize(self, marking: Marking, token: str) -> None:
        self._marking, self._token = marking, token

    def set_default_headers(self) -> None:
        self.set_header("Cache-Control", "no-store")
        self.set_header("Referrer-Policy", "same-origin")
        self.set_header("X-Content-Type-Options", "nosniff")
        self.set_header("X-Frame-Options", "DENY")

    def prepare(self) -> None:
        """The port is not checked, since an SSH tunnel may change it."""
        request = self.request
        token = request.headers.get("X-Token") or self.get_query_argument("token", "")
        own = f"http://{request.host}"
        origin = request.headers.get("Origin", own if request.method == "GET" else "")
        if urlsplit(own).hostname not in (_ADDRESS, "localhost") or origin != own:
            self._refuse(403, "The request does not come from the marking page.")
        elif not secrets.compare_digest(token.encode(), self._token.encode()):
            self._refuse(403, "Open the link that `autograder mark` printed last.")

    def get(self) -> None:
        marking = self._marking
        self.write(page_html(marking.assignment.name, marking.identity))

    async def post(self) -> None:
        try:
            request = _REQUEST.decode(self.request.body)
        except ValueError as error:
            return self._refuse(400, f"The request cannot be read: {error}.")
        try:
            with plain_database_errors():
                if isinstance(request, Decisions | Decide):  # These read every submission.
                    reply = await asyncio.to_thread(self._marking.answer, request)
                else:
                    reply = self._marking.answer(request)
        except (CourseError, OSError) as error:
            return self._refuse(409, str(error))
        except asyncio.CancelledError:
            return self._refuse(409, "`autograder mark` was stopped. Start it again.")
        self.set_header("Content-Type", "application/json")
        self.write(msgspec.json.encode(reply))

    def _refuse(self, status: int, reason: str) -> None:
        self.set_status(status)
        self.set_header("Content-Type", "text/plain; charset=utf-8")
        self.finish(reason)


def serve(marking: Marking, port: int | None, on_ready: Callable[[str], None]) -> None:
    """Until it is interrupted. `on_ready` gets the link."""
    sockets, token = _listen(port), secrets.token_urlsafe(24)
    logging.getLogger("tornado.access").disabled = True  # It would repeat the token.

    async def run() -> None:
        application = web.Application([("/", _Handler, {"marking": marking, "token": token})])
        httpserver.HTTPServer(application, max_body_size=_MOST_BYTES).add_sockets(sockets)
        on_ready(f"http://{_ADDRESS}:{sockets[0].getsockname()[1]}/?token={token}")
        await asyncio.Event().wait()

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    asyncio.run(run())


def _listen(port: int | None) -> list[socket.socket]:
    for candidate in [*_USUAL_PORTS, 0] if port is None else [port]:
        try:
            return netutil.bind_sockets(candidate, _ADDRESS)
        except OSError as error:
            if error.errno != errno.EADDRINUSE:
                raise
    raise CourseError(f"The port {port} is in use. Choose another, or leave out --port.")
