"""This table has every change that a page can ask for."""

from collections.abc import Callable
from typing import Annotated, NamedTuple

from msgspec import Meta, Struct

from rulebound.errors import RuleboundError
from rulebound.review.log import Author, Step
from rulebound.wording import excerpt
from rulebound.workspace import answering, deciding, fields, files, reading, records
from rulebound.workspace.edit import Edit
from rulebound.workspace.records import shape_of
from rulebound.workspace.space import Workspace

MAX_TEXT, MAX_WHOLE = 20_000, 2_000_000


class Asked(Struct, forbid_unknown_fields=True):
    action: str
    thing: Annotated[int, Meta(ge=0, lt=1 << 32)] = 0
    subject: str = ""
    value: str = ""
    details: dict[str, str] = {}


class Done(NamedTuple):
    what: str
    """It is empty if nothing changed."""
    record: int | None = None
    """This record was added."""


def _quote(edit: Edit, subject: str, text: str) -> None:
    if not text:
        raise RuleboundError("Select a sentence of the report first.")
    shape_of(edit.record.rules).add_quote(edit, subject, " ".join(text.split()))


def _by_fields(change: Callable[[Edit, str], None], edit: Edit, text: str) -> None:
    if edit.record.rules.pack.judged:
        raise RuleboundError("An assessment has questions, and no fields of its own.")
    change(edit, text)


_ON_A_RECORD: dict[str, Callable[[Edit, str, str], None]] = {
    "set": lambda edit, subject, text: shape_of(edit.record.rules).set_value(edit, subject, text),
    "confirm": lambda edit, subject, _: shape_of(edit.record.rules).confirm(edit, subject),
    "confirm-section": lambda edit, subject, _: records.confirm_section(edit, subject),
    "accept": lambda edit, subject, _: records.accept_repair(edit, subject),
    "reject": lambda edit, subject, _: records.reject_repair(edit, subject),
    "support": answering.set_support,
    "depart": answering.set_departure,
    "quote": _quote,
    "unquote": answering.remove_quote,
    "add-member": lambda edit, place, _: _by_fields(fields.add_member, edit, place),
    "remove-member": lambda edit, place, _: _by_fields(fields.remove_member, edit, place),
    "whole": lambda edit, _, text: _by_fields(fields.set_whole, edit, text),
    "detail": records.set_detail,
    "record-rules": lambda edit, _, key: records.set_rules(edit, key),
    "link": lambda edit, _, number: records.set_report(edit, number),
    "dismiss": lambda edit, *_: records.dismiss_unread(edit),
    "sign": lambda edit, *_: records.sign_off(edit),
    "remove-record": lambda edit, *_: records.remove(edit),
}
_ON_A_PAIR: dict[str, Callable[[Workspace, Step, int, str, str], None]] = {
    "decide": deciding.decide,
    "side": deciding.take_side,
    "agree": deciding.agree,
}
_ON_THE_REVIEW: dict[str, Callable[[Step, int, str, str], None]] = {
    "column": reading.set_column,
    "code": reading.set_code,
    "dates": lambda step, number, _, order: reading.set_dates(step, number, order),
    "rules": lambda step, number, _, key: reading.set_rules(step, number, key),
    "assessor": lambda step, number, _, name: reading.set_assessor(step, number, name),
    "maker": lambda step, number, _, maker: reading.set_maker(step, number, maker),
    "remove-file": lambda step, number, *_: files.remove(step, number),
    "undo": lambda step, number, *_: step.undo(number),
}


def act(space: Workspace, author: Author, asked: Asked) -> Done:
    """When it returns, the change is on the disk. When it raises, nothing has changed."""
    action, number, subject, added = asked.action, asked.thing, asked.subject, None
    limit = MAX_WHOLE if action in ("whole", "unquote") else MAX_TEXT
    if max(len(asked.value), len(subject)) > limit:
        raise RuleboundError(f"A text has at most {limit:,} characters.")
    text = asked.value if action == "unquote" else asked.value.replace("\r\n", "\n").strip()
    with space.step(author) as step:
        if action in _ON_A_RECORD:
            _ON_A_RECORD[action](Edit(space, step, number), subject, text)
        elif action in _ON_THE_REVIEW:
            _ON_THE_REVIEW[action](step, number, subject, text)
        elif action in _ON_A_PAIR:
            _ON_A_PAIR[action](space, step, number, subject, text)
        elif action == "add-record":
            added = records.add(space, step, asked.details.get("rules", ""), asked.details)
        else:
            raise RuleboundError(f'There is no action "{excerpt(action)}".')
    return Done(step.what if step.touched else "", added)
