"""The page's server. It writes nothing, opens no path that a request names, and calls nobody."""

from collections.abc import Sequence
from functools import cache
from pathlib import PurePath

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from sdline.web.answering import TABS, answer
from sdline.web.assets import page_files

LOCAL_HOSTS = ("127.0.0.1", "localhost")
LARGEST_REQUEST = 34_000_000  # a 25 MB file, in base64

_KINDS = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; img-src data:; style-src 'self' 'unsafe-inline'; "
        "frame-ancestors 'none'; base-uri 'none'; form-action 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}
_page_files = cache(page_files)


def make_app(hosts: Sequence[str] = LOCAL_HOSTS) -> Starlette:
    """`hosts` are the only names answered to, so another site cannot rebind its own to this one."""
    return Starlette(
        routes=[Route("/api/{tab}", _api, methods=["POST"]), Route("/{name:path}", _file)],
        middleware=[Middleware(TrustedHostMiddleware, allowed_hosts=hosts, www_redirect=False)],
    )


async def _file(request: Request) -> Response:
    name = request.path_params["name"] or "index.html"
    if (content := _page_files().get(name)) is None:
        return _refusal(404, "There is no such page.")
    return Response(content, 200, _HEADERS, _KINDS.get(PurePath(name).suffix))


async def _api(request: Request) -> Response:
    tab = request.path_params["tab"]
    if tab not in TABS:
        return _refusal(404, "There is no such page.")
    # A browser will not let another site send JSON here without a consent that is never given.
    if request.headers.get("content-type", "").partition(";")[0] != "application/json":
        return _refusal(415, "Send JSON.")
    too_large = _refusal(413, "The page takes files up to 25 MB. For more, use sdline fit.")
    if int(request.headers.get("content-length", 0)) > LARGEST_REQUEST:
        return too_large
    chunks, size = [], 0
    try:
        async for chunk in request.stream():
            chunks.append(chunk)
            size += len(chunk)
            if size > LARGEST_REQUEST:
                return too_large
    except ClientDisconnect:
        return _refusal(400, "The request was cut short.")
    pieces = await run_in_threadpool(answer, tab, b"".join(chunks))
    return JSONResponse(pieces, headers=_HEADERS)


def _refusal(status: int, message: str) -> Response:
    return JSONResponse({"error": {"message": message, "field": None}}, status, _HEADERS)
