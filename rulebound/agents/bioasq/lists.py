"""A list: an analyst, a reasoner, a verifier and a supervisor."""

from rulebound.agents.bioasq.task import MAX_LENGTH, Task
from rulebound.agents.checking import feedback
from rulebound.agents.prompting import CONFIDENCE, fields, list_of, one_of, text_of

ACCEPTED_FROM = 0.7
_REVIEW = fields(
    status=one_of(("supported", "needs revision", "unsupported")), confidence=CONFIDENCE, comment=text_of(200)
)


def answer_list(task: Task) -> list[str] | None:
    ask, size = task.asker.ask, task.method.list_size
    schema = fields(items=list_of(text_of(MAX_LENGTH), min(MAX_LENGTH, size * 2)))
    analysed = (
        ask("bioasq/analyst", fields(facts=list_of(text_of(150), size)), **task.shown)
        if task.uses("agents")
        else None
    )
    facts = "".join(f"- {each}\n" for each in analysed["facts"]) if analysed else ""
    found = ask(
        "bioasq/reasoner", schema, facts=facts and f"\nAn analyst noted:\n{facts}", size=size, **task.shown
    )
    items = list(task.distinct(found["items"]).values()) if found else []
    if not items or not task.uses("agents"):
        return items or None
    review = ask("bioasq/verifier", _REVIEW, items="; ".join(items), **task.shown)
    errors = task.errors(items)
    is_accepted = bool(
        review and review["status"] == "supported" and review["confidence"] >= ACCEPTED_FROM and not errors
    )
    task.meta |= {"review": dict(review or {}), "accepted_as_it_was": is_accepted}
    if is_accepted:
        return items
    said = {
        "status": review["status"] if review else "unchecked",
        "comment": review["comment"] if review else "none",
    }
    final = ask(
        "bioasq/supervisor", schema, items="; ".join(items), feedback=feedback(errors), **said, **task.shown
    )
    return (list(task.distinct(final["items"]).values()) if final else items) or None
