"""A GET draws a page or writes a download. A POST makes one change, and is answered when that is on the disk."""

import json
import logging
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import quote

import msgspec
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import Route

from rulebound.errors import RuleboundError
from rulebound.review.file import NoSuchThing
from rulebound.review.format import INPUT, REPORT, number_in
from rulebound.review.log import Author, Conflict
from rulebound.servers.http.guard import Guard
from rulebound.servers.pages.pages import Pages
from rulebound.wording import excerpt, printable
from rulebound.workspace import files
from rulebound.workspace.actions import Asked, act
from rulebound.workspace.downloads import download
from rulebound.workspace.glance import next_needing_attention
from rulebound.workspace.space import Workspace
from rulebound.workspace.writers import Wanted

_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self';"
    " img-src data:; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}
_STATIC, _MEDIA = Path(__file__).with_name("static"), {".css": "text/css", ".js": "text/javascript"}
_FAULT = "This is a fault of rulebound, and says nothing of your work. The terminal has the details; please report it."
_MOST_NOTICES = 20


class NotThisPage(RuleboundError):
    """A change does not come from a page of this review."""


def create_app(space: Workspace, who: str, rules: str = "") -> Starlette:
    """`who` and `rules` are what the pages offer first."""
    pages = Pages(space, who, rules)

    def author_of(request: Request) -> Author:
        # Another site's page cannot set a header without asking first, and nothing here says yes to that.
        if request.headers.get("x-review") != space.file.id:
            raise NotThisPage("This page belongs to another review than the one that is now open. Reload it.")
        query = request.query_params
        name = excerpt(printable(query.get("who", "")), 80) or who
        return Author(name, excerpt(query.get("tab"), 40), number_in(query.get("seen")))

    def change(request: Request) -> Response:
        author = author_of(request)
        try:
            asked = msgspec.json.decode(request.scope["body"], type=Asked)
        except (msgspec.DecodeError, UnicodeError) as error:
            raise RuleboundError(f"The request cannot be read: {error}") from None
        done = act(space, author, asked)
        return _json({"saved": done.what, "go": done.record and f"/records/{done.record}"})

    def upload(request: Request) -> Response:
        author, query = author_of(request), request.query_params
        kind = REPORT if query.get("kind") == REPORT else INPUT
        name, data = query.get("name", ""), request.scope["body"]
        number, what = files.upload(space, author, kind, name, data, number_in(query.get("thing")), rules)
        return _json({"saved": what, "go": pages.after_adding(number) if kind == INPUT else None})

    def write(request: Request) -> Response:
        wanted = Wanted(*(request.query_params.get(each, "") for each in Wanted._fields))
        name, data, notices = download(space, request.path_params["key"], wanted)
        headers = {
            "Content-Disposition": f"attachment; filename*=UTF-8''{quote(name, safe='', errors='replace')}",
            "X-Notices": json.dumps([excerpt(each, 500) for each in notices[:_MOST_NOTICES]]),
        }
        return Response(data, media_type="application/octet-stream", headers=headers)

    def onward(request: Request) -> Response:
        number = next_needing_attention(space, number_in(request.query_params.get("after")))
        return RedirectResponse(f"/records/{number}" if number else "/?state=attention", 303)

    def route(path: str, answer: Callable[[Request], Response], method: str = "GET") -> Route:
        def guarded(request: Request) -> Response:
            try:
                response = answer(request)
            except RuleboundError as error:
                response = refusal(request, str(error), _status(error))
            except Exception:
                logging.getLogger("rulebound").exception("%s failed.", path)
                response = refusal(request, _FAULT, 500)
            response.headers.update(_HEADERS)
            return response

        return Route(path, guarded, methods=[method])

    def refusal(request: Request, detail: str, status: int) -> Response:
        if "text/html" in request.headers.get("accept", ""):
            return pages.refusal(detail, status)
        # A browser logs a status of 400 or more as an error of the page, where to be told no is part of the work.
        is_expected = status in (409, 422) and "x-quiet" in request.headers
        return _json({"detail": detail, "is_conflict": status == 409}, 200 if is_expected else status)

    routes = [
        *(route(path, draw) for path, draw in pages.by_path().items()),
        *(route(f"/static/{each.name}", partial(_static, each)) for each in _STATIC.iterdir()),
        route("/healthz", lambda _: _json({"status": "ok"})),
        route("/next", onward),
        route("/download/{key}", write),
        route("/change", change, "POST"),
        route("/upload", upload, "POST"),
    ]
    guard = Middleware(Guard, hosts=(), token=None, max_body=files.MAX_BYTES)
    return Starlette(routes=routes, middleware=[guard])


def _status(error: RuleboundError) -> int:
    return {NotThisPage: 403, NoSuchThing: 404, Conflict: 409}.get(type(error), 422)


def _json(value: Any, status: int = 200) -> Response:
    return Response(json.dumps(value, separators=(",", ":")), status, media_type="application/json")


def _static(path: Path, _: Request) -> Response:
    return Response(path.read_bytes(), media_type=_MEDIA.get(path.suffix))
