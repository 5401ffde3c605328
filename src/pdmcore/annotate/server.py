"""The web server: the page's files, and the functions of `api.py`, behind the guard."""

import json
import mimetypes
import secrets
import socket
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Self

import uvicorn
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import BaseRoute, Mount, Route
from starlette.staticfiles import StaticFiles

from pdmcore.annotate import api
from pdmcore.annotate.guard import Guard
from pdmcore.annotate.project import Project
from pdmcore.annotate.records import ConflictError, expecting
from pdmcore.errors import Error, FileError, MissingFileError

_PAGE = Path(__file__).with_name("page")
_LOOPBACK = "127.0.0.1"
_TOKEN_BYTES = 24
_KEEP_ALIVE = 600  # seconds; a drag should not have to wait for a new connection
_GRACE = 5  # seconds that requests get to finish, when the server is stopped
# The status of each kind of error, the first that fits.
_STATUSES = ((ConflictError, 409), (MissingFileError, 404), (FileError, 507), (Error, 400))


class Server:
    """For a `with` block. It listens from the start, and answers while `run` does.

    Attributes:
        address: of the page, with the token.
    """

    def __init__(self, project: Project, port: int = 0) -> None:
        try:
            self._socket = socket.create_server((_LOOPBACK, port))
        except OSError as error:
            raise FileError(f"cannot listen on port {port}: {error.strerror}") from error
        # Otherwise an answer's body waits 40 ms for its header to be acknowledged.
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        port = self._socket.getsockname()[1]
        token = secrets.token_urlsafe(_TOKEN_BYTES)
        self.address = f"http://{_LOOPBACK}:{port}/{token}/"
        config = uvicorn.Config(
            Guard(
                Starlette(routes=[Mount(f"/{token}", routes=_routes(project))]),
                token=token,
                port=port,
            ),
            ws="none",
            lifespan="off",
            proxy_headers=False,
            log_config=None,
            access_log=False,
            timeout_keep_alive=_KEEP_ALIVE,
            timeout_graceful_shutdown=_GRACE,
        )
        self._server = uvicorn.Server(config)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._socket.close()

    def run(self) -> None:
        """Answers until Ctrl-C or `stop`."""
        self._server.run([self._socket])

    def stop(self) -> None:
        self._server.should_exit = True


def _routes(project: Project) -> list[BaseRoute]:
    # Windows takes these from its registry, where they are often wrong, and modules then fail.
    mimetypes.add_type("text/javascript", ".js")
    mimetypes.add_type("text/css", ".css")
    calls = [
        Route(f"/api{path}", _endpoint(project, answer), methods=[method])
        for method, path, answer in api.ROUTES
    ]
    return [*calls, Mount("/", StaticFiles(directory=_PAGE, html=True))]


def _endpoint(
    project: Project, answer: Callable[..., object]
) -> Callable[[Request], Awaitable[Response]]:
    async def respond(request: Request) -> Response:
        body = await request.body()
        try:
            with expecting("a JSON object"):
                asked = dict(json.loads(body) if body else request.query_params)
            result = await run_in_threadpool(answer, project, asked, **request.path_params)
        except Error as error:
            status = next(code for kind, code in _STATUSES if isinstance(error, kind))
            return _json({"error": str(error)}, status)
        if isinstance(result, bytes):
            kind = "png" if result.startswith(b"\x89PNG") else "jpeg"
            return Response(result, media_type=f"image/{kind}")
        return _json(result)

    return respond


def _json(value: object, status: int = 200) -> Response:
    # Starlette's own JSON is UTF-8, which some file names are not.
    return Response(json.dumps(value), status, media_type="application/json")
