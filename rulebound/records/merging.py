"""Several assessments of one result are merged into one, as far as they agree or a consensus decides."""

from collections.abc import Sequence
from typing import cast

from msgspec.structs import replace

from rulebound.records.assessment import AS_READ, BEFORE, Assessment
from rulebound.records.naming import agreed_weight, assessor_of, result_id
from rulebound.records.record import Evidence
from rulebound.records.values import BLANK, NO_VALUE, Value
from rulebound.rules.tree import NA


def merged(final: Assessment | None, own: Sequence[Assessment]) -> tuple[Assessment, list[str]]:
    """Gives the record, and what stays in dispute. A consensus may give only what was disputed."""
    lead = final if final and any(each.read for each in final.values.values()) else None
    base = lead or max(own, key=lambda each: len(each.rules.pack.subjects))
    values: dict[str, Value] = {}
    disputed = []
    for id_ in base.rules.pack.subjects:
        given = [each.value(id_) for each in own if each.value(id_).read != BLANK]
        if lead and (lead.value(id_).read != BLANK or _has_own_answers(lead, id_)):
            values[id_] = lead.value(id_)
        elif len({each.read for each in given}) > 1:
            values[id_] = NO_VALUE
            disputed.append(id_)
        elif given:
            values[id_] = given[0]
    # Where the consensus has no words of its own, only those of an assessor who gave its value support it.
    reasons, overrides, evidence = dict[str, str](), dict[str, str](), dict[str, Evidence]()
    for each in (*own, *filter(None, [final])):
        alike = {id_ for id_, value in values.items() if each is final or each.value(id_).read == value.read}
        for id_, text in each.reasons.items():
            if id_ in alike and text not in (before := "" if each is final else reasons.get(id_, "")):
                reasons[id_] = f"{before}\n{text}".strip()
        overrides |= {id_: text for id_, text in each.overrides.items() if id_ in alike}
        evidence |= {id_: cited for id_, cited in each.evidence.items() if id_ in alike}
    weight = (final and agreed_weight([final])) or agreed_weight(own)
    meta = {key: value for key, value in base.meta.items() if key not in ("group", "assessor", AS_READ)}
    meta[BEFORE] = _before(final, own)
    meta |= {"weight": weight} if weight else {}
    record = replace(
        base,
        id=result_id(base),
        answers={id_: each for id_, each in values.items() if id_ in base.rules.pack.questions},
        judgements={id_: each for id_, each in values.items() if id_ in base.rules.pack.judged},
        reasons=reasons,
        overrides=overrides,
        evidence=evidence,
        remarks=list(dict.fromkeys(text for each in (base, *own) for text in each.remarks)),
        meta=meta,
    )
    return record, disputed


def _has_own_answers(final: Assessment, subject: str) -> bool:
    """In a domain that the consensus answers in full, a blank is a question that it skips."""
    pack = final.rules.pack
    if subject not in pack.questions or not pack.asking(subject):
        return False
    always = [each for each in pack.inputs(pack.questions[subject].domain) if not pack.asking(each.id)]
    return all(final.value(each.id).read not in (BLANK, NA) for each in always)


def _before(final: Assessment | None, own: Sequence[Assessment]) -> dict[str, dict[str, str]]:
    """Gives what each assessor had judged before the consensus, whatever they have changed since."""
    kept = final.meta.get(BEFORE) if final else None
    found = {}
    for each in own:
        # A consensus with no such account came with the file, and so is older than any change.
        earlier = kept.get(assessor_of(each)) if isinstance(kept, dict) else final and each.meta.get(AS_READ)
        is_judgements = isinstance(earlier, dict) and all(isinstance(one, str) for one in earlier.values())
        found[assessor_of(each)] = cast(dict[str, str], earlier) if is_judgements else each.stated
    return found
