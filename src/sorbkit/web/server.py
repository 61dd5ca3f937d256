"""The local server, and the guard that keeps other web pages out of it."""

import asyncio
import os
import re
import socket
import threading
import webbrowser
from collections.abc import Awaitable, Callable
from contextlib import nullcontext
from importlib.resources import files
from pathlib import Path

import uvicorn
from fastapi import FastAPI, Request
from fastapi.responses import FileResponse, Response
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException

from sorbkit.api import InputError, plainly
from sorbkit.api.interactive.workspace import NotFoundError, Workspace
from sorbkit.web.remedies import worded
from sorbkit.web.responses import json_response, page
from sorbkit.web.routes import assays, home, programs, questions, results

MOST_UPLOAD_BYTES = 50 * 2**20
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data: blob:; style-src 'self' 'unsafe-inline'; "
    "frame-ancestors 'none'; "
    "form-action 'self'; base-uri 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
}


def _is_for_a_script(request: Request) -> bool:
    return request.url.path.startswith("/api/")


def _refusal(request: Request, status: int, message: str) -> Response:
    if _is_for_a_script(request):
        return json_response({"detail": message}, status)
    return page("error", status, problem=message)


async def _guard(request: Request, answer: Callable[[Request], Awaitable[Response]]) -> Response:
    """Host stops DNS rebinding; Origin and Sec-Fetch-Site stop requests that another page makes."""
    host, headers = request.headers.get("host", ""), request.headers
    following_link = request.method == "GET" and headers.get("sec-fetch-dest") == "document"
    foreign = headers.get("sec-fetch-site") in ("cross-site", "same-site") and not following_link
    if (
        not re.fullmatch(r"(127\.0\.0\.1|localhost)(:\d+)?", host)
        or headers.get("origin", f"http://{host}") != f"http://{host}"
        or foreign
    ):
        return Response("sorbkit answers only its own pages, on this computer.", 403)
    if "transfer-encoding" in headers:
        return _refusal(request, 411, "A request must state its length.")
    if int(headers.get("content-length", 0)) > MOST_UPLOAD_BYTES:
        return _refusal(
            request,
            413,
            f"The upload is over the limit of {MOST_UPLOAD_BYTES // 2**20} MB. The command line takes larger files.",
        )
    # Forms take turns, so that the second of a double click finds what the first has done.
    is_form = request.method == "POST" and not _is_for_a_script(request)
    async with request.app.state.turn if is_form else nullcontext():
        response = await answer(request)
    for name, value in _HEADERS.items():
        response.headers.setdefault(name, value)
    return response


def create_app(folder: Path) -> FastAPI:
    """The app over a folder of runs."""
    app = FastAPI(title="sorbkit", docs_url=None, redoc_url=None)  # those pages load scripts from elsewhere
    app.state.workspace = Workspace(folder.resolve())
    app.state.turn = asyncio.Lock()
    app.middleware("http")(_guard)

    @app.exception_handler(InputError)
    def refuse(request: Request, error: InputError) -> Response:
        message = error.worded(plainly) if _is_for_a_script(request) else worded(error)
        return _refusal(request, 404 if isinstance(error, NotFoundError) else 400, message)

    @app.exception_handler(HTTPException)
    def fail(request: Request, error: HTTPException) -> Response:
        return _refusal(request, error.status_code, error.detail)

    @app.get("/plotly.min.js", include_in_schema=False)
    def plotly() -> Response:
        return FileResponse(str(files("plotly") / "package_data" / "plotly.min.js"), media_type="text/javascript")

    for routes in (home, results, assays, programs, questions):  # the last takes any page that is left
        app.include_router(routes.router)
    app.mount("/static", StaticFiles(packages=[(str(__package__), "static")]))
    return app


def serve(folder: Path, port: int, *, browser: bool) -> None:
    """Serve on 127.0.0.1 until interrupted."""
    import mimetypes

    mimetypes.add_type("text/javascript", ".js")  # the Windows registry often says text/plain, which browsers refuse
    if not folder.is_dir():
        raise InputError(
            "not_a_folder", "{folder} is not a folder. Create it, or name another with --folder.", folder=folder
        )
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        raise InputError(
            "port_in_use",
            "port {port} cannot be used ({cause}). Choose another with --port.",
            port=port,
            cause=os.strerror(error.errno or 0),
        ) from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    address = f"http://127.0.0.1:{listener.getsockname()[1]}/"
    print(f"sorbkit is at {address} and keeps its runs in {folder.resolve()}. Stop it with Ctrl+C.", flush=True)
    if browser:
        threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()
    uvicorn.Server(uvicorn.Config(create_app(folder), log_level="warning")).run([listener])
