"""What the routes share: the workspace, forms, pages and downloads."""

import datetime
import io
import tempfile
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any
from urllib.parse import quote

from fastapi import Depends, Request
from fastapi.responses import FileResponse, HTMLResponse, RedirectResponse, Response
from starlette.datastructures import UploadFile

from sorbkit.api import capitalised, counted, templates, to_json
from sorbkit.api.interactive.uploads import Sent
from sorbkit.api.interactive.workspace import Workspace, figures_in, file_within
from sorbkit.web.forms import Typed
from sorbkit.web.questions.catalogue import tabs_of
from sorbkit.web.remedies import worded
from sorbkit.web.subjects import KEYS, Subject

_TEMPLATES = templates(__package__, "sorbkit.report")
_TEMPLATES.filters |= {"worded": worded, "capitalised": capitalised}
_TEMPLATES.filters["segment"] = lambda text: quote(text, safe="")
_TEMPLATES.filters["when"] = lambda time: datetime.datetime.fromtimestamp(time).strftime("%Y-%m-%d %H:%M")
_TEMPLATES.globals |= {"counted": counted, "tabs_of": tabs_of}
_TEMPLATES.policies["json.dumps_function"] = lambda value, **_: to_json(value, None)
# A table of 500 columns has three fields for each.
_MOST_FIELDS = 5000


def _workspace(request: Request) -> Workspace:
    return request.app.state.workspace


def _subject(request: Request) -> Subject:
    named = {"table": request.query_params.get("table", "")} | request.path_params
    return Subject(_workspace(request), **{key: named.get(key, "") for key in KEYS})


async def _typed(request: Request) -> Typed:
    form = await request.form(max_fields=_MOST_FIELDS)
    return Typed({name: value.strip() for name, value in form.items() if isinstance(value, str)})


async def _files(request: Request) -> dict[str, list[Sent]]:
    files: dict[str, list[Sent]] = {}
    for name, file in (await request.form(max_fields=_MOST_FIELDS)).multi_items():
        if isinstance(file, UploadFile) and file.filename:
            files.setdefault(name, []).append((file.filename, await file.read()))
    return files


Here = Annotated[Workspace, Depends(_workspace)]
About = Annotated[Subject, Depends(_subject)]
Form = Annotated[Typed, Depends(_typed)]
Files = Annotated[dict[str, list[Sent]], Depends(_files)]


def page(template: str, status: int = 200, /, **context: Any) -> Response:
    """It is never cached, so that Back shows what holds now."""
    html = _TEMPLATES.get_template(f"{template}.html").render(context)
    return HTMLResponse(html, status, {"Cache-Control": "no-store"})


def see(address: str) -> Response:
    """The answer to every form, so that a reload never sends one again."""
    return RedirectResponse(address, 303)


def json_response(value: Any, status: int = 200) -> Response:
    return Response(to_json(value, None), status, {"Cache-Control": "no-store"}, "application/json")


def _attachment(name: str, data: bytes) -> Response:
    return Response(
        data,
        media_type="application/octet-stream",
        headers={"Content-Disposition": f"attachment; filename*=UTF-8''{quote(name)}", "Cache-Control": "no-store"},
    )


def download(name: str, write: Callable[[Path], object]) -> Response:
    """The file that `write` makes."""
    with tempfile.TemporaryDirectory() as folder:
        write(Path(folder, name))
        return _attachment(name, Path(folder, name).read_bytes())


def _zipped_figures(folder: Path) -> Response:
    memory = io.BytesIO()
    with zipfile.ZipFile(memory, "w") as archive:
        for file in figures_in(folder):
            archive.write(file, file.name)
    return _attachment("figures.zip", memory.getvalue())


def served(folder: Path, name: str) -> Response:
    """A file of a results folder. It may have come from anyone, so it may run no script."""
    if name == "figures.zip":
        return _zipped_figures(folder)
    policy = "default-src 'none'; img-src data:; style-src 'unsafe-inline'; frame-ancestors 'self'"
    headers = {"Content-Security-Policy": policy, "Cache-Control": "no-store"}
    return FileResponse(file_within(folder, name), headers=headers)
