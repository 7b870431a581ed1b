"""The form of a claim, an answer or a document has a section for the record, and one for each member of a list."""

import json

from rulebound.api.verifier import Verifier
from rulebound.checks.evidence import quotes_of
from rulebound.records import Record
from rulebound.records.answer import CONCLUSION, entities_of
from rulebound.reports.repairs import changed_value
from rulebound.rules.describe import in_words
from rulebound.rules.fields import placed
from rulebound.wording import spoken
from rulebound.workspace.fields import LISTED, QUOTES, is_unconfirmed
from rulebound.workspace.form import Choice, Cited, Control, Form, Proposal, Remarks, Section
from rulebound.workspace.space import Checked
from rulebound.workspace.spots import Spot, spots


def fields_form(verifier: Verifier, checked: Checked, record: Record) -> Form:
    held, result = checked
    form = Form(json=json.dumps(record.as_read(), indent=2, ensure_ascii=False, default=str))
    sections = {"": Section(id="record", title="The record")}
    homes: dict[str, Remarks] = {}
    for place, spot in spots(record).items():
        in_findings = placed(spot.branch.path, [each for each in spot.keys if isinstance(each, int)])
        if spot.is_field:
            control = _control(record, spot)
            control.is_models = is_unconfirmed(held, spot)
            sections[spot.holder].controls.append(control)
            homes[in_findings] = control
        elif spot.is_member:
            id_ = spot.value.get("id") if isinstance(spot.value, dict) else None
            title = f"{spoken(str(spot.keys[-2])).capitalize()}: {id_ or int(spot.keys[-1]) + 1}"
            sections[place] = Section(
                id=place, title=title, is_member=True, takes_quotes=QUOTES in spot.branch.below
            )
            homes |= dict.fromkeys((in_findings, str(id_)), sections[place])
        elif spot.is_list:
            sections[spot.holder].lists[place] = spoken(str(spot.keys[-1]))
    # A finding on one member of a listed answer, such as a2, stands at the answer.
    if CONCLUSION in homes:
        homes = {each.id: homes[CONCLUSION] for each in entities_of(record.as_read().get(CONCLUSION))} | homes
    form.sections = list(sections.values())
    found = {(each.subject, each.quote): each for each in result.quotes}
    for subject, text in quotes_of(record):
        homes.get(subject, form).quotes.append(Cited(text, found.get((subject, text))))
    # A conclusion that would be at fault only after a premise's repair is proposed then.
    faulty = {each.subject for each in result.findings}
    changes, rejected = verifier.repair(record).changes, held.thing.marks.rejected
    proposals = [
        Proposal(
            each.subject,
            changed_value(each.from_),
            changed_value(each.to, "withdrawn"),
            rejected.get(each.subject) == str(each.to),
        )
        for each in changes
        if each.subject in faulty or faulty.isdisjoint(one.subject for one in changes)
    ]
    form.place(homes, result.findings, proposals)
    return form


def _control(record: Record, spot: Spot) -> Control:
    field = spot.branch.field
    assert field
    type_ = record.rules.pack.type(field.type)
    read = record.rules.spellings.meaning(field.path, spot.text) if type_ else ""
    name = spot.place.removeprefix(spot.holder).removeprefix(".")
    return Control(
        subject=spot.place,
        title=spoken(name).capitalize(),
        wording=field.description,
        choices=[
            Choice(each, spoken(each).capitalize(), each == read) for each in (type_.values if type_ else ())
        ],
        text=spot.text,
        expects="names with | between them" if field.type in LISTED else in_words(type_) if type_ else "",
        is_member=spot.is_member,
    )
