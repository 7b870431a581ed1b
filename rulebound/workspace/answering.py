"""A person answers a question or gives a judgement, and the rest of the assessment follows by the pack's rules."""

from collections.abc import Sequence

from rulebound.checks.courses import Course
from rulebound.errors import RuleboundError
from rulebound.readers.reviews.reader import Held
from rulebound.records import BLANK, INVALID, Assessment, Evidence, Record
from rulebound.records.amounts import PAIR
from rulebound.records.assessment import as_assessment
from rulebound.records.spellings import is_reason
from rulebound.rules.describe import expects
from rulebound.rules.tree import NA, Subject
from rulebound.wording import excerpt, listed
from rulebound.workspace.edit import Edit
from rulebound.workspace.wording import shown, spelled, title

MAX_QUOTES = 50


def set_value(edit: Edit, id_: str, text: str) -> None:
    record, subject = _record(edit), _subject(edit, id_)
    if subject.over and (pair := PAIR.match(text)):
        set_value(edit, subject.over, text[pair.start(2) :])
        set_value(edit, id_, pair[1])
        edit.say(f"{id_} over {subject.over} is {excerpt(text)}")
        return
    said = record.rules.spellings.said(id_, text)
    if said.value == INVALID:
        raise RuleboundError(
            f'{title(subject)} takes {expects(subject)}, not "{excerpt(text)}". {said.cause}'.strip()
        )
    if subject.is_choice and said.value:
        text = spelled(record, id_, said.value)
    if said.value == record.value(id_).read and subject.is_choice and not edit.held.base.of:
        confirm(edit, id_)
        return
    before = _course(edit)
    edit.mark("aside", None, id_)
    _put(edit, id_, text)
    if said.value != record.value(id_).read and id_ in record.overrides:
        # It was the reason for another judgement.
        set_departure(edit, id_, "")
    followed = [*_skip_and_ask(edit, before.asked), *_follow(edit, _derived(record, before), id_)]
    edit.say("; ".join([f"{title(subject)} is {excerpt(shown(_record(edit), id_)) or 'blank'}", *followed]))


def is_unconfirmed(held: Held, record: Record, id_: str) -> bool:
    marks, value = held.thing.marks, record.value(id_)
    is_untouched = id_ not in marks.value and marks.confirmed.get(id_) != value.written
    return held.is_models and value.read != BLANK and is_untouched


def confirm(edit: Edit, id_: str) -> None:
    record, name = _record(edit), title(_subject(edit, id_))
    if is_unconfirmed(edit.held, record, id_):
        words = shown(record, id_)
        edit.mark(
            "confirmed",
            record.value(id_).written,
            id_,
            name,
            f"{words} (the model's)",
            f"{words} (confirmed)",
        )
        edit.say(f"confirmed {name}")


def accept(edit: Edit, id_: str, to: str | bool | None) -> None:
    set_value(edit, id_, str(to or ""))


def set_support(edit: Edit, id_: str, text: str) -> None:
    name, before = title(_subject(edit, id_)), _record(edit).reasons.get(id_, "")
    if text != before:
        edit.mark("reason", text, id_, f"support for {name}", before, text)
        edit.say(f"wrote the support for {name}")


def set_departure(edit: Edit, id_: str, text: str) -> None:
    name, before = title(_subject(edit, id_)), _record(edit).overrides.get(id_, "")
    if id_ not in edit.record.rules.pack.judged:
        raise RuleboundError("Only a judgement can depart from the algorithm.")
    if text and not is_reason(text):
        raise RuleboundError(
            f'"{excerpt(text)}" is no reason for a departure. Say why the algorithm does not fit here.'
        )
    if text != before:
        edit.mark("override", text, id_, f"reason for departing in {name}", before, text)
        edit.say(f"{'gave' if text else 'took back'} the reason for departing in {name}")


def add_quote(edit: Edit, id_: str, text: str) -> None:
    name, before = title(_subject(edit, id_)), edit.record.evidence.get(id_, Evidence())
    if len(before.quotes) >= MAX_QUOTES:
        raise RuleboundError(f"{name} has {MAX_QUOTES} quotes, which is the limit.")
    if text not in before.quotes:
        edit.mark(
            "evidence", Evidence([*before.quotes, text], before.sentences), id_, f"quote for {name}", "", text
        )
        edit.say(f"quoted the report for {name}")


def remove_quote(edit: Edit, id_: str, key: str) -> None:
    """The key is a quote after "q", or a sentence's number after "s"."""
    name, before = title(_subject(edit, id_)), edit.record.evidence.get(id_, Evidence())
    after = Evidence(
        [each for each in before.quotes if f"q{each}" != key],
        [each for each in before.sentences if f"s{each}" != key],
    )
    if after != before:
        was = key[1:] if key.startswith("q") else f"sentence {key[1:]}"
        edit.mark("evidence", after, id_, f"quote for {name}", was, "")
        edit.say(f"removed a quote for {name}")


def _record(edit: Edit) -> Assessment:
    return as_assessment(edit.record)


def _subject(edit: Edit, id_: str) -> Subject:
    pack = edit.record.rules.pack
    if id_ not in pack.subjects:
        raise RuleboundError(f'{pack.name} has no question or domain "{excerpt(id_)}".')
    return pack.subjects[id_]


def _put(edit: Edit, id_: str, text: str | None, why: str = "") -> None:
    """None brings back the value that was read."""
    record = _record(edit)
    base = edit.held.base.values.get(id_)
    after = Assessment(id="", where="", rules=record.rules)
    after.put(id_, text if text is not None or base is None else base.written)
    name = title(_subject(edit, id_)) + (f" ({why})" if why else "")
    edit.mark("value", text, id_, name, shown(record, id_), shown(after, id_))
    # A model argued for its own value, so its words must not be printed beside another.
    is_other = text is not None and after.value(id_).read not in (record.value(id_).read, NA)
    if edit.held.is_models and is_other and id_ not in edit.held.thing.marks.reason:
        set_support(edit, id_, "")


def _skip_and_ask(edit: Edit, before: dict[str, bool | None]) -> list[str]:
    """A question that this change skips becomes NA. One that it asks again gets its earlier answer back.

    An answer that was on a skipped question already is a fault, and stays for the person to see.
    """
    dropped, restored, was_asked = [], [], dict(before)
    for _ in before:
        now = _course(edit).asked
        moved = [id_ for id_, each in now.items() if each not in (None, was_asked[id_])]
        for id_ in moved:
            was_asked[id_], marks, read = now[id_], edit.held.thing.marks, edit.record.value(id_).read
            if not now[id_] and read != NA:
                dropped += [id_] if read != BLANK else []
                edit.mark("aside", [marks.value.get(id_)], id_)
                _put(edit, id_, NA, "not asked")
            elif now[id_] and id_ in marks.aside:
                _put(edit, id_, marks.aside[id_][0], "asked again")
                edit.mark("aside", None, id_)
                restored += [id_] if edit.record.value(id_).is_valid else []
            elif now[id_] and read == NA and not _subject(edit, id_).optional:
                _put(edit, id_, "", "now asked")
        if not moved:
            break
    said = [f"{listed(dropped)} no longer asked"] if dropped else []
    return said + ([f"{listed(restored)} asked again, and answered as before"] if restored else [])


def _course(edit: Edit) -> Course:
    return edit.verifier.of_assessment(record := _record(edit)).course(record)


def _derived(record: Record, course: Course) -> dict[str, str]:
    """Gives each judgement that the rules settle, and a blank for each that they leave open."""
    return {id_: settled(record, id_, each) for id_, each in course.possible.items()}


def settled(record: Record, id_: str, possible: Sequence[str]) -> str:
    """A range of numbers is one text too, but is no value."""
    value = record.rules.spellings.meaning(id_, possible[0]) if len(possible) == 1 else BLANK
    return BLANK if value == INVALID else value


def _follow(edit: Edit, before: dict[str, str], changed: str) -> list[str]:
    """A judgement that was blank, or was the algorithm's, moves with the algorithm. A departure stays."""
    said, now = [], _derived(edit.record, _course(edit))
    for id_, subject in edit.record.rules.pack.judged.items():
        was, value, stated = before.get(id_, BLANK), now.get(id_, BLANK), edit.record.value(id_).read
        # What two assessors agreed on rested on answers that their consensus may have changed.
        is_agreed = edit.held.base.of and id_ not in (*edit.held.thing.marks.value, *_record(edit).overrides)
        follows = stated in (was, BLANK) or (is_agreed and value)
        if id_ != changed and id_ in now and value not in (was, stated) and follows:
            _put(edit, id_, value and spelled(edit.record, id_, value), "by the rules")
            said.append(f"{title(subject)} is now {shown(edit.record, id_) or 'open'}")
            now = _derived(edit.record, _course(edit))
    return said
