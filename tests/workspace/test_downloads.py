import csv
import io
import json
import zipfile

import openpyxl
import pytest

from rulebound import RuleboundError, audit
from rulebound.reports.formats import FORMATS
from rulebound.workspace.downloads import OFFERS
from tests.desk import SECOND, TABLE
from tests.reference import record, shared


def members(data):
    archive = zipfile.ZipFile(io.BytesIO(data))
    return {name: archive.read(name) for name in archive.namelist() if "docProps" not in name}


def test_every_download_is_what_the_command_line_writes_from_the_review(opened, write, cli, tmp_path):
    weighted = [f"{line},{n or 'Weight'}" for n, line in enumerate(TABLE.splitlines())]
    desk = opened(write("one.csv", "\n".join(weighted)), write("two.csv", SECOND))
    desk.do("decide", desk.number("Trial A", "one"), "1.2", "N")
    commands = {name: ("audit", "--format", name) for name in FORMATS} | {
        "repairs": ("repair",),
        "repairs-jsonl": ("repair", "--format", "jsonl"),
        "comparison": ("compare",),
        "comparison-json": ("compare", "--format", "json"),
        "meeting": ("compare",),
    }
    for key, (command, *flags) in commands.items():
        name, data, _ = desk.download(key)
        assert cli(command, desk.path, *flags, "--output", tmp_path / name)[0] == 1
        # A page is headed by the files that were read.
        written = (tmp_path / name).read_bytes().replace(bytes(desk.path.name, "ascii"), b"one.csv, two.csv")
        assert members(data) == members(written) if data.startswith(b"PK") else data == written, key
    assert desk.download("explanations").data.decode() == cli("explain", desk.path)[1]
    cli(
        "audit",
        desk.path,
        "--plots",
        tmp_path / "plots",
        "--colours",
        "cochrane",
        "--no-marks",
        "--outcome",
        "pain",
    )
    drawn = members(desk.download("figures-svg", colours="cochrane", marks="no", outcome="pain").data)
    assert drawn == {
        each.name: each.read_bytes() for each in (tmp_path / "plots").glob("*.svg") if each.stem != "funnel"
    }
    assert members(desk.download("figures-png").data)["bars.png"].startswith(b"\x89PNG")
    assert members(desk.download("figures-pdf").data)["bars.pdf"].startswith(b"%PDF")
    assert "Assessments" in openpyxl.load_workbook(io.BytesIO(desk.download("form", rules="grade").data))
    for key in ("records", "review"):
        name, data, _ = desk.download(key)
        assert audit(write(name, data)).summary.verdicts == audit(desk.path).summary.verdicts
    tried = {*commands, "explanations", "form", "records", "review", "log", *OFFERS["Figures"]}
    assert tried == {key for offers in OFFERS.values() for key in offers}


def test_a_download_says_each_time_what_the_command_would_have_said(opened, write):
    desk = opened(write("one.csv", TABLE), write("two.csv", SECOND))
    for _ in range(2):
        assert any("no consensus" in each for each in desk.download("robvis").notices)
    with pytest.raises(RuleboundError, match='no result has the outcome "cure"'):
        desk.download("docx", outcome="cure")


def test_a_corrected_copy_has_her_changes_alone_and_says_what_it_cannot_hold(desk):
    desk.do("accept", number := desk.number("Trial B"), "D2")
    desk.do("support", number, "D2", "=1+1")
    name, data, notices = desk.download("copy", input=desk.input, suffix=".csv")
    rows = TABLE.splitlines()
    rows[2] = rows[2].replace("N,PY,Low,PY", "N,PY,High,PY").removesuffix("Low") + "High"
    assert (name, data.decode().splitlines()) == ("review-corrected.csv", rows)
    assert "lacks your changes to support" in notices[0]
    assert (
        "Trial B/mortality,D2,N3,Low,High,changed"
        in desk.download("changes", input=desk.input, suffix=".csv").data.decode()
    )
    logged = list(csv.DictReader(io.StringIO(desk.download("log").data.decode())))
    assert [(each["who"], each["part"], each["from"], each["to"]) for each in logged[1:]] == [
        ("first", "D2", "Low", "High"),
        ("first", "Overall (by the rules)", "Low", "High"),
        ("first", "support for D2", "", "'=1+1"),
    ]


def test_a_corrected_copy_of_the_real_excel_tool_reads_back_as_the_review(opened, write):
    desk = opened(shared("data/rob/human/hfnp.xlsm"))
    number = desk.space.records()[1].number
    desk.do("set", number, "1.2", "N")
    desk.do("set", number, "2.1", "N")
    desk.do("set", number, "2.2", "N")
    name, data, _ = desk.download("copy", input=desk.input, suffix=".xlsm")
    again = audit(write(name, data)).records[1]
    assert again.possible["D1"] == ["high"] and again.verdict == "consistent"


def test_repair_writes_a_review_as_a_form_that_holds_her_changes_too(desk, cli, tmp_path):
    desk.do("depart", desk.number("Trial B"), "D2", "Few were left out.")
    cli("repair", desk.path, "--output", tmp_path / "fixed.xlsx")
    summary = audit(tmp_path / "fixed.xlsx").summary
    assert summary.verdicts == {"consistent": 5} and summary.by_override == 1


def test_a_copy_takes_a_cleared_value_and_a_number_in_another_unit_than_its_column(opened, write):
    table = "id,confusion,BUN (mg/dL),respiratory rate,systolic,diastolic,age\nA,no,14,18,120,80,70"
    desk = opened(write("ward.csv", table), rules="curb-65")
    for subject, text in (("confusion", ""), ("urea", "8"), ("age", ""), ("diastolic", "70")):
        desk.do("set", desk.number("A"), subject, text)
    assert desk.download("copy", input=desk.input, suffix=".csv").data.endswith(b"A,,8 mmol/L,18,120,70,")


def test_tables_in_a_reply_are_copied_as_a_form(opened, write):
    rows = "".join(f"| {each} | Low |\n" for each in ("D1", "D2", "D3", "D4", "D5", "Overall"))
    desk = opened(write("reply.md", f"Here it is.\n\n| Domain | Judgement |\n|---|---|\n{rows}"))
    desk.do("set", desk.space.records()[0].number, "D1", "high")
    name, data, _ = desk.download("copy", input=desk.input, suffix=".xlsx")
    assert audit(write(name, data)).summary.verdicts == {"consistent": 1}


def test_a_review_of_several_instruments_is_exported_one_at_a_time(desk):
    claim = desk.add("claim", study="c1")
    desk.do("set", claim, "verdict", "unknown")
    desk.do("sign", claim)
    with pytest.raises(RuleboundError, match="Choose an instrument"):
        desk.download("robvis")
    assert len(desk.download("robvis", instrument="rob2").data.splitlines()) == 6
    written = json.loads(desk.download("records", instrument="claim").data)
    assert written["id"] == "c1" and written["meta"]["signed_off"].startswith("first")


@pytest.mark.parametrize("key", ["xlsx", "records"])
def test_what_was_not_read_is_still_so_when_a_download_is_audited(opened, write, key):
    sound = record()
    lines = [
        sound | {"id": "sound"},
        sound | {"id": "stray", "answers": sound["answers"] | {"6.1": "N"}},
        {
            "id": "rests on it",
            "judgements": dict.fromkeys(sound["judgements"], "low") | {"D6": "High", "overall": "high"},
        },
    ]
    desk = opened(write("replies.jsonl", "\n".join([*map(json.dumps, lines), '{"answers": {"1.1": "Y"'])))
    name, data, _ = desk.download(key)
    before, after = audit(desk.path).records, audit(write(name, data)).records
    assert [each.verdict for each in after] == ["consistent", "incomplete", "incomplete", "unreadable"]
    for old, new in zip(before[:3], after, strict=False):
        for first, again in zip(old.findings, new.findings, strict=True):
            assert again.message.startswith(first.message.removesuffix("."))
    assert "JSON is cut off" in after[3].findings[0].message


def test_the_methods_paragraph_counts_a_departure_that_a_consensus_shares_once(opened, write):
    desk = opened(write("one.csv", TABLE), write("two.csv", SECOND))
    for assessor in ("one", "two"):
        desk.do("depart", desk.number("Trial B", assessor), "D2", "Few were left out.")
    text = desk.download("methods").data.decode()
    assert (
        "We assessed 5 results" in text and "We checked 10 assessments, counting each assessor's own" in text
    )
    assert "In the final results, 1 judgement departed from the algorithm by a recorded reason." in text
