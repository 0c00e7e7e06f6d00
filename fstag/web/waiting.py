"""Waiting for a request's work, for as long as its client stays and its time lasts."""

import asyncio
from collections.abc import Awaitable
from typing import TypeVar

from starlette.exceptions import HTTPException
from starlette.requests import Request

Result = TypeVar("Result")

_CLIENT_LEFT = 499  # as proxies log it; no one receives it


async def while_wanted(request: Request, work: Awaitable[Result], seconds: float) -> Result:
    """What `work` gives. It is cancelled if the client leaves, if `seconds` pass, or if the server stops."""
    working, leaving = asyncio.ensure_future(work), asyncio.ensure_future(_departure(request))
    try:
        done, _ = await asyncio.wait((working, leaving), timeout=seconds, return_when=asyncio.FIRST_COMPLETED)
    finally:
        working.cancel()
        leaving.cancel()
    if working in done:
        return working.result()
    if leaving in done:
        raise HTTPException(_CLIENT_LEFT, "the client left")
    raise HTTPException(
        504, f"the request took over {seconds:g} seconds; send it in parts, or start the server with a longer --timeout"
    )


async def _departure(request: Request) -> None:
    while (await request.receive())["type"] != "http.disconnect":
        pass
