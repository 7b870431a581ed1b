"""Questions to records, and records to a submission."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from rulebound.agents.bioasq.batch import Question
from rulebound.agents.bioasq.factoid import MAX_ANSWERS, answer_factoid
from rulebound.agents.bioasq.lists import answer_list
from rulebound.agents.bioasq.task import MAX_LENGTH, Method, Task
from rulebound.agents.bioasq.yesno import answer_yesno
from rulebound.agents.checking import failed
from rulebound.agents.prompting import fields, text_of

MAX_WORDS = 200
NO_ANSWER = "No answer was found."
PLACEHOLDER = f"{NO_ANSWER} The exact answer is a placeholder, because the format requires one."


def _answer_summary(task: Task) -> str | None:
    found = task.asker.ask("bioasq/summary", fields(summary=text_of(1400)), **task.shown)
    return " ".join(found["summary"].split()[:MAX_WORDS]) or None if found else None


_STRATEGIES: dict[str, Callable[[Task], Any]] = {
    "yesno": answer_yesno,
    "factoid": answer_factoid,
    "list": answer_list,
    "summary": _answer_summary,
}


def answer(question: Question, method: Method) -> dict[str, Any]:
    if question.fault:
        return failed(question.id, method.checks.rules, question.fault, {})
    task = Task(question, method)
    lack = "has no text" if not question.body else "has no snippets" if not question.snippets else ""
    found = None if lack else _STRATEGIES[question.type](task)
    if found is None:
        task.meta["unfinished"] = f"The question {lack}." if lack else "No model gave an answer."
        task.meta["submitted"] = (
            'The submission has the placeholder "yes".' if question.type == "yesno" else None
        )
    return method.checks.stored(question.id, task.body(found), task.asker.meta() | task.meta)


def submission(records: Sequence[dict[str, Any]]) -> dict[str, Any]:
    return {"questions": [_entry(each) for each in records if "error" not in each]}


def _entry(record: dict[str, Any]) -> dict[str, Any]:
    kind, found = record["type"], record["answer"]
    entry = {
        "id": record["id"],
        "type": kind,
        "body": record["question"],
        "ideal_answer": "" if found else NO_ANSWER,
    }
    if kind == "summary":
        return entry | {"ideal_answer": found or NO_ANSWER}
    if kind == "yesno":
        return entry | (
            {"exact_answer": found} if found else {"exact_answer": "yes", "ideal_answer": PLACEHOLDER}
        )
    return entry | {"exact_answer": [[text] for text in found or ()]}


def format_faults(document: dict[str, Any]) -> Iterator[str]:
    """Where a submission breaks the challenge's rules of form."""
    seen = set()
    for entry in document["questions"]:
        id_, exact = entry["id"], entry.get("exact_answer")
        most = {"factoid": MAX_ANSWERS, "list": MAX_LENGTH}.get(entry["type"])
        faults = {
            "its id is repeated": id_ in seen,
            f"its ideal answer has more than {MAX_WORDS} words": len(entry["ideal_answer"].split())
            > MAX_WORDS,
            "its answer is not yes or no": entry["type"] == "yesno" and exact not in ("yes", "no"),
            f"it has more than {most} answers": most and len(exact) > most,
            f"an answer is not one text of at most {MAX_LENGTH} characters": most
            and not all(
                isinstance(each, list) and len(each) == 1 and 0 < len(each[0]) <= MAX_LENGTH for each in exact
            ),
        }
        seen.add(id_)
        yield from (f"{id_}: {text}." for text, applies in faults.items() if applies)
