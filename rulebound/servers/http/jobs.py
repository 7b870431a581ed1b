"""A job turns a request's bytes into the reply's. It takes and gives nothing else, so another process can do it."""

from collections.abc import Callable

from msgspec.json import encode

from rulebound.errors import RuleboundError
from rulebound.records import Notice
from rulebound.servers.http.requests import answers_of, is_on, json_of, record_of
from rulebound.servers.service import Service
from rulebound.wording import excerpt

Job = Callable[..., bytes]
Option = str | None


def verify(service: Service, body: bytes, rules: Option, profile: Option) -> bytes:
    value, source = json_of(body), None
    if isinstance(value, dict) and "record" in value and value.keys() <= {"record", "source"}:
        value, source = value["record"], value.get("source")
    if not isinstance(value, dict | str) or not isinstance(source, str | None):
        raise RuleboundError(
            "Send one record as an object or a text, and any source as a text. A list goes to /v1/verify/batch."
        )
    return encode(service.verify(value, rules, profile, source))


def batch(service: Service, body: bytes, rules: Option, profile: Option) -> bytes:
    notices: list[Notice] = []
    records = json_of(body, lambda where, message: notices.append(Notice(where, message)))
    if not isinstance(records, list):
        raise RuleboundError("Send a JSON list, or JSON Lines as application/x-ndjson.")
    return encode(service.batch(records, rules, profile, notices))


def lines(service: Service, body: bytes, rules: Option, profile: Option) -> bytes:
    return encode(service.batch(body, rules, profile))


def report(service: Service, body: bytes, rules: Option, profile: Option, name: Option) -> bytes:
    return service.report(body, excerpt(name, 200) or "upload", rules, profile)


def explain(service: Service, body: bytes, rules: Option, profile: Option) -> bytes:
    return encode(service.explain(record_of(body), rules, profile))


def repair(service: Service, body: bytes, rules: Option, profile: Option, keep: Option) -> bytes:
    return encode(service.repair(record_of(body), rules, profile, keep))


def next_question(service: Service, body: bytes, rules: Option, decisive: Option) -> bytes:
    return encode(service.next_question(answers_of(body), rules, is_on("decisive", decisive)))
