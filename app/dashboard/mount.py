"""Serving the dashboard's files at `/`."""

import mimetypes
from importlib.metadata import distribution
from pathlib import Path

from fastapi import FastAPI, Response
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles
from starlette.types import Scope

STATIC = Path(__file__).with_name("static")
# Windows' registry often calls these plain text, which a browser refuses to run.
MEDIA_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}
HEADERS = {
    # Revalidating keeps a browser from mixing the modules of two releases.
    "Cache-Control": "no-cache",
    # Plotly writes inline styles, and makes a PNG by way of a blob.
    "Content-Security-Policy": "default-src 'self'; style-src 'self' 'unsafe-inline'; "
    "img-src 'self' data: blob:; base-uri 'none'; frame-ancestors 'none'",
}


class _Files(StaticFiles):
    async def get_response(self, path: str, scope: Scope) -> Response:
        response = await super().get_response(path, scope)
        response.headers.update(HEADERS)
        return response


def mount_dashboard(app: FastAPI) -> None:
    for suffix, media_type in MEDIA_TYPES.items():
        mimetypes.add_type(media_type, suffix)

    @app.get("/", include_in_schema=False)
    async def dashboard() -> Response:
        return FileResponse(STATIC / "index.html", headers=HEADERS)

    plotly = distribution("plotly").locate_file("plotly/package_data")
    app.mount("/dashboard/plotly", _Files(directory=str(plotly)))
    app.mount("/dashboard", _Files(directory=STATIC))
