"""This walk enters every leaf of a JSON value in a ledger, however another program nested them."""

from typing import Any, NamedTuple

from rulebound.files.json import Repeated
from rulebound.readers.documents.trees import Siblings
from rulebound.readers.ledger import Entry, Ledger, Reply, may_be_reply
from rulebound.readers.names import slots
from rulebound.readers.names.slots import BORNE, EXACT, MAPPED, Slot
from rulebound.readers.objects.envelopes import envelope, error_text, request_key, turns
from rulebound.readers.objects.keys import (
    CONTAINERS,
    TOP,
    Keys,
    Naming,
    Path,
    dotted,
    is_generic,
    names_subject,
)
from rulebound.records.argument import as_list
from rulebound.rules.tree import NUMBER, OVERALL

REPLIED = "\n"
"""It stands for all the subjects that a reply may state."""
_OWN = ("meta", "rules", "schema_version", "unread")
_ANY_TEXT = frozenset(("text", "content", "message", "body", "answer", "raw"))
"""These keys may hold a reply, but just as well a paper or a status."""


class Stated(NamedTuple):
    subject: str
    path: Path


class Walk:
    def __init__(
        self, ledger: Ledger, root: Any, is_part: bool = False, domain: str = "", opens_asides: bool = False
    ) -> None:
        """An object that `is_part` of a reply may stand under the heading of a `domain`."""
        self.ledger, self.vocabulary, self.keys = ledger, ledger.vocabulary, Keys(ledger.vocabulary)
        self._is_part, self._domain, self._opens_asides = is_part, domain, opens_asides
        self.stated: list[Stated] = []
        self.about_one: set[Path] = set()
        """These objects are about one question or domain."""
        self.leaves: dict[Path, Slot | None] = {}
        """A leaf has no slot if all it does is name its object's subject."""
        self.fields: list[tuple[Path, Entry]] = []
        self._walk(root, (), TOP)
        self._enter_fields()

    def _walk(self, node: Any, path: Path, slot: Slot) -> None:
        if (
            slot.role == slots.ASIDE
            and not slot.subject
            and slot.strength < MAPPED
            and not isinstance(node, CONTAINERS)
        ):
            slot = (
                slot
                if self.keys.headers.role_of(slot.label) == slots.ASIDE
                else Slot(slots.DETAIL, slot.label)
            )
        if slot.role == slots.FAILURE:
            self._take(error_text(node) if node else None, path, slot)
        elif (
            slot.role == slots.ASIDE
            and self._opens_asides
            and slot.strength < MAPPED
            and not slot.subject
            and isinstance(node, CONTAINERS)
        ):
            self._walk(node, path, Slot(slots.UNKNOWN, slot.label))
        elif (
            not isinstance(node, CONTAINERS)
            or slot.role in (slots.ASIDE, slots.DETAIL)
            or self._is_one_value(node, slot)
        ):
            self._take(node, path, slot)
        elif isinstance(node, dict):
            self._walk_object(node, path, slot)
        else:
            self._walk_list(node, path, slot)

    def _is_one_value(self, node: Any, slot: Slot) -> bool:
        """A list of members is one answer, and so is a number with its unit."""
        subject = self.vocabulary.subjects.get(slot.subject) if slot.states else None
        if subject is None or subject.is_choice or isinstance(node, Repeated):
            return False
        if isinstance(node, dict):
            return subject.sort == NUMBER and {str(key).lower().removesuffix("s") for key in node} == {
                "value",
                "unit",
            }
        is_with_reason = len(node) == 2 and isinstance(node[1], str) and len(node[1].split()) > 3
        return subject.many or not (is_with_reason or (len(node) == 1 and subject.sort != NUMBER))

    def _walk_object(self, node: dict[Any, Any], path: Path, slot: Slot) -> None:
        if isinstance(node, Repeated):
            self.ledger.fault = f'it gives "{dotted((*path, node.key))}" twice, with different values.'
        skipped = {*_OWN} if not path else set()
        if not path and isinstance(node.get("meta"), dict):
            self.ledger.meta |= node["meta"]
        if not path and node.get("unread"):
            self.ledger.unread += [self.ledger.still_unread(str(each)) for each in as_list(node["unread"])]
        if not slot.subject and isinstance(key := request_key(node), str | int):
            self.fields.append((path, Entry(Slot(slots.FIELD, "key", "id"), key)))
            self.leaves[*path, "key"] = self.fields[-1][1].slot
            skipped.add("key")
        replies = len(self.ledger.replies)
        if not slot.subject and (opened := envelope(node)):
            self._add_replies(opened.replies, path)
            skipped |= opened.keys
        naming = self._naming(node, path, slot)
        if naming.slot:
            is_remark = slot.role in (slots.QUOTE, slots.OVERRIDE) and naming.slot.role == slots.VALUE
            slot = naming.slot._replace(role=slot.role) if is_remark else naming.slot
            self.about_one.add(path)
            self.leaves |= {(*path, str(key)): None for key in naming.keys}
        self._walk_members(
            {str(k): v for k, v in node.items() if k not in skipped and k not in naming.keys}, path, slot
        )
        added = self.ledger.replies[replies:]
        if any(each.is_certain for each in added):
            # Beside a reply, a chat is its prompt.
            self.ledger.replies[replies:] = [each for each in added if not each.is_turn]

    def _naming(self, node: dict[Any, Any], path: Path, slot: Slot) -> Naming:
        found = self.keys.naming(node, slot.label, is_record=not path and not self._is_part)
        if found.slot or not path or (slot.subject and slot.subject not in self.vocabulary.pack.domains):
            return found
        # An answer may stand under a name that is not known.
        role_of = self.keys.headers.role_of
        names = [key for key, value in node.items() if self.keys.can_name(key, value)]
        said = [
            value
            for key, value in node.items()
            if isinstance(value, str) and role_of(str(key)) == slots.VALUE
        ]
        is_unknown = any(
            self.vocabulary.is_any_value(text)
            and not (slot.subject and self.vocabulary.is_valid(slot.subject, text))
            for text in said
        )
        if (
            names
            and is_unknown
            and not self.keys.goes_beyond("", node)
            and not any(names_subject(self.vocabulary.slot(str(key))) for key in node)
        ):
            return Naming(Slot(slots.STRAY, slot.label, str(node[names[0]])[:80]), names[:1])
        return found

    def _walk_members(self, members: dict[str, Any], path: Path, parent: Slot) -> None:
        start, open_ = len(self.stated), []
        for own, (key, value) in zip(self.vocabulary.slots(tuple(members)), members.items(), strict=True):
            slot = self.keys.below(parent, own, value)
            is_inner_overall = slot.subject == OVERALL and parent.subject in self.vocabulary.pack.domains
            if is_generic(slot) or (is_inner_overall and slot.states):
                open_.append((key, value, slot))
                continue
            if names_subject(own) and slot.subject:
                self.about_one.add((*path, key))
            self._walk(value, (*path, key), slot)
        subjects = {each.subject for each in self.stated[start:]} if open_ else set()
        for key, value, slot in open_:
            self._walk(value, (*path, key), self._judged(slot, parent, subjects, is_top=not path))

    def _judged(self, slot: Slot, parent: Slot, beside: set[str], is_top: bool) -> Slot:
        """Says what a key such as "judgement" judges, by the subjects that are stated beside it."""
        pack = self.vocabulary.pack
        if parent.subject:
            return slot if parent.subject in beside or is_top else slot._replace(subject=parent.subject)
        domains = {self.keys.domain_of(each) for each in beside} or {self._domain}
        if (
            len(domains) == 1 < len(pack.domains)
            and (domain := domains.pop()) in pack.domains.keys() - beside
        ):
            return slot._replace(subject=domain, strength=BORNE)
        return slot if beside or is_top else Slot(slots.UNKNOWN, slot.label)

    def _walk_list(self, node: list[Any] | tuple[Any, ...], path: Path, slot: Slot) -> None:
        is_flat = not any(isinstance(each, CONTAINERS) for each in node)
        if not slot.subject and (spoken := turns(node)) is not None:
            self._add_replies(spoken, path)
        elif (
            slot.states
            and is_flat
            and node
            and all(isinstance(each, str) and self._holds_statements(each, slot) for each in node)
        ):
            self._add_replies([Reply(["\n".join(node)], is_certain=False)], path)
        elif slot.states and is_flat and not isinstance(node, Siblings):
            self._take_with_reason(node, path, slot)
        elif (
            not slot.subject
            and len(node) > 1
            and not isinstance(node[1], dict)
            and is_flat
            and (named := self._leading_name(node))
        ):
            self.about_one.add(path)
            self._take_with_reason(node[1:], path, named)
        elif (
            is_flat
            and slot.role != slots.REPLY
            and not slot.subject
            and any(isinstance(each, str) and may_be_reply(each) for each in node)
            and slot.role in (slots.UNKNOWN, slots.VALUE)
        ):
            self._add_replies([Reply(["\n".join(map(str, node))], is_certain=False)], path)
        else:
            if is_flat and node and slot.role == slots.UNKNOWN:
                self.ledger.meta.setdefault(slot.label, node)
            for index, each in enumerate(node):
                self._walk(each, (*path, index), slot)

    def _leading_name(self, node: list[Any] | tuple[Any, ...]) -> Slot | None:
        """Reads a pair such as ["1.1", "Y"]."""
        slot = (
            self.vocabulary.subject_slot(node[0])
            if isinstance(node[0], str) and isinstance(node[1], str)
            else None
        )
        return (
            slot
            if slot
            and slot.strength >= BORNE
            and not self.vocabulary.subject_slot(node[1])
            and not may_be_reply(node[0])
            else None
        )

    def _take_with_reason(self, node: list[Any] | tuple[Any, ...], path: Path, slot: Slot) -> None:
        """["Y", "because..."] is an answer with its reason, and a list of several values is none."""
        each = self.vocabulary
        values = [
            text
            for text in node
            if isinstance(text, str) and each.is_any_value(text) and not each.reason_in(slot.subject, text)
        ]
        if (
            slot.subject in each.pack.domains
            and values
            and not any(each.is_valid(slot.subject, text) for text in values)
        ):
            self._take(list(node), path, Slot(slots.STRAY, slot.label, slot.subject + "/" + slot.label))
        elif (
            not node
            or len({each.meaning(slot.subject, text) for text in values}) > 1
            or (slot.strength < BORNE and not values)
        ):
            self._take(list(node), path, slot)
        else:
            first = node.index(values[0]) if values and not each.is_valid(slot.subject, str(node[0])) else 0
            for index, text in enumerate(node):
                self._take(
                    text,
                    (*path, index),
                    slot if index == first else Slot(slots.REASON, slot.label, slot.subject),
                )

    def _take(self, value: Any, path: Path, slot: Slot) -> None:
        self.leaves[path] = slot
        if slot.role == slots.REPLY and isinstance(value, str | None):
            is_certain = slot.strength == MAPPED or slot.label.lower() not in _ANY_TEXT
            self._add_replies([Reply([value or ""], is_certain=is_certain)], path)
        elif (
            slot.role in (slots.UNKNOWN, slots.VALUE)
            and not slot.subject
            and isinstance(value, str)
            and may_be_reply(value)
        ):
            if self.keys.is_reference(slot.label):
                self.ledger.enter(Slot(slots.ASIDE, slot.label), value)
            else:
                # "D1": "1.1: Y ..." is read with its key as a heading.
                heading = (
                    f"{slot.label}\n\n"
                    if self.vocabulary.slot(slot.label).strength >= EXACT
                    and self.vocabulary.slot(slot.label).states
                    else ""
                )
                self._add_replies([Reply([heading + value], is_certain=False)], path)
        elif (slot.states and isinstance(value, str) and self._holds_statements(value, slot)) or (
            slot.role == slots.REASON
            and isinstance(value, str)
            and value[:1].isdigit()
            and self.vocabulary.lists_values(value)
        ):
            self._add_replies([Reply([value], is_certain=False)], path)
        elif slot.role == slots.FIELD:
            self.fields.append((path[:-1], Entry(slot, value)))
        else:
            self.ledger.enter(slot, value, place=dotted(path))
            is_valid = (
                slot.states and isinstance(value, str) and self.vocabulary.is_valid(slot.subject, value)
            )
            is_stated = (slot.states and slot.strength >= BORNE) or is_valid
            if (is_stated and slot.giving != slots.EARNED) or (slot.role == slots.STRAY and value):
                self.stated.append(Stated(slot.subject, path))

    def _holds_statements(self, text: str, slot: Slot) -> bool:
        """Tells whether a domain has "1.1: Y, 1.2: N" in the place of a value."""
        return (
            slot.subject in self.vocabulary.pack.domains
            and may_be_reply(text)
            and not self.vocabulary.is_valid(slot.subject, text)
        )

    def _add_replies(self, replies: list[Reply], path: Path) -> None:
        for each in replies:
            label = "/".join(filter(None, (dotted(path), each.label))).replace("/[", "[")
            self.ledger.replies.append(each._replace(label=label))
        if replies:
            self.stated.append(Stated(REPLIED, path))

    def _enter_fields(self) -> None:
        """The first of a field counts: the user's own id, then the one that stands nearest to the statements."""
        anchor = next((each.path for each in self.stated if each.subject != REPLIED), ())

        def distance(field: tuple[Path, Entry]) -> tuple[bool, bool, int]:
            path, is_above = field[0], anchor[: len(field[0])] == field[0]
            return (
                field[1].slot.label not in ("custom_id", "key"),
                not is_above,
                -len(path) if is_above else len(path),
            )

        self.ledger.entries += [entry for _, entry in sorted(self.fields, key=distance)]
