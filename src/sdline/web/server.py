"""The page's server. It keeps nothing, opens no path that a request names, and calls nobody."""

from collections.abc import Sequence
from importlib.resources import files

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from sdline.views.formats.html import stylesheet
from sdline.web.answering import TABS, answer

LOCAL_HOSTS = ("127.0.0.1", "localhost")
LARGEST_REQUEST = 34_000_000  # a 25 MB file, in base64

_FILES = {
    "": ("index.html", "text/html"),
    "page.css": ("page.css", "text/css"),
    "page.js": ("page.js", "text/javascript"),
    "drag.js": ("drag.js", "text/javascript"),
    "examples.js": ("examples.js", "text/javascript"),
}
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; img-src data:; style-src 'self' 'unsafe-inline'; "
        "frame-ancestors 'none'; base-uri 'none'; form-action 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


def make_app(hosts: Sequence[str] = LOCAL_HOSTS) -> Starlette:
    """`hosts` are the only names answered to, so another site cannot rebind its own to this one."""
    return Starlette(
        routes=[Route("/api/{tab}", _api, methods=["POST"]), Route("/{name:path}", _file)],
        middleware=[Middleware(TrustedHostMiddleware, allowed_hosts=hosts, www_redirect=False)],
    )


async def _file(request: Request) -> Response:
    if request.path_params["name"] not in _FILES:
        return _refusal(404, "There is no such page.")
    name, kind = _FILES[request.path_params["name"]]
    text = files(__package__).joinpath("static", name).read_text(encoding="utf-8")
    return Response(stylesheet() + text if kind == "text/css" else text, 200, _HEADERS, kind)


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
    body = bytearray()
    try:
        async for chunk in request.stream():
            body += chunk
            if len(body) > LARGEST_REQUEST:
                return too_large
    except ClientDisconnect:
        return _refusal(400, "The request was cut short.")
    as_report = "report" in request.query_params
    pieces = await run_in_threadpool(answer, tab, bytes(body), as_report=as_report)
    return JSONResponse(pieces, headers=_HEADERS)


def _refusal(status: int, message: str) -> Response:
    return JSONResponse({"error": {"message": message, "field": None}}, status, _HEADERS)
