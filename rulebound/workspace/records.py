"""These changes can be made to a record of any pack. What differs between packs is looked up in one place."""

from collections.abc import Callable
from typing import NamedTuple

from rulebound.api.verifier import Verifier
from rulebound.checks.proposals import Change
from rulebound.errors import RuleboundError
from rulebound.readers.reviews.reader import Held
from rulebound.readers.reviews.stored import digest
from rulebound.records import LoadedPack, Record, Unreadable
from rulebound.records.naming import result_id
from rulebound.reports.form import detail_cells
from rulebound.review.format import RECORD, REMOVED, REPORT, Signature, StoredRecord, StoredValue, number_in
from rulebound.review.log import Conflict, Step
from rulebound.review.packs import OWN, pack_of
from rulebound.wording import excerpt, named, plural
from rulebound.workspace import answering, fields
from rulebound.workspace.assessment_form import assessment_form
from rulebound.workspace.edit import Edit
from rulebound.workspace.fields_form import fields_form
from rulebound.workspace.form import Form
from rulebound.workspace.linking import link
from rulebound.workspace.space import Checked, Workspace

DETAILS = ("study", "outcome", "assessor", "weight")
_LONGEST_DETAIL = 300


class Shape(NamedTuple):
    form: Callable[[Verifier, Checked, Record], Form]
    set_value: Callable[[Edit, str, str], None]
    confirm: Callable[[Edit, str], None]
    accept: Callable[[Edit, str, str | bool | None], None]
    add_quote: Callable[[Edit, str, str], None]


_BY_QUESTIONS = Shape(
    assessment_form, answering.set_value, answering.confirm, answering.accept, answering.add_quote
)
_BY_FIELDS = Shape(fields_form, fields.set_value, fields.confirm, fields.accept, fields.add_quote)


def shape_of(rules: LoadedPack) -> Shape:
    return _BY_QUESTIONS if rules.pack.judged else _BY_FIELDS


def form_of(space: Workspace, checked: Checked) -> Form:
    record = checked.held.item
    if isinstance(record, Unreadable):
        return Form(findings=list(checked.result.findings))
    return shape_of(record.rules).form(space.verifier, checked, record)


def details_of(record: Record) -> dict[str, str]:
    return dict(zip(DETAILS, detail_cells(record), strict=True))


def add(space: Workspace, step: Step, key: str, details: dict[str, str]) -> int:
    rules = pack_of(space.file, key)
    given = {name: _detail(details.get(name, "")) for name in DETAILS[:3]}
    if not given["study"]:
        raise RuleboundError("Name the study.")
    id_ = "/".join(filter(None, (given["study"], given["outcome"])))
    others = space.reader.all()
    _require_free(others, given)
    # Assessments are paired by their id, which a file need not have made of the study and the outcome.
    result = {name: given[name] for name in DETAILS[:2]}
    same = (each.item for each in others if isinstance(each.item, Record) and _is_namesake(each.item, result))
    id_ = next(map(result_id, same), id_)
    base = StoredRecord(
        id_, f"entry {step.number}", key, meta={name: each for name, each in given.items() if each}
    )
    base.values, base.in_table = {subject: StoredValue("") for subject in rules.pack.subjects}, True
    base.written = None if rules.pack.judged else fields.blank(rules.pack)
    step.what = f"Added {id_}"
    number = step.add(RECORD, id_, base)
    sibling = next((each for each in others if each.report and _is_of(each, given["study"])), None)
    if sibling:
        link(step, space.reader.held(number), sibling.report)
    return number


def _require_free(records: list[Held], details: dict[str, str]) -> None:
    """Two records of one assessor under one name would be exported as two results."""
    given = {name: details[name] for name in DETAILS[:3]}
    for each in records:
        if isinstance(each.item, Record) and _is_namesake(each.item, given):
            raise RuleboundError(
                f"{excerpt(each.label, 200)} is in the review already. Name another outcome or assessor."
            )


def _is_namesake(record: Record, given: dict[str, str]) -> bool:
    known = details_of(record)
    return all(known[name].casefold() == text.casefold() for name, text in given.items())


def _is_of(held: Held, study: str) -> bool:
    return isinstance(held.item, Record) and _is_namesake(held.item, {"study": study})


def _detail(text: str) -> str:
    if len(text) > _LONGEST_DETAIL:
        raise RuleboundError(f"A name has at most {_LONGEST_DETAIL} characters.")
    return " ".join(text.split())


def set_detail(edit: Edit, name: str, text: str) -> None:
    if name not in DETAILS:
        raise RuleboundError(f'A record has no detail "{excerpt(name)}".')
    before, text = details_of(edit.record)[name], _detail(text)
    if name == "assessor" and edit.held.base.of:
        raise RuleboundError("Exports know a consensus by this name, so it stays.")
    if name == "study" and not text:
        raise RuleboundError("Name the study.")
    if text != before:
        if name != "weight" and text.casefold() != before.casefold():
            _require_free(edit.space.reader.all(), details_of(edit.record) | {name: text})
        edit.mark("detail", text, name, name, before, text)
        if name == "weight" and text and edit.record.weight is None:
            raise RuleboundError(f'The weight is a number such as 12.5, not "{excerpt(text)}".')
        partners = _in_consensus_with(edit) if name in DETAILS[:2] else []
        for number in partners:
            Edit(edit.space, edit.step, number).mark("detail", text, name, name, before, text)
        edit.say(
            f"the {name} is {text or 'blank'}" + ", for both assessors and their consensus" * bool(partners)
        )


def _in_consensus_with(edit: Edit) -> list[int]:
    """A new name for only one of them would make two results of one."""
    file, number = edit.space.file, edit.held.thing.marks.consensus or edit.held.number
    sides = edit.space.reader.held(number).base.of if file.thing(number).is_present else []
    return [
        each
        for each in (*sides, number)
        if sides and each != edit.held.number and file.thing(each).is_present
    ]


def set_rules(edit: Edit, key: str) -> None:
    """An unreadable record that is given a pack becomes an empty one, to be filled in by hand."""
    rules, before = pack_of(edit.space.file, key), edit.held
    if isinstance(before.item, Record) and not rules.is_variant_of(before.item.rules):
        raise RuleboundError(f"{rules.pack.name} is another instrument than {before.item.rules.pack.name}.")
    if isinstance(before.item, Unreadable) and not rules.pack.judged:
        edit.mark("written", fields.blank(rules.pack))
    edit.mark("rules", key, "", "rules", before.rules_key.removeprefix(OWN), rules.pack.name)
    if isinstance(edit.held.item, Unreadable):
        raise RuleboundError(f"{rules.pack.name} is for another kind of record.")
    edit.say(f"follows {rules.pack.name}")


def set_report(edit: Edit, number: str) -> None:
    report = edit.space.file.thing(found, REPORT) if (found := number_in(number)) else None
    link(edit.step, edit.held, report)
    edit.say(f"its report is {report.name}" if report else "has no report")


def confirm_section(edit: Edit, id_: str) -> None:
    sections = form_of(edit.space, edit.space.checked(edit.held)).sections
    waiting = [
        each for section in sections if section.id == id_ for each in section.controls if each.is_models
    ]
    for each in waiting:
        shape_of(edit.record.rules).confirm(edit, each.subject)
    edit.say(f"confirmed {plural(len(waiting), 'value')} in {id_}")


def accept_repair(edit: Edit, subject: str) -> None:
    shape_of(edit.record.rules).accept(edit, subject, _proposed(edit, subject).to)


def reject_repair(edit: Edit, subject: str) -> None:
    to = str(_proposed(edit, subject).to)
    edit.mark("rejected", to, subject, f"repair of {subject}", "proposed", "rejected")
    edit.say(f"rejected the repair of {subject}")


def _proposed(edit: Edit, subject: str) -> Change:
    for each in edit.verifier.repair(edit.record).changes:
        if each.subject == subject:
            return each
    raise Conflict("That repair is no longer proposed.")


def dismiss_unread(edit: Edit) -> None:
    parts = [each.what for each in edit.record.unread]
    edit.mark(
        "dismissed",
        [*edit.held.thing.marks.dismissed, *parts],
        "",
        "unread parts",
        "; ".join(parts),
        "set aside",
    )
    edit.say("set aside what was not read")


def obstacles(checked: Checked, form: Form) -> list[str]:
    """Says what keeps a record from being signed off. A gap does not: a person may know that it cannot be filled."""
    errors = dict.fromkeys(
        each.subject or "the record" for each in checked.result.findings if each.severity == "error"
    )
    waiting = [each.subject for each in form.unconfirmed]
    said = [f"Settle the findings at {named(list(errors), len(errors))}."] if errors else []
    if waiting:
        said.append(f"Confirm or change the model's {plural(len(waiting), 'value')}.")
    if not any(each.text for each in form.controls):
        said.append("There is nothing in it yet.")
    return said


def sign_off(edit: Edit) -> None:
    checked = edit.space.checked(edit.held)
    if said := obstacles(checked, form_of(edit.space, checked)):
        raise RuleboundError(f"It cannot be signed off yet. {' '.join(said)}")
    who = edit.step.author.who
    report = edit.held.report.number if edit.held.report and checked.result.quotes else 0
    signature = Signature(who, edit.step.at, report, digest(edit.record, edit.held.rules_key))
    edit.mark("signed", signature, "", "sign-off", edit.held.signed, who)
    edit.say("signed off")


def remove(edit: Edit) -> None:
    edit.mark("gone", REMOVED, "", "the record", "", "removed")
    edit.say("removed")
