import json

import pytest

from rulebound import RuleboundError, audit
from rulebound.review import log
from rulebound.review.log import Author, Conflict
from rulebound.workspace.consensus import consensus
from tests.desk import SECOND, TABLE
from tests.reference import record


@pytest.fixture
def two(opened, write):
    return opened(write("one.csv", TABLE), write("two.csv", SECOND))


def disputes(desk):
    found = consensus(desk.space).meetings
    return [
        (meeting.pair.name[:7], each.title, each.decision) for meeting in found for each in meeting.disputes
    ]


def test_decisions_make_a_whole_consensus_that_the_exports_take(two):
    assert [each[:2] for each in disputes(two)] == [
        ("Trial A", "1.2"),
        ("Trial A", "D1"),
        ("Trial A", "1.1"),
        ("Trial C", "1.1"),
    ]
    first = two.number("Trial A", "one")
    two.do("support", two.number("Trial A", "two"), "1.2", "Envelopes were open.")
    two.do("decide", first, "1.2", "N")
    assert [each[2] for each in disputes(two)] == ["No", "High", "", "High", ""]
    two.do("decide", first, "1.1", "Y")
    final = two.number("Trial A", "Consensus")
    assert two.values(final, "1.1", "2.6", "overall") == ["Y", "Y", "high"] and two.found(final) == []
    assert two.controls(final)["1.2"].support == "Envelopes were open." and two.values(first, "1.2") == ["Y"]
    assert "Trial A/mortality,High,Low,Low,Low,Low,High" in two.download("robvis").data.decode()
    assert audit(two.path).summary.records == 11
    two.undo()
    two.undo()
    assert len(two.space.records()) == 10 and not any(each[2] for each in disputes(two))


def test_an_assessors_later_change_reopens_the_consensus_and_takes_back_its_sign_off(two):
    first = two.number("Trial C", "one")
    two.do("decide", first, "1.1", "PY")
    two.do("sign", final := two.number("Trial C", "Consensus"))
    two.do("set", first, "5.2", "N")
    assert ("Trial C", "5.2", "") in disputes(two)
    assert two.values(final, "5.2") == [""] and not two.checked(final).held.signed


def test_a_decision_from_a_stale_tab_is_refused(two):
    first, seen = two.number("Trial A", "one"), two.file.last_step
    two.do("decide", first, "1.2", "N", Author("first", "a", seen))
    with pytest.raises(Conflict):
        two.do("decide", first, "1.2", "Y", Author("second", "b", seen))


def test_a_model_is_an_assessor_and_near_names_are_only_suggested(opened, write):
    models = [
        record({"1.1": "PY"}, id=name, meta={"model": "m1"})
        for name in ("Trial A/mortality", "Trial E 2020/mortality")
    ]
    desk = opened(write("ours.csv", TABLE), write("out.jsonl", "\n".join(map(json.dumps, models))))
    found = consensus(desk.space)
    assert [each.assessors for each in found.meetings] == [["ours", "m1"]]
    assert ("Trial E/mortality", "Trial E 2020/mortality") in found.report["near_matches"]
    desk.do("detail", desk.number("Trial E 2020"), "study", "Trial E")
    assert consensus(desk.space).report["paired"] == 2


def test_what_assessors_change_after_a_decision_hides_neither_it_nor_their_first_agreement(two):
    before = "before any consensus they agreed on 24 of 25 domain judgements"
    two.do("decide", two.number("Trial A", "one"), "1.2", "NI")
    for subject in ("1.1", "1.2"):
        two.do("set", two.number("Trial A", "two"), subject, "Y")
    assert ("Trial A", "1.2", "No information") in disputes(two)
    assert before in two.download("methods").data.decode()


def test_a_new_name_goes_to_both_assessors_and_their_consensus(two):
    two.do("side", two.number("Trial A", "one"), value="second")
    assert [each[2] for each in disputes(two)][:3] == ["No", "High", "Probably yes"]
    two.do("detail", two.number("Trial A", "one"), "study", "Trial Z")
    exported = two.download("robvis").data.decode()
    assert "Trial Z/mortality,High" in exported and "Trial A" not in exported


def test_assessors_who_agree_get_a_consensus_to_sign_off(two):
    assert len(consensus(two.space).agreed) == 3
    two.do("agree")
    two.do("sign", two.number("Trial E", "Consensus"))
    assert consensus(two.space).agreed == [] and len(two.space.records()) == 13


def test_a_person_is_paired_with_a_model_that_named_neither_itself_nor_the_study(opened, write):
    desk = opened(
        write("out.json", json.dumps({"answers": record()["answers"], "meta": {"outcome": "pain"}}))
    )
    number = desk.add(study="out.json:1", outcome="pain", assessor="second")
    desk.do("set", number, "1.1", "N")
    assert consensus(desk.space).report["paired"] == 1
    said = desk.download("methods").data.decode()
    assert (
        "We assessed 1 result" in said
        and "A language model, which the records do not name, was the assessor of 1" in said
    )


def test_a_shared_outcome_does_not_make_two_studies_look_alike(opened, write):
    one, other = (
        TABLE.replace("Trial E,mortality", f"{name},all-cause mortality at a year")
        for name in ("Alder 2001", "Birch 2018")
    )
    assert consensus(opened(write("a.csv", one), write("b.csv", other)).space).report["near_matches"] == []


def with_assessors(*rows):
    lines = (f"{study},{name},{d1},low,low,low,low,{d1}" for study, name, d1 in map(str.split, rows))
    return "\n".join(["Study,Assessor,D1,D2,D3,D4,D5,Overall", *lines])


def test_a_third_assessors_dissent_is_a_disagreement_to_decide(opened, write):
    desk = opened(write("a.csv", with_assessors("A R1 low", "A R2 low", "A R3 high")))
    assert disputes(desk) == [("A", "D1", ""), ("A", "Overall", "")] and consensus(desk.space).alone == []
    desk.do("decide", desk.number("A", "R1"), "D1", "high")
    assert disputes(desk) == [("A", "D1", "High"), ("A", "Overall", "High")]
    desk.do("detail", desk.number("A", "R2"), "assessor", "R4")
    assert "3 assessors (R1, R3 and R4)" in desk.download("methods").data.decode()


def test_a_result_that_an_assessor_has_twice_is_pointed_out_and_no_renaming_makes_one(opened, write):
    desk = opened(
        write("a.csv", with_assessors("A R1 low", "A R1 high", "A R2 low", "B R1 low", "B R2 high"))
    )
    assert [each.label for each in consensus(desk.space).repeated] == ["A (R1)"] * 2
    assert "4 results of 2 studies" in desk.download("methods").data.decode()
    for name, text in (("study", "a"), ("assessor", "R1")):
        with pytest.raises(RuleboundError, match="in the review already"):
            desk.do("detail", desk.number("B", "R2"), name, text)


def test_a_consensus_from_the_file_keeps_the_agreement_that_the_file_had(opened, write):
    desk = opened(write("a.csv", with_assessors("A R1 low", "A R2 high", "A Consensus low")))
    desk.do("set", desk.number("A", "R2"), "D1", "low")
    assert "they agreed on 4 of 5" in desk.download("methods").data.decode()


def test_the_log_tells_assessors_apart_and_undo_on_ones_page_is_for_her_own_change(two):
    second = two.number("Trial A", "two")
    assert two.do("support", second, "1.1", "Unclear.").what.startswith("Trial A/mortality (two): ")
    assert (
        two.do("decide", two.number("Trial A", "one"), "1.1", "Y").what
        == "Trial A/mortality (Consensus): 1.1 is Yes"
    )
    assert "support" in log.to_undo(two.file, second).what
