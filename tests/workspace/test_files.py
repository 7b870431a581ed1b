import json

import pytest

from rulebound import InputError, RuleboundError, audit
from rulebound.review.format import INPUT
from rulebound.workspace import holdings
from rulebound.workspace.questions import questions
from tests.desk import CODED, EXAMPLES, SECOND, TABLE, Desk
from tests.reference import record, shared

REPORT = (EXAMPLES / "trial.txt").read_bytes()


def outcome(report):
    def said(finding):
        return finding.code, finding.subject, finding.severity, finding.expected

    return [
        (each.rules, each.verdict, each.possible, list(map(said, each.findings))) for each in report.records
    ]


@pytest.mark.parametrize(
    "name",
    "human/galenos-taar1.xlsx human/hfnp.xlsm human/robvis-cluster.csv wild/depression-trials.xlsx"
    " wild/depression-reviews.xlsx wild/metapsy.csv wild/rob1-prefixed.xlsx llm".split(),
)
def test_a_new_review_audits_as_its_real_file_does(opened, name):
    path = shared(f"data/rob/{name}")
    assert outcome(audit(opened(path).path)) == outcome(audit(path))


def test_empty_columns_of_judgements_stay_gaps_in_a_review(opened, write):
    path = write("a.csv", TABLE.replace("Low", "").replace("Some concerns", ""))
    assert outcome(audit(opened(path).path)) == outcome(audit(path))
    assert audit(path).records[0].verdict == "incomplete"


def test_an_edited_pack_is_noticed_and_taking_it_lapses_the_sign_offs(opened, write):
    pack = write("mine.dl", 'format 1. pack "mine" extends "rob2".')
    desk = opened(write("a.csv", TABLE), rules=pack)
    desk.do("sign", number := desk.number("Trial A"))
    pack.write_text('format 1. pack "mine" extends "rob2-one-concern-low".')
    assert "has changed" in opened().space.warnings[0] and desk.checked(number).held.signed
    assert opened(rules=pack).space.warnings == [] and not desk.checked(number).held.signed


def test_a_new_review_keeps_all_that_was_read_and_what_could_not_be(opened, write):
    noted = record(
        id="A", evidence={"D1": {"quotes": ["Q."], "sentences": [2]}}, overrides={"D2": "It is unusual."}
    )
    lines = [
        json.dumps(noted | {"meta": {"n": 10**30}}),
        '{"answers": {"1.1": "Y", "9.9": "N"}}',
        '{"answers": ',
    ]
    path = write("a.jsonl", "\n".join(lines))
    desk = opened(path)
    assert outcome(audit(desk.path)) == outcome(audit(path))
    assert json.loads(desk.download("records").data.splitlines()[0]).items() >= noted.items()
    unread, broken = desk.number("a.jsonl:2"), desk.number("a.jsonl:3")
    assert [held.number for held, _ in holdings.doubts(desk.space, desk.input)] == [unread, broken]
    desk.do("dismiss", unread)
    assert ("unread", None) not in desk.found(unread)
    desk.do("record-rules", broken, value="rob2")
    desk.do("set", broken, "1.2", "N")
    assert desk.values(broken, "D1") == ["high"]
    desk.do("remove-record", broken)
    assert "Removed from the review: 1 record." in [each.message for each in audit(desk.path).notices]


def test_her_answers_on_columns_and_codes_become_a_map_and_her_changes_outlast_them(opened, write):
    path = write("coded.csv", CODED)
    desk = opened(path)
    asked = questions(desk.file, desk.file.thing(desk.input))
    assert [each.label for each in asked.open_columns] == ["seq_gen", "final"]
    assert [each.text for each in asked.codes] == ["1", "2", "3"]
    assert audit(desk.path).summary.verdicts == {"unreadable": 1}
    for code, meaning in (("1", "low"), ("2", "some_concerns"), ("3", "high")):
        desk.do("code", desk.input, f"judgements:{code}", meaning)
    desk.do("column", desk.input, "seq_gen", "D1")
    desk.do("support", number := desk.number("Birch"), "D2", "Open label.")
    desk.do("column", desk.input, "final", "overall")
    assert desk.found(number) == [("overall-too-low", "overall")]
    assert desk.controls(number)["D2"].support == "Open label."
    assert outcome(audit(path, map=json.loads(desk.download("map", input=desk.input).data))) == outcome(
        audit(desk.path)
    )
    desk.undo()
    assert desk.values(number, "overall") == [""]
    with pytest.raises(RuleboundError, match="which has changes"):
        for code in "123":
            desk.do("code", desk.input, f"judgements:{code}", "")
    assert desk.controls(number)["D2"].support == "Open label."


def test_a_code_may_mean_one_thing_in_an_answer_and_another_in_a_judgement(opened, write):
    desk = opened(write("a.csv", "Study,1.1,1.2,1.3,D1\nA,1,1,2,1\nB,1,2,2,2"))
    for code, meaning in {
        "answers:1": "Y",
        "answers:2": "N",
        "judgements:1": "low",
        "judgements:2": "high",
    }.items():
        desk.do("code", desk.input, code, meaning)
    assert desk.values(desk.number("B"), "1.1", "1.2", "D1") == ["Y", "N", "high"]


def test_a_review_opens_without_its_input_and_without_the_files_of_its_pack(opened, write):
    base = write("packs/base/mine.dl", 'format 1. pack "base" extends "rob2-one-concern-low".')
    pack = write("packs/mine.dl", 'format 1. pack "mine" extends "base/mine.dl".')
    path = write("a.csv", TABLE)
    desk, before = opened(path, rules=pack), outcome(audit(path, pack))
    for each in (base, pack, path):
        each.unlink()
    assert outcome(audit(desk.path)) == before != outcome(audit(EXAMPLES / "review.csv", "rob2"))
    with pytest.raises(InputError, match="keeps its own rules"):
        audit(desk.path, "rob1")


def test_a_reviews_own_overall_rule_is_suggested_and_holds_for_each_design(opened, write):
    rows = [f"S{n},low,{'low' if n else ''},some concerns,low,low,low,low" for n in range(3)]
    desk = opened(write("a.csv", "\n".join(["Study,D1,DS,D2,D3,D4,D5,Overall", *rows])))
    assert "rob2-one-concern-low" in holdings.advice(desk.space)[0]
    desk.do("rules", desk.input, value="rob2-one-concern-low")
    report = audit(desk.path)
    assert report.summary.verdicts == {"consistent": 3} and len(report.packs) == 2


def test_a_file_that_changed_replaces_its_earlier_self_only_if_no_work_would_be_lost(desk, write):
    path = write("review.csv", TABLE)
    steps = desk.file.last_step
    assert Desk(desk.path, path).file.last_step == steps
    again = Desk(desk.path, write("review.csv", SECOND))
    number = again.number("Trial A")
    assert len(again.space.records()) == 5 and again.values(number, "D1") == ["high"]
    assert "assessor" not in again.checked(number).held.item.meta
    again.do("accept", number, "overall")
    last = Desk(desk.path, write("review.csv", TABLE))
    assert "has changed since" in last.space.warnings[0] and last.values(number, "overall") == ["high"]


def test_what_is_no_file_of_assessments_is_refused_and_costs_a_folder_only_itself(desk, write, tmp_path):
    cases = (("input", "a.pdf", b"%PDF-1.4", "it is a PDF"), ("report", "a.pdf", b"%PDF-1.4", "a.pdf: "))
    cases += (
        ("input", "review.csv", TABLE, "already"),
        ("input", "b.review", desk.file.copy(), "it is a review"),
    )
    for kind, name, data, said in cases:
        with pytest.raises(RuleboundError, match=said):
            desk.upload(kind, name, data)
    write("folder/empty.csv", "")
    write("folder/second.csv", SECOND)
    again = Desk(desk.path, tmp_path / "folder")
    assert list(again.file.names(INPUT).values()) == ["review.csv", "second.csv"]
    assert again.space.warnings == ["Not added: empty.csv: the file is empty."]


def test_a_report_is_linked_only_to_a_study_that_it_is_surely_of(opened, write):
    studies = ("Alder 2019", "Alder 2020", "Birch 2021", "Cedar", "Trial A")
    desk = opened(
        write(
            "a.csv", "\n".join(["Study,D1,D2,D3,D4,D5", *(f"{each},low,low,low,low,low" for each in studies)])
        )
    )
    for name in (
        "Alder et al 2019 - Walking.txt",
        "Alder 2020a.txt",
        "../birch_2021.txt",
        "A trial of cedar.txt",
    ):
        desk.upload("report", name, REPORT + name.encode())
    linked = [each.report and each.report.name for each in desk.space.records()]
    assert linked == ["Alder et al 2019 - Walking.txt", None, "birch_2021.txt", None, None]
