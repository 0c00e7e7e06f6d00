"""fstag serve"""

from typing import Annotated

import typer

from fstag.cli import common
from fstag.web import listening

DEFAULT_PORT = 8000


def serve(
    options: common.TaggerOptions,
    host: Annotated[
        str, typer.Option(help="The address to listen on. With 0.0.0.0, other machines can reach it.")
    ] = listening.LOOPBACK,
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free one.")] = DEFAULT_PORT,
    timeout: Annotated[
        int, typer.Option(min=1, help="The seconds after which a request's work is given up.")
    ] = listening.WORK_SECONDS,
) -> None:
    """Serve a tagger over HTTP, in Hugging Face's shape and in Rasa's."""
    options.check(needs_task=False)
    with listening.claim(host, port) as claimed:
        tagger = options.load(needs_task=False)

        from fstag.web import api, server

        api.warm_up(tagger)
        url, local = listening.url_of(claimed), listening.is_loopback(claimed.getsockname()[0])
        app = api.serving_app(tagger, local, timeout)
        if not api.has_task(tagger):
            common.note("No labels or examples were given, so each request must bring its own.")
        if not local:
            common.note("warning: this server has no password; whoever can reach it can use it")
        server.Server(app, lambda: common.note(f"Serving on {url}, with its documentation at /docs")).run([claimed])
