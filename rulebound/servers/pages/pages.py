"""Each page asks the workspace what to show, and hands that to its template."""

from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from rulebound.checks.feedback import left_open, why_incomplete
from rulebound.records import Record
from rulebound.records.naming import assessor_of, study_and_outcome
from rulebound.reports.figures import in_words
from rulebound.review import log
from rulebound.review.format import INPUT, REPORT, number_in
from rulebound.rules.sources import DEFAULT
from rulebound.wording import excerpt, plural
from rulebound.workspace import consensus, copies, files, glance, holdings, questions, records
from rulebound.workspace.downloads import OFFERS
from rulebound.workspace.space import Workspace

LOG_PAGE, MOST_CHANGES, MOST_SENTENCES = 50, 30, 20_000
_RECENT = 10


class Pages:
    def __init__(self, space: Workspace, who: str, rules: str) -> None:
        self.space, self.file, self.rules = space, space.file, rules
        self.templates = Environment(
            loader=FileSystemLoader(Path(__file__).with_name("templates")),
            autoescape=True,
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        self.templates.filters |= {
            "excerpt": excerpt,
            "plural": plural,
            "in_words": in_words,
            "n": "{:,}".format,
        }
        self.templates.globals |= {
            "review": space.name,
            "review_id": space.file.id,
            "who": who,
            "limit": files.MAX_BYTES,
            "most_changes": MOST_CHANGES,
        }

    def by_path(self) -> dict[str, Callable[[Request], Response]]:
        pages = {
            "/": self.results,
            "/records/{number}": self.record,
            "/consensus": self.consensus,
            "/files": self.files,
            "/files/{number}": self.reading,
            "/downloads": self.downloads,
            "/log": self.log,
        }
        return {path: self._drawing(page) for path, page in pages.items()} | {
            "/reports/{number}": self.report
        }

    def refusal(self, detail: str, status: int) -> Response:
        return self._page("refusal", {"detail": detail, "seen": 0, "to_undo": None}, status)

    def after_adding(self, input_: int) -> str:
        is_unsure = any(each.thing.number == input_ and each.doubt for each in holdings.inputs(self.space))
        return f"/files/{input_}" if is_unsure else "/"

    def _drawing(self, page: Callable[[Request], dict[str, Any] | str]) -> Callable[[Request], Response]:
        def draw(request: Request) -> Response:
            # The step is taken first, so that a page never claims to show a change that it lacks.
            seen, shown = self.file.last_step, page(request)
            if isinstance(shown, str):
                return RedirectResponse(shown, 303)
            to_undo = shown.pop("to_undo") if "to_undo" in shown else log.to_undo(self.file)
            return self._page(
                shown.pop("template", page.__name__), shown | {"seen": seen, "to_undo": to_undo}
            )

        return draw

    def _page(self, name: str, shown: dict[str, Any], status: int = 200) -> Response:
        html = self.templates.get_template(f"{name}.html").render(shown, page=name)
        return Response(html.encode(errors="replace"), status, media_type="text/html")

    def _packs(self) -> dict[str, Any]:
        latest = next((each.rules_key for each in reversed(self.space.records()) if each.rules_key), DEFAULT)
        return {"packs": questions.pack_choices(self.file), "usual_pack": self.rules or latest}

    def results(self, request: Request) -> dict[str, Any] | str:
        query, inputs = request.query_params, holdings.inputs(self.space)
        if not self.space.records():
            return f"/files/{inputs[0].thing.number}" if inputs else {"template": "start", **self._packs()}
        filters = glance.Filters(*(query.get(each, "") for each in glance.Filters._fields))
        return {
            "glance": glance.glance(self.space, filters, number_in(query.get("page"))),
            "filters": filters,
            "query": urlencode({name: text for name, text in filters._asdict().items() if text}),
            "states": glance.STATES,
            "inputs": inputs,
            "warnings": self.space.warnings,
            "advice": holdings.advice(self.space),
            **self._packs(),
        }

    def record(self, request: Request) -> dict[str, Any]:
        number = number_in(request.path_params["number"])
        with self.file.transaction():
            held = self.space.reader.held(number)
        checked, final = self.space.checked(held), held.thing.marks.consensus
        form, record = (
            records.form_of(self.space, checked),
            held.item if isinstance(held.item, Record) else None,
        )
        return {
            "held": held,
            "consensus": final if final and self.file.thing(final).is_present else None,
            "result": checked.result,
            "record": record,
            "form": form,
            "details": records.details_of(record) if record else {},
            "not_checked": [*filter(None, [why_incomplete(checked.result)]), *left_open(checked.result)],
            "obstacles": records.obstacles(checked, form),
            "neighbours": self.file.neighbours(held.thing),
            "reports": self.file.names(REPORT),
            "packs": questions.pack_choices(self.file, record),
            "steps": self._steps(number, 0, _RECENT),
            "to_undo": log.to_undo(self.file, number),
        }

    def report(self, request: Request) -> Response:
        source = self.space.reader.shelf.source(
            self.file.thing(number_in(request.path_params["number"]), REPORT)
        )
        return self._page(
            "report",
            {"source": source, "paragraphs": source.paragraphs(MOST_SENTENCES), "most": MOST_SENTENCES},
        )

    def consensus(self, request: Request) -> dict[str, Any]:
        return {"found": consensus.consensus(self.space, number_in(request.query_params.get("page")))}

    def files(self, _: Request) -> dict[str, Any]:
        return {
            "inputs": holdings.inputs(self.space),
            "reports": holdings.reports(self.space),
            "warnings": self.space.warnings,
        }

    def reading(self, request: Request) -> dict[str, Any] | str:
        number = self.file.thing(number_in(request.path_params["number"]), INPUT).number
        for each in holdings.inputs(self.space):
            if each.thing.number == number:
                return {
                    "input": each,
                    "doubts": holdings.doubts(self.space, number),
                    "asked": questions.questions(self.file, each.thing),
                    "packs": questions.pack_choices(self.file),
                    "shows_all": "all" in request.query_params,
                }
        return "/files"

    def downloads(self, _: Request) -> dict[str, Any]:
        held = self.space.records()
        read = [each.item for each in held if isinstance(each.item, Record)]
        return {
            "offers": OFFERS,
            "has_domains": any(each.stated for each in read),
            "has_two": len(set(map(assessor_of, read))) > 1,
            "instruments": list(dict.fromkeys(map(glance.instrument_of, read))),
            "forms": questions.form_choices(self.file),
            "can_draw": bool(find_spec("resvg_py") and find_spec("vl_convert")),
            "outcomes": glance.distinct(filter(None, (study_and_outcome(each)[1] for each in read))),
            "inputs": [(each, copies.suffixes(each)) for each in self.file.things(INPUT)],
            "cautions": holdings.cautions(self.space),
            **self._packs(),
        }

    def log(self, request: Request) -> dict[str, Any]:
        thing, before = (number_in(request.query_params.get(each)) for each in ("of", "before"))
        return {"steps": self._steps(thing, before, LOG_PAGE), "of": thing, "size": LOG_PAGE}

    def _steps(self, thing: int, before: int, most: int) -> list[Any]:
        steps = log.history(self.file, thing, before, most)
        return [(each, log.changes(self.file, each.number, thing, MOST_CHANGES + 1)) for each in steps]
