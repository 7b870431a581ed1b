"""Each route reads its request, and hands the work to the service, here or in a worker."""

import re
from collections.abc import Callable, Collection
from typing import Any

import msgspec
from fastapi import APIRouter, FastAPI, HTTPException, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import HTMLResponse, JSONResponse
from starlette.routing import Route

from rulebound.api.results import Report, Result
from rulebound.checks.explanations import Explanation
from rulebound.checks.findings import KEEP, KEEP_ANSWERS, PROFILES
from rulebound.checks.proposals import Repair
from rulebound.errors import RuleboundError
from rulebound.readers.objects.records import KEYS
from rulebound.servers.http import jobs
from rulebound.servers.http.guard import MAX_BODY, Guard
from rulebound.servers.http.page import drop_page
from rulebound.servers.http.requests import NotJson, json_of, options_of
from rulebound.servers.http.workers import WorkerLost, Workers
from rulebound.servers.service import NotServed, Service, TooLarge
from rulebound.version import __version__

_QUICK = 4096
"""An assessment this short takes less time to check than to hand to a thread. A longer request goes to a worker."""
_FAULT = "The server failed on this request. That is a fault of rulebound, and says nothing of the input. Please report it."
_ERRORS: dict[int | str, dict[str, Any]] = {
    400: {"description": "The body is not JSON, or the Host is not served"},
    401: {"description": "The token is missing or wrong"},
    403: {"description": "The Origin is another site"},
    413: {"description": "The body is too large"},
    422: {"description": "An option is wrong, or there is nothing to audit"},
}


def _encoded(value: Any) -> Response:
    return Response(msgspec.json.encode(value), media_type="application/json")


def create_app(
    service: Service,
    hosts: Collection[str] = (),
    token: str | None = None,
    max_body: int = MAX_BODY,
    workers: Workers | None = None,
) -> FastAPI:
    """Without `workers`, heavy requests are served in threads, where they slow the others."""
    # FastAPI's own documentation pages load scripts from another site.
    app = FastAPI(title="rulebound", version=__version__, docs_url=None, redoc_url=None)
    app.add_middleware(Guard, hosts=hosts, token=token, max_body=max_body)
    page, policy = drop_page(service, bool(token), max_body)

    options: dict[str, dict[str, Any]] = {
        "rules": {"enum": list(service.packs)},
        "profile": {"enum": list(PROFILES), "default": service.profile},
        "keep": {"enum": list(KEEP), "default": KEEP_ANSWERS},
        "decisive": {"type": "boolean", "default": False},
        "name": {},
    }

    def documented(content: dict[str, Any], *names: str) -> dict[str, Any]:
        parameters = [
            {"name": name, "in": "query", "schema": {"type": "string", **options[name]}} for name in names
        ]
        body = {"required": True, "content": {kind: {"schema": each} for kind, each in content.items()}}
        return {"responses": _ERRORS, "openapi_extra": {"parameters": parameters, "requestBody": body}}

    @app.exception_handler(RuleboundError)
    async def refuse(_: Request, error: RuleboundError) -> Response:
        return JSONResponse(
            {"detail": str(error)}, {NotJson: 400, TooLarge: 413, WorkerLost: 503}.get(type(error), 422)
        )

    @app.exception_handler(Exception)
    async def fail(*_: object) -> Response:
        return JSONResponse({"detail": _FAULT}, 500)

    async def served(job: jobs.Job, request: Request, *names: str, is_heavy: bool = False) -> Response:
        body, given = request.scope["body"], options_of(request, *names)
        if workers and (is_heavy or len(body) >= _QUICK):
            content = await workers.run(job, body, *given)
        else:
            content = await run_in_threadpool(job, service, body, *given)
        return Response(content, media_type="text/html" if job is jobs.report else "application/json")

    record = {"type": ["object", "string"], "description": "a record, or a model's reply"}
    one = {"application/json": record}

    @app.post("/v1/verify", response_model=Result, **documented(one, "rules", "profile"))
    async def verify(request: Request) -> Response:
        """Check one record. To check its quotes too, send {"record": ..., "source": "the text"}."""
        if len(body := request.scope["body"]) < _QUICK:
            (rules, profile), value = options_of(request, "rules", "profile"), json_of(body)
            if isinstance(value, dict) and KEYS.issuperset(value) and service.is_quick(value, rules):
                return _encoded(service.verify(value, rules, profile))
        return await served(jobs.verify, request, "rules", "profile")

    # The route above documents it. This one serves it, without FastAPI's search for dependencies.
    app.router.routes.insert(0, Route("/v1/verify", verify, methods=["POST"], include_in_schema=False))

    many = {
        "application/json": {"type": "array", "items": record},
        "application/x-ndjson": {"type": "string"},
    }

    @app.post("/v1/verify/batch", response_model=Report, **documented(many, "rules", "profile"))
    async def batch(request: Request) -> Response:
        """Check a list of records, or JSON Lines, and give the whole report."""
        is_lines = re.search(r"ndjson|jsonl", request.headers.get("content-type", ""))
        return await served(
            jobs.lines if is_lines else jobs.batch, request, "rules", "profile", is_heavy=True
        )

    upload = {"application/octet-stream": {"type": "string", "format": "binary"}}

    @app.post("/v1/report", response_class=HTMLResponse, **documented(upload, "rules", "profile", "name"))
    async def report(request: Request) -> Response:
        """Audit a workbook, table or JSON file, sent as the body, and give the HTML report."""
        return await served(jobs.report, request, "rules", "profile", "name", is_heavy=True)

    @app.post("/v1/explain", response_model=Explanation, **documented(one, "rules", "profile"))
    async def explain(request: Request) -> Response:
        """Show how each conclusion of one record is derived."""
        return await served(jobs.explain, request, "rules", "profile")

    @app.post("/v1/repair", response_model=Repair, **documented(one, "rules", "profile", "keep"))
    async def repair(request: Request) -> Response:
        """Propose the fewest changes that make one record consistent."""
        return await served(jobs.repair, request, "rules", "profile", "keep")

    answers = {"application/json": {"type": "object", "properties": {"answers": {"type": "object"}}}}

    @app.post("/v1/next-question", **documented(answers, "rules", "decisive"))
    async def next_question(request: Request) -> Response:
        """Give the next question for the answers so far, and the judgements that are still possible."""
        return await served(jobs.next_question, request, "rules", "decisive")

    app.include_router(_pack_routes(service))

    @app.get("/healthz")
    async def healthz() -> Response:
        return _encoded({"status": "ok"})

    @app.get("/", include_in_schema=False)
    async def index() -> Response:
        return HTMLResponse(page, headers={"Content-Security-Policy": policy})

    return app


def _pack_routes(service: Service) -> APIRouter:
    routes = APIRouter(prefix="/v1/packs", responses={404: {"description": "The pack is not served"}})

    def about(describe: Callable[[str], Any], name: str) -> Response:
        try:
            return _encoded(describe(name))
        except NotServed as error:
            raise HTTPException(404, str(error)) from None

    @routes.get("")
    def packs() -> Response:
        """List the packs that are served."""
        return _encoded(service.list_packs())

    @routes.get("/{name}")
    def pack(name: str) -> Response:
        """Give one pack's questions and rules."""
        return about(service.describe_pack, name)

    @routes.get("/{name}/schema")
    def schema(name: str) -> Response:
        """Give the JSON Schema of one pack's records."""
        return about(service.schema, name)

    return routes
