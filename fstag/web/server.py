"""The application that the API and the page are added to, and the server that runs it."""

import socket
from collections.abc import Callable

import uvicorn
from fastapi import FastAPI
from fastapi_offline import FastAPIOffline

import fstag
from fstag.web import listening
from fstag.web.answers import Answer, Failure, answer_errors
from fstag.web.connections import Connection
from fstag.web.guards import DOCS_PATH, Guards

# With this many requests under way another gets 503, so that memory stays bounded under any load.
CONNECTIONS = 1000
_IDLE_SECONDS = 75  # longer than common clients and proxies keep an idle connection
_SHUTDOWN_SECONDS = 10


def new_app(local: bool = True) -> FastAPI:
    """With no route yet but its documentation. `local` says that it will listen on loopback."""
    app = FastAPIOffline(
        title="fstag",
        version=fstag.__version__,
        summary="Slots, entities and intents from a few examples.",
        docs_url=DOCS_PATH,
        redoc_url=None,  # ReDoc loads a logo from another host
        swagger_ui_parameters={"validatorUrl": None, "tryItOutEnabled": True},
        default_response_class=Answer,
        responses={"4XX": {"model": Failure, "description": "A mistake in the request, with its cause."}},
    )
    app.add_middleware(Guards, local=local)
    answer_errors(app)
    return app


class Server(uvicorn.Server):
    """Calls `on_ready` once it takes connections. It logs faults, and no requests."""

    def __init__(self, app: FastAPI, on_ready: Callable[[], object]) -> None:
        config = uvicorn.Config(
            app,
            log_level="warning",
            access_log=False,
            server_header=False,
            proxy_headers=False,
            http=Connection,
            ws="none",
            limit_concurrency=CONNECTIONS,
            timeout_keep_alive=_IDLE_SECONDS,
            timeout_graceful_shutdown=_SHUTDOWN_SECONDS,
        )
        super().__init__(config)
        self._on_ready = on_ready

    def run(self, sockets: list[socket.socket] | None = None) -> None:
        for claimed in sockets or ():
            listening.allow_restart(claimed)
            claimed.listen()
        super().run(sockets)

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets)
        self._on_ready()
