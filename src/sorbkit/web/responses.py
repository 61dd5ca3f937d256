"""What the routes share: the workspace, forms, pages and downloads."""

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

from sorbkit.api import InputError, templates, to_json
from sorbkit.api.interactive.workspace import Workspace, figures_in, file_within
from sorbkit.web.remedies import in_the_app

_TEMPLATES = templates(__package__, "sorbkit.report")
_TEMPLATES.filters["worded"] = lambda message: message.worded(in_the_app)
_TEMPLATES.filters["segment"] = lambda text: quote(text, safe="")
_TEMPLATES.policies["json.dumps_function"] = lambda value, **_: to_json(value, None)


def _workspace(request: Request) -> Workspace:
    return request.app.state.workspace


async def _fields(request: Request) -> dict[str, str]:
    return {
        name: value.strip() for name, value in (await request.form(max_fields=5000)).items() if isinstance(value, str)
    }


async def _file(request: Request) -> tuple[str, bytes]:
    file = (await request.form()).get("file")
    if not isinstance(file, UploadFile) or not file.filename:
        raise InputError("no_file", "no file was chosen.")
    return file.filename, await file.read()


Here = Annotated[Workspace, Depends(_workspace)]
Fields = Annotated[dict[str, str], Depends(_fields)]
File = Annotated[tuple[str, bytes], Depends(_file)]


def page(template: str, status: int = 200, /, **context: Any) -> Response:
    return HTMLResponse(_TEMPLATES.get_template(f"{template}.html").render(context), status)


def see(address: str) -> Response:
    return RedirectResponse(quote(address), 303)


def json_response(value: Any, status: int = 200) -> Response:
    return Response(to_json(value, None), status, media_type="application/json")


def _attachment(name: str, data: bytes) -> Response:
    return Response(
        data,
        media_type="application/octet-stream",
        headers={"Content-Disposition": f"attachment; filename*=UTF-8''{quote(name)}"},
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
    return FileResponse(file_within(folder, name), headers={"Content-Security-Policy": policy})
