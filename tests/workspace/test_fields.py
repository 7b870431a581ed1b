import json
from pathlib import Path

import pytest

from rulebound import RuleboundError
from tests.desk import CONCEALED, EXAMPLES

RELEASED = Path(__file__).parents[1] / "released" / "2"


def test_a_claims_finding_stands_at_its_premise_with_the_repair(opened):
    desk = opened(EXAMPLES / "claims.jsonl")
    number = desk.number("against-ontology")
    premise = desk.form(number).sections[1]
    assert [each.code for each in premise.findings] == ["premise-contradicts-ontology"]
    desk.do("accept", number, premise.proposals[0].subject)
    controls = desk.controls(number)
    assert controls["premises[p1].holds"].text == "true" and not controls["premises[p1].holds"].is_models
    assert controls["verdict"].is_models and controls["verdict"].findings
    desk.do("set", number, "verdict", "supported")
    assert desk.checked(number).result.verdict == "consistent"


def test_a_claim_is_built_from_nothing_and_a_selected_sentence_grounds_its_premise(opened):
    desk = opened()
    number = desk.add("claim-grounded")
    desk.upload("report", "paper.txt", (EXAMPLES / "trial.txt").read_bytes(), number)
    for _ in range(2):
        desk.do("add-member", number, "premises")
    desk.do("remove-member", number, "premises[p1]")
    typed = {"text": "Allocation was concealed.", "holds": "yes", "stance": "supports", "confidence": "0.8"}
    for name, text in typed.items():
        desk.do("set", number, f"premises[p2].{name}", text)
    desk.do("set", number, "verdict", "supported")
    assert ("premise-ungrounded", "p2") in desk.found(number)
    desk.do("quote", number, "premises[p2]", CONCEALED)
    assert desk.found(number) == []
    (premise,) = json.loads(desk.download("records").data)["premises"]
    assert premise == typed | {"id": "p2", "holds": True, "confidence": 0.8, "quotes": [CONCEALED]}
    with pytest.raises(RuleboundError, match="from 0 to 1"):
        desk.do("set", number, "premises[p2].confidence", "3")


def test_an_answers_entities_are_typed_with_bars(opened, write):
    given = {"question": "Q?", "snippets": [{"text": "She had a fever and a cough."}], "answer": ["seizure"]}
    desk = opened(write("a.jsonl", json.dumps(given)))
    number = desk.number("a")
    assert desk.checked(number).result.verdict == "inconsistent"
    desk.do("set", number, "answer", "fever | cough")
    assert desk.checked(number).held.item.conclusions() == ["fever", "cough"] and desk.found(number) == []


def test_a_document_is_edited_by_its_fields_or_whole(opened):
    desk = opened(RELEASED / "document.jsonl", rules=RELEASED / "document.dl")
    number = desk.number("document.jsonl:3")
    assert desk.controls(number)["lines[1].amount"].findings
    desk.do("set", number, "lines[1].amount", "3")
    assert [code for code, _ in desk.found(number)] == ["wrong-total"]
    for text, said in (("{", "Line 1"), ("[]", "one JSON object"), ('{"x": 1}', "unreadable")):
        with pytest.raises(RuleboundError, match=said):
            desk.do("whole", number, value=text)
    desk.do("whole", number, value='{"lines": [{"amount": 4}], "total": 4}')
    assert desk.checked(number).result.verdict == "consistent"
    empty = desk.add("own:invoice")
    assert list(desk.controls(empty)) == ["discount", "total"]
