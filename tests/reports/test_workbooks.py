"""A table that rulebound made for some records is audited again."""

import json

import openpyxl
import pytest

import rulebound
from tests.reference import record


def test_an_annotated_workbook_has_an_unreadable_row_once_and_any_number_of_unread_parts(
    cli, write, tmp_path
):
    table = write("t.csv", "B,L,L,L,L,L,L\nStudy,D1,D2,D3,D4,D5,Overall\nA,L,L,L,L,L,L\n")
    many = write("r.json", json.dumps(record() | {"unread": [f"part {n} " * 200 for n in range(300)]}))
    cli("audit", table, many, "--output", tmp_path / "out.xlsx")
    before, after = (
        rulebound.audit(each).summary.verdicts for each in ([table, many], tmp_path / "out.xlsx")
    )
    assert before == after == {"consistent": 1, "unreadable": 1, "incomplete": 1}


@pytest.mark.parametrize(
    "header", ["Not read by rulebound", "NOT READ BY RULEBOUND", "Not.read.by.rulebound"]
)
def test_a_row_is_not_consistent_until_its_list_of_unread_parts_is_emptied(cli, write, header):
    rows = [f"S{n},L,L,L,L,L,L," for n in range(12)]
    rows += ["Kept,L,L,L,L,L,L,a second table", "Lost,,,,,,,it is cut off."]
    path = write("t.csv", "\n".join([f"Study,D1,D2,D3,D4,D5,Overall,{header}", *rows]))
    assert [each.verdict for each in rulebound.audit(path).records] == [
        *["consistent"] * 12,
        "incomplete",
        "unreadable",
    ]
    assert cli("layout", path, "--output", saved := path.with_suffix(".json"))[0] == 0
    assert rulebound.audit(path, map=saved).summary.verdicts == rulebound.audit(path).summary.verdicts


def outcomes(path, **options):
    return sorted((each.id, each.rules, each.verdict) for each in rulebound.audit(path, **options).records)


@pytest.mark.parametrize("names_its_packs", [True, False])
def test_each_sheet_of_an_annotated_workbook_is_read_with_its_own_pack(cli, write, tmp_path, names_its_packs):
    two = dict.fromkeys(("D1", "D2", "overall"), "some concerns") | dict.fromkeys(("D3", "D4", "D5"), "low")
    records = [
        {"id": "plain", "judgements": two},
        {"id": "stricter", "rules": "rob2-two-concerns-high", "judgements": two},
        {
            "id": "ward",
            "rules": "curb-65",
            "answers": {"confusion": "yes", "age": 80},
            "judgements": {"score": 0},
        },
    ]
    path, copy = write("mixed.jsonl", "\n".join(map(json.dumps, records))), tmp_path / "out.xlsx"
    cli("audit", path, "--output", copy)
    book = openpyxl.load_workbook(copy)
    if names_its_packs:
        book["curb-65"].title = book["About this audit"]["C4"].value = "Ward"
    else:
        book["About this audit"].delete_rows(2, 3)
    book.save(copy)
    assert outcomes(copy) == outcomes(path)
    assert [verdict for _, _, verdict in outcomes(copy)] == ["consistent", "inconsistent", "inconsistent"]


@pytest.mark.parametrize(
    ("command", "name"), [("audit", "a.xlsx"), ("repair", "r.xlsx"), ("repair", "r.csv")]
)
def test_a_table_that_is_made_for_records_names_their_models(cli, write, tmp_path, command, name):
    records = [record() | {"id": "Ames", "meta": {"model": model}} for model in ("m1", "=m2")]
    cli(command, write("r.jsonl", "\n".join(map(json.dumps, records))), "--output", tmp_path / name)
    assert "language models =m2 (1) and m1 (1)" in cli("audit", tmp_path / name, "--format", "methods")[1]
    assert rulebound.audit(tmp_path / name).summary.findings == {}
