"""A claim, an answer or a document is edited field by field, or whole."""

import json
from contextlib import suppress
from copy import deepcopy
from typing import Any, cast

from rulebound.errors import RuleboundError
from rulebound.files.json import Malformed, decode_at, skip_space
from rulebound.readers.reviews.reader import Held
from rulebound.records import INVALID, Record, Unreadable
from rulebound.records.argument import Argument, as_list
from rulebound.records.claim import FAILS, HOLDS, UNVERIFIED
from rulebound.records.values import as_text
from rulebound.rules.describe import in_words
from rulebound.rules.fields import EACH, tree_of
from rulebound.rules.tree import NUMBER, PLACE, Pack
from rulebound.wording import excerpt
from rulebound.workspace.edit import Edit
from rulebound.workspace.spots import Spot, spots

QUOTES = "quotes"
LISTED = ("Triple", "Entities")
"""A field of these types may hold a list, which is typed with a bar between its members."""
_IN_JSON = {"Truth": {HOLDS: True, FAILS: False, UNVERIFIED: None}}


def blank(pack: Pack) -> dict[str, Any]:
    root = tree_of(pack.fields.values())
    return {name: [] if EACH in each.below else None for name, each in root.below.items() if each.is_required}


def is_unconfirmed(held: Held, spot: Spot) -> bool:
    is_given = spot.value not in (None, "", [])
    return held.is_models and is_given and held.thing.marks.confirmed.get(spot.place) != spot.text


def set_value(edit: Edit, place: str, text: str) -> None:
    spot = _spot(edit, place)
    if not spot.is_field or spot.branch.field is None:
        raise RuleboundError(f"{excerpt(place)} is not a field.")
    after = spot._replace(value=_value(edit.record, spot, text))
    if after.value == spot.value:
        confirm(edit, place)
        return
    _save(edit, _with(edit.record, spot, after.value), place, spot.text, after.text)
    edit.mark("confirmed", after.text, place)
    edit.say(f"{place} is {excerpt(after.text) or 'blank'}")


def confirm(edit: Edit, place: str) -> None:
    if is_unconfirmed(edit.held, spot := _spot(edit, place)):
        edit.mark(
            "confirmed", spot.text, place, place, f"{spot.text} (the model's)", f"{spot.text} (confirmed)"
        )
        edit.say(f"confirmed {place}")


def accept(edit: Edit, part: str, to: str | bool | None) -> None:
    record = cast(Argument, edit.record)
    before = spots(record)
    was, now = (as_text(each) or "" for each in (record.said_of(part), to))
    _save(edit, record.changed({part: to}).compacted().written, part, was, now)
    _confirm_changed(edit, before)
    edit.say(f"{part} is {excerpt(now) or 'withdrawn'}")


def add_member(edit: Edit, place: str) -> None:
    spot = _spot(edit, place)
    if not spot.is_list:
        raise RuleboundError(f"{excerpt(place)} is not a list.")
    members, below = _members(spot), spot.branch.below[EACH].below
    member: dict[str, Any] = {"text": ""} if "text" in below else {}
    if "id" in below:
        taken = [each.get("id") for each in members if isinstance(each, dict)]
        member["id"] = next(id_ for n in range(1, len(taken) + 2) if (id_ := f"{place[0]}{n}") not in taken)
    _save(edit, _with(edit.record, spot, [*members, member if below else ""]), place, "", "one more")
    edit.say(f"added to {place}")


def remove_member(edit: Edit, place: str) -> None:
    spot = _spot(edit, place)
    if not spot.is_member:
        raise RuleboundError(f"{excerpt(place)} is not a member of a list.")
    written = deepcopy(edit.record.as_read())
    del _at(written, spot.keys[:-1])[spot.keys[-1]]
    _save(edit, written, place, spot.text, "")
    edit.say(f"removed {place}")


def add_quote(edit: Edit, place: str, text: str) -> None:
    spot, before = _spot(edit, f"{place}.{QUOTES}"), spots(edit.record)
    _save(edit, _with(edit.record, spot, [*_members(spot), text]), spot.place, "", text)
    _confirm_changed(edit, before)
    edit.say(f"quoted the report for {place}")


def set_whole(edit: Edit, text: str) -> None:
    try:
        written, end = decode_at(text, skip_space(text, 0))
    except Malformed as error:
        raise RuleboundError(f"Line {text.count(chr(10), 0, error.offset) + 1}: {error.cause}") from None
    if type(written) is not dict or text[end:].strip():
        raise RuleboundError("The record must be one JSON object, with no key twice.")
    before = spots(edit.record)
    _save(edit, written, "the whole record", as_text(edit.record.as_read()) or "", as_text(written) or "")
    _confirm_changed(edit, before)
    edit.say("edited as JSON")


def _spot(edit: Edit, place: str) -> Spot:
    if spot := spots(edit.record).get(place):
        return spot
    raise RuleboundError(f'The record has no "{excerpt(place)}".')


def _members(spot: Spot) -> list[Any]:
    return as_list(spot.value or [])


def _value(record: Record, spot: Spot, text: str) -> Any:
    assert spot.branch.field
    name, type_ = spot.branch.field.type, record.rules.pack.type(spot.branch.field.type)
    if not text:
        return (
            ""
            if isinstance(spot.value, str) and not (type_ and (type_.values or type_.sort == NUMBER))
            else None
        )
    if name in LISTED or isinstance(spot.value, list | dict):
        with suppress(ValueError, RecursionError):
            if text.startswith(("[", "{")):
                return json.loads(text)
        members = [each.strip() for each in text.split("|")]
        return members if len(members) > 1 or isinstance(spot.value, list) else text
    if type_ is None or name == PLACE:
        return text
    said = record.rules.spellings.said(spot.branch.path, text)
    if said.value == INVALID:
        raise RuleboundError(
            f'{spot.place} takes {in_words(type_)}, not "{excerpt(text)}". {said.cause}'.strip()
        )
    with suppress(ValueError):
        if type_.sort == NUMBER and str(number := json.loads(text)) == text:
            return number
    return _IN_JSON.get(name, {}).get(text, text)


def _at(written: Any, keys: tuple[str | int, ...]) -> Any:
    for key in keys:
        if isinstance(key, str) and not isinstance(written, dict):
            raise RuleboundError("The record has another shape here. Edit it as JSON.")
        if isinstance(key, str) and written.get(key) is None:
            written[key] = {}
        written = written[key]
    return written


def _with(record: Record, spot: Spot, value: Any) -> dict[str, Any]:
    written = deepcopy(record.as_read())
    holder: Any = _at(written, spot.keys[:-1])
    if not (spot.is_member or isinstance(holder, dict)):
        raise RuleboundError("The record has another shape here. Edit it as JSON.")
    holder[spot.keys[-1]] = value
    return written


def _save(edit: Edit, written: dict[str, Any], part: str, was: str, now: str) -> None:
    edit.mark("written", written, "", part, was, now)
    if isinstance(edit.held.item, Unreadable):
        raise RuleboundError(f"That would make the record unreadable: {edit.held.item.cause}")


def _confirm_changed(edit: Edit, before: dict[str, Spot]) -> None:
    for place, spot in spots(edit.record).items():
        if spot.is_field and (place not in before or before[place].text != spot.text):
            edit.mark("confirmed", spot.text, place)
