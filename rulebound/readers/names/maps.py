"""A map is the user's word on what the columns, keys and codes of an input stand for."""

import os
from collections.abc import Mapping
from functools import cached_property
from typing import Any, Literal

import msgspec

from rulebound.errors import InputError
from rulebound.files.json import Malformed, Repeated, decode_at, skip_space
from rulebound.files.opening import opened
from rulebound.files.text import decode
from rulebound.readers.names import slots
from rulebound.readers.names.slots import MAPPED, Slot
from rulebound.rules.diagnostics import suggest
from rulebound.rules.sources import is_name
from rulebound.rules.spelling import fold_value
from rulebound.rules.tree import Pack
from rulebound.wording import excerpt

MAP_VERSION = 1
MAX_BYTES = 4 << 20
FIELDS = ("id", "study", "outcome", "timepoint", "assessor", "model", "weight", "year")
ROLES = {
    "ignore": slots.ASIDE,
    "detail": slots.DETAIL,
    "reply": slots.REPLY,
    "item": slots.ITEM,
    "value": slots.ITEM_VALUE,
    "reason": slots.REASON,
    "quote": slots.QUOTE,
    "override": slots.OVERRIDE,
    "unit": slots.UNIT,
}
_ABOUT_A_SUBJECT = (slots.QUOTE, slots.REASON, slots.OVERRIDE, slots.UNIT)


class _Stored(msgspec.Struct, forbid_unknown_fields=True):
    map_version: int
    rules: str | None = None
    fields: dict[str, str | None] = {}
    values: dict[str, str | dict[str, str | None] | None] = {}
    dates: Literal["day-first", "month-first"] | None = None


class Map(msgspec.Struct, frozen=True, dict=True):
    rules: str = ""
    fields: tuple[tuple[str, str], ...] = ()
    values: tuple[tuple[str, str, str], ...] = ()
    """Each has the subject that it holds for, if only for one, what is written, and what that means."""
    file: str = ""
    dates: str = ""
    """It gives the order of day and month in a date such as 03/04/2024."""

    @property
    def name(self) -> str:
        return self.file or "the map"

    @property
    def is_empty(self) -> bool:
        return not (self.fields or self.values)

    @cached_property
    def _fields(self) -> dict[str, str]:
        return {_key(label): target for label, target in self.fields} | dict(self.fields)

    @cached_property
    def _values(self) -> dict[tuple[str, str], str]:
        return {(subject, _code(text)): target for subject, text, target in self.values}

    def stored(self) -> dict[str, Any]:
        """Gives the map as its file has it, less the pack."""
        values: dict[str, Any] = {}
        for subject, text, target in self.values:
            (values.setdefault(subject, {}) if subject else values)[text] = target
        dates = {"dates": self.dates} if self.dates else {}
        return {"map_version": MAP_VERSION, **dates, "fields": dict(self.fields), "values": values}

    def targets(self, subject: str, text: str) -> list[str]:
        """Gives what a value may stand for: first by its subject's own entry, then by the general one."""
        keys = ((subject, _code(text)), ("", _code(text))) if self.values else ()
        return [self._values[key] for key in keys if key in self._values]

    def slot(self, label: str, pack: Pack) -> Slot | None:
        target = self.fields and (self._fields.get(label) or self._fields.get(_key(label)))
        if not target:
            return None
        return _slot(label, target, pack) or Slot(slots.STRAY, label, target, MAPPED)

    def require_known(self, packs: list[Pack]) -> None:
        """Refuses a target that none of the packs in question has."""
        subjects = list(dict.fromkeys(id_ for pack in packs for id_ in pack.subjects))
        for label, target in self.fields:
            if not any(_slot(label, target, pack) for pack in packs):
                known = [*subjects, *FIELDS, *ROLES]
                hint = suggest(
                    target, known, f"Give a question, a domain, or one of {', '.join([*FIELDS, *ROLES])}."
                )
                raise InputError(
                    f'{self.name}: "{excerpt(label)}" cannot stand for "{excerpt(target)}". {hint}'
                )
        for subject, _, _ in self.values:
            if subject and subject not in subjects:
                raise InputError(
                    f'{self.name}: "values" has codes for "{excerpt(subject)}", which the rules lack.'
                )


NO_MAP = Map()
GivenMap = Map | str | os.PathLike[str] | Mapping[str, Any] | None


def _key(label: str) -> str:
    return " ".join(label.casefold().split())


def _code(text: str) -> str:
    """A code such as 1 may come back from a statistics program as 1.0."""
    return fold_value(text.strip().removesuffix(".0"))


def _slot(label: str, target: str, pack: Pack) -> Slot | None:
    subjects = {id_.casefold(): id_ for id_ in pack.subjects}
    target = _key(target)
    subject, _, role = target.rpartition(" ")
    if target in subjects:
        return Slot(slots.VALUE, label, subjects[target], MAPPED)
    if subject in subjects and role in _ABOUT_A_SUBJECT:
        return Slot(role, label, subjects[subject], MAPPED)
    if target in FIELDS:
        return Slot(slots.FIELD, label, target, MAPPED)
    return Slot(ROLES[target], label, "", MAPPED) if target in ROLES else None


def load_map(given: GivenMap) -> Map:
    """Takes a map's file, or its content as a dict."""
    if given is None or isinstance(given, Map):
        return given or NO_MAP
    if isinstance(given, Mapping):
        return _checked(dict(given), "")
    if not isinstance(given, str | os.PathLike):
        raise InputError(f"A map is given by its path or as a dict, not {type(given).__name__}.")
    path = os.fspath(given)
    with opened(path) as file:
        data = file.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise InputError(f"{path}: a map may be at most {MAX_BYTES >> 20} MiB.")
    try:
        text = decode(data).text
        value, end = decode_at(text, skip_space(text, 0))
    except Malformed as error:
        raise InputError(f"{path}:{text.count(chr(10), 0, error.offset) + 1}: {error.cause}") from None
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    if text[end:].strip():
        raise InputError(f"{path}: a map is one JSON object, with nothing after it.")
    return _checked(value, path)


def _checked(value: Any, file: str) -> Map:
    name, folder = file or NO_MAP.name, os.path.dirname(file)
    version = value.get("map_version") if isinstance(value, dict) else None
    if isinstance(version, int) and version > MAP_VERSION:
        raise InputError(f"{name}: its map_version, {version}, is newer than this release reads.")
    if version != MAP_VERSION:
        raise InputError(f'{name}: a map is a JSON object that starts with "map_version": {MAP_VERSION}.')
    for each in (value, *value.values()):
        if isinstance(each, Repeated):
            raise InputError(f'{name}: it gives "{excerpt(each.key)}" twice, with different values.')
    try:
        stored = msgspec.convert(value, _Stored)
    except msgspec.ValidationError as error:
        raise InputError(f"{name}: it is not a map ({error}).") from None
    rules = stored.rules or ""
    if rules and not is_name(rules):
        rules = os.path.abspath(os.path.join(folder, rules))
    values = []
    for key, target in stored.values.items():
        if isinstance(target, dict):
            values += [(key, text, each) for text, each in target.items() if each is not None]
        elif target is not None:
            values.append(("", key, target))
    fields = tuple((label, target) for label, target in stored.fields.items() if target)
    return Map(rules, fields, tuple(values), file, stored.dates or "")
