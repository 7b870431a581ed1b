"""A claim, an answer or a document is laid out by the fields that its pack declares."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from rulebound.records import Record
from rulebound.records.argument import triple_of
from rulebound.records.values import as_text
from rulebound.rules.fields import EACH, Branch, tree_of
from rulebound.rules.spelling import fold


class Spot(NamedTuple):
    """It is a field, a list, or a member of one, in one record."""

    keys: tuple[str | int, ...]
    place: str
    """A member with an id goes by that, so that its place outlasts the removal of another."""
    branch: Branch
    value: Any
    holder: str
    """It is the place of the member that holds it."""

    @property
    def is_field(self) -> bool:
        return bool(self.branch.field) and not self.branch.below

    @property
    def is_list(self) -> bool:
        return EACH in self.branch.below

    @property
    def is_member(self) -> bool:
        return bool(self.keys) and isinstance(self.keys[-1], int)

    @property
    def text(self) -> str:
        value = self.value
        is_plain = isinstance(value, list) and all(
            isinstance(each, str) and "|" not in each for each in value
        )
        return " | ".join(value) if is_plain else as_text(value) or ""


def spots(record: Record) -> dict[str, Spot]:
    root = Spot((), "", tree_of(record.rules.pack.fields.values()), record.as_read(), "")
    return {each.place: each for each in _below(root)}


def _below(spot: Spot) -> Iterator[Spot]:
    holder = spot.place if spot.is_member else spot.holder
    for name, branch in spot.branch.below.items():
        if name == EACH:
            members = spot.value if isinstance(spot.value, list) else []
            found = [
                Spot((*spot.keys, n), _member_place(spot, n, each), branch, each, holder)
                for n, each in enumerate(members)
            ]
        elif name == "id":
            continue
        else:
            given = spot.value if isinstance(spot.value, dict) else {}
            key = (
                name
                if name in given
                else next((each for each in given if fold(str(each)) == fold(name)), name)
            )
            value = given.get(key)
            if value is None and name == "triple" and (triple := triple_of(given)):
                value = list(triple)
            found = [Spot((*spot.keys, key), f"{spot.place}.{name}".removeprefix("."), branch, value, holder)]
        for each in found:
            yield each
            yield from _below(each)


def _member_place(spot: Spot, index: int, member: Any) -> str:
    id_ = member.get("id") if isinstance(member, dict) and "id" in spot.branch.below[EACH].below else None
    is_own = (
        isinstance(id_, str)
        and sum(isinstance(one, dict) and one.get("id") == id_ for one in spot.value[:200]) == 1
    )
    return f"{spot.place}[{id_ if is_own and not str(id_).isdigit() else index}]"
