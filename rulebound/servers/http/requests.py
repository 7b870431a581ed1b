"""A request's body and options are read by hand, because FastAPI's own parameters would cost more than a check."""

from collections.abc import Callable
from typing import Any

from starlette.requests import Request

from rulebound.errors import InputError, RuleboundError
from rulebound.files.json import Malformed, decode_at, skip_space
from rulebound.files.text import decode, log_notice
from rulebound.wording import excerpt

_NAMING = {"id", "meta"}
_SWITCH = {"true": True, "1": True, "false": False, "0": False}


class NotJson(RuleboundError):
    """A request's body cannot be read as JSON."""


def json_of(body: bytes, notify: Callable[[str, str], object] = log_notice) -> Any:
    try:
        text, notice = decode(body)
    except InputError as error:
        raise NotJson(f"The body cannot be read: {error}") from None
    if notice:
        notify("a request", notice)
    if not text.strip():
        raise NotJson("The body is empty. Send JSON.")
    try:
        value, end = decode_at(text, skip_space(text, 0))
    except Malformed as error:
        raise NotJson(f"The body cannot be read: {error.cause}") from None
    if skip_space(text, end) < len(text):
        raise NotJson("The body goes on after its JSON value.")
    return value


def record_of(body: bytes) -> dict[str, Any] | str:
    record = json_of(body)
    if not isinstance(record, dict | str):
        raise RuleboundError("Send one record, as an object or a text.")
    return record


def answers_of(data: bytes) -> dict[str, Any]:
    """Takes the answers alone, or a record in the making that has them under "answers"."""
    body = json_of(data)
    answers = body["answers"] if isinstance(body, dict) and body.keys() - _NAMING == {"answers"} else body
    if not isinstance(answers, dict) or "answers" in answers:
        raise RuleboundError('Send the answers so far, and nothing else, as in {"answers": {"1.1": "Y"}}.')
    return answers


def options_of(request: Request, *names: str) -> list[str | None]:
    if not request.scope["query_string"]:
        return [None] * len(names)
    for name in request.query_params:
        if name not in names:
            raise RuleboundError(f'There is no option "{excerpt(name)}". The options are {", ".join(names)}.')
    return [request.query_params.get(name) for name in names]


def is_on(name: str, text: str | None) -> bool:
    if text is None:
        return False
    if text.lower() not in _SWITCH:
        raise RuleboundError(f'{name} is "true" or "false", not "{excerpt(text)}".')
    return _SWITCH[text.lower()]
