import json
import random

import pytest

from rulebound import RuleboundError
from rulebound.review import log
from rulebound.rules.sources import shipped
from rulebound.rules.tree import ASSESSMENT
from rulebound.solver.cache import outline
from tests.desk import CONCEALED, EXAMPLES
from tests.reference import record

CHOSEN = [
    name
    for name in shipped()
    if outline(name).kind == ASSESSMENT and all(each.is_choice for each in outline(name).questions.values())
]


@pytest.mark.parametrize("pack", CHOSEN)
def test_whoever_answers_what_is_shown_breaks_no_rule_and_can_undo_it_all(opened, pack):
    desk, rng = opened(), random.Random(pack)
    number = desk.add(pack)
    blank = desk.form(number)
    for turn in range(200):
        controls = [each for each in desk.form(number).controls if each.choices]
        questions = [each for each in controls if not each.is_judgement]
        waiting = [each for each in controls if not each.text]
        # She also changes her mind a few times, once questions have come and gone.
        control = rng.choice(questions) if questions and turn in (6, 9, 12) else next(iter(waiting), None)
        if control is None:
            break
        allowed = [each for each in control.choices if each.label in control.gives] or control.choices
        desk.do("set", number, control.subject, rng.choice(allowed).value)
        faults = {code for code, _ in desk.found(number)}
        assert not faults & {"answered-when-skipped", "skipped-when-required"}, desk.checked(number).result
    assert not {"missing-answer", "missing-judgement", "judgement-undetermined"} & faults
    assert turn > 3
    while (step := log.to_undo(desk.file, number)) is not None:
        desk.do("undo", step.number)
    assert desk.form(number) == blank


def test_a_skipped_question_falls_away_and_comes_back_with_its_answer(desk):
    number = desk.number("Trial C")
    assert desk.values(number, "3.2", "3.3", "3.4", "D3") == ["N", "PY", "PN", "some_concerns"]
    said = desk.do("set", number, "3.1", "Y").what
    assert said == "Trial C/pain: 3.1 is Yes; 3.2, 3.3 and 3.4 no longer asked; D3 is now Low"
    assert "3.2" not in desk.controls(number) and desk.found(number) == []
    assert desk.controls(number)["D3"].because[0] == "3.1 is Yes."
    desk.do("set", number, "3.1", "NI")
    assert desk.values(number, "3.2", "3.3", "3.4", "D3") == ["N", "PY", "PN", "some_concerns"]


def test_a_question_that_is_newly_asked_is_blank_and_leaves_its_judgement_open(desk):
    number = desk.number("Trial A")
    desk.do("set", number, "3.1", "N")
    assert (
        desk.values(number, "3.2", "D3", "overall") == ["", "", ""]
        and desk.controls(number)["3.2"].is_lacking
    )
    desk.do("set", number, "3.2", "Y")
    assert desk.values(number, "D3", "overall") == ["low", "low"] and desk.found(number) == []


def test_a_fault_in_the_file_stays_until_she_takes_its_repair(desk):
    number = desk.number("Trial D")
    desk.do("set", number, "1.1", "PY")
    assert desk.found(number) == [("answered-when-skipped", "3.2"), ("overall-too-low", "overall")]
    assert [each[1:] for each in desk.controls(number)["3.2"].proposals] == [("No", "Not applicable", False)]
    desk.do("accept", number, "3.2")
    desk.do("accept", number, "overall")
    assert desk.found(number) == [] and desk.values(number, "overall") == ["some_concerns"]
    with pytest.raises(RuleboundError, match="no longer proposed"):
        desk.do("accept", number, "overall")


def test_a_published_judgement_is_not_moved_by_answers_that_are_filled_in_later(opened, write):
    desk = opened(write("a.csv", "Study,D1,D2,D3,D4,D5,Overall\nA,low,low,low,low,low,low"))
    desk.do("set", number := desk.number("A"), "1.2", "N")
    assert desk.values(number, "D1") == ["low"] and ("judgement-mismatch", "D1") in desk.found(number)


def test_a_departure_needs_its_reason_before_a_sign_off_which_any_change_takes_back(desk):
    number = desk.number("Trial B")
    desk.do("reject", number, "D2")
    assert (
        desk.controls(number)["D2"].proposals[0].is_rejected and desk.controls(number)["D2"].departure == ""
    )
    for action, text, said in (("sign", "", "Settle the findings at D2"), ("depart", "none", "no reason")):
        with pytest.raises(RuleboundError, match=said):
            desk.do(action, number, "D2", text)
    desk.do("depart", number, "D2", "Only two participants were left out.")
    desk.do("sign", number)
    assert desk.found(number) == [("override", "D2")] and desk.checked(number).held.signed.startswith(
        "first, 20"
    )
    desk.do("support", number, "1.1", "By computer.")
    assert not desk.checked(number).held.signed
    desk.undo()
    assert desk.checked(number).held.signed


def test_a_models_answer_is_marked_until_she_confirms_or_changes_it(opened, write, cli):
    desk = opened(write("out.jsonl", json.dumps(record(id="T", meta={"model": "m1"}))))
    number = desk.number("T")

    def marked():
        return {each.subject for each in desk.form(number).unconfirmed}

    before = marked()
    desk.do("confirm", number, "1.1")
    desk.do("set", number, "1.2", "PY")
    desk.do("set", number, "1.3", desk.values(number, "1.3")[0])
    assert before - marked() == {"1.1", "1.2", "1.3"} and "D1" in marked()
    with pytest.raises(RuleboundError, match="the model's"):
        desk.do("sign", number)
    assert "Made by a model, and not signed off: 1 record." in cli("audit", desk.path)[1]
    for section in desk.form(number).sections:
        desk.do("confirm-section", number, section.id)
    desk.do("sign", number)
    assert "signed off 1 of those 1" in desk.download("methods").data.decode()
    assert not marked() and "not signed off" not in cli("audit", desk.path)[1]


def test_a_quote_shows_in_its_context_and_audit_checks_it_against_the_kept_report(desk, cli):
    number = desk.number("Trial A")
    desk.do("quote", number, "1.2", CONCEALED)
    desk.do("support", number, "4.3", 'Quote: "Outcome assessors were not blinded to the allocation."')
    assert desk.controls(number)["1.2"].quotes[0].found is None
    desk.upload("report", "Trial A.txt", (EXAMPLES / "trial.txt").read_bytes())
    (cited,) = desk.controls(number)["1.2"].quotes
    assert cited.found.context[0].endswith("in blocks of four. ") and cited.found.place == "Methods"
    assert desk.found(number) == [("quote-altered", "4.3")]
    for flags in ((), ("--jobs", 2)):
        summary = json.loads(cli("audit", desk.path, "--format", "json", *flags)[1])["summary"]
        assert summary["findings"]["quote-altered"] == 1 and summary["metrics"]["quotes_found"]["k"] == 1
    desk.do("unquote", number, "1.2", cited.key)
    assert desk.controls(number)["1.2"].quotes == []
    desk.do("quote", other := desk.number("Trial E"), "1.2", CONCEALED)
    assert desk.found(other) == [("source-unavailable", None)]


def test_a_score_takes_numbers_and_refuses_what_is_none(opened):
    desk = opened()
    number = desk.add("curb-65")
    with pytest.raises(RuleboundError, match=r'takes a .*number.*not "old"'):
        desk.do("set", number, "age", "old")
    given = {"age": "70", "urea": "9", "systolic": "120", "diastolic": "80"}
    for control in desk.form(number).controls:
        if not control.is_judgement:
            desk.do(
                "set", number, control.subject, "no" if control.choices else given.get(control.subject, "18")
            )
    assert desk.checked(number).result.verdict == "consistent"
    assert "2" in [each.text for each in desk.form(number).controls if each.is_judgement]
    desk.do("set", number, "systolic", "110/50")
    assert desk.values(number, "systolic", "diastolic") == ["110", "50"]
    assert "3" in [each.text for each in desk.form(number).controls if each.is_judgement]
    assert [each.label for each in desk.controls(number)["confusion"].choices] == ["Yes", "No"]


def test_the_note_on_a_study_whose_results_differ_follows_the_changes(opened, write):
    desk = opened(write("a.csv", "Study,Outcome,1.1,1.2,1.3,D1\nA,pain,Y,Y,N,low\nA,death,PY,Y,N,low"))
    first, second = desk.number("A/pain"), desk.number("A/death")
    note = ("differs-within-study", "1.1")
    assert note in desk.found(second)
    desk.do("set", first, "1.1", "PY")
    assert note not in desk.found(second)
    desk.undo()
    desk.do("detail", second, "study", "B")
    assert note not in desk.found(second) and desk.checked(second).result.id == "B/death"


def test_an_answer_that_another_variant_lacks_is_unread_and_not_lost(opened):
    desk = opened()
    number = desk.add("rob2-crossover")
    desk.do("set", number, "S.1", "Y")
    desk.do("record-rules", number, value="rob2")
    assert ("unread", None) in desk.found(number)
    with pytest.raises(RuleboundError, match="another instrument"):
        desk.do("record-rules", number, value="rob1")
    desk.undo()
    assert desk.values(number, "S.1") == ["Y"]


def test_a_reason_is_for_one_judgement_and_a_sign_off_confirms_it(desk, cli):
    number = desk.number("Trial A")
    desk.do("set", number, "D4", "some_concerns")
    desk.do("depart", number, "D4", "The scale is not validated.")
    assert "1 departure from the algorithm awaits" in cli("audit", desk.path)[1]
    desk.do("sign", number)
    assert "Signed off: 1 departure" in cli("audit", desk.path)[1]
    desk.do("set", number, "D4", "high")
    assert desk.found(number) == [("judgement-mismatch", "D4")]


@pytest.mark.parametrize("meta", [{"model": "m1"}, {"assessor": "second"}])
def test_support_for_a_changed_value_goes_if_it_is_a_models_and_is_marked_if_a_persons(opened, write, meta):
    reasons = {"1.1": "By computer.", "1.2": "Probably hidden.", "D1": "So it is low."}
    desk = opened(write("a.json", json.dumps(record(meta=meta, reasons=reasons))))
    desk.do("set", number := desk.number("Trial A"), "1.2", "NI")
    found = [(each.support, each.supported) for each in map(desk.controls(number).get, reasons)]
    changed = [("", "")] * 2 if "model" in meta else [("Probably hidden.", "PY"), ("So it is low.", "low")]
    assert found == [("By computer.", ""), *changed]


def test_a_sign_off_of_quotes_lapses_when_their_report_goes(desk):
    report = desk.upload("report", "Trial A.txt", CONCEALED)
    desk.do("quote", number := desk.number("Trial A"), "1.2", CONCEALED)
    desk.do("sign", number)
    for action, thing in (("link", number), ("remove-file", report)):
        desk.do(action, thing)
        assert not desk.space.records()[0].signed
        desk.undo()
        assert desk.space.records()[0].signed
