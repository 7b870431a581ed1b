"""What each release wrote, kept as it was, still opens whole. A folder is named for its formats' version."""

import json
from pathlib import Path

import pytest

from rulebound import Repair, Report, audit
from tests.desk import Desk
from tests.workspace.sample_review import contents

RELEASED = Path(__file__).parent / "released"
# tests/agents/test_run_logs.py replays the run logs. A folder without a report has only those.
FOLDERS = pytest.mark.parametrize(
    "folder",
    sorted(each.parent for each in RELEASED.glob("*/report.json")),
    ids=lambda each: each.name,
)


def holds(now, then):
    """A later release may add keys, change a pack, and reword a message."""
    if isinstance(then, dict):
        return all(key in now and (key == "message" or holds(now[key], value)) for key, value in then.items())
    if isinstance(then, str) and then.startswith("sha256:"):
        return now.startswith("sha256:")
    return len(now) == len(then) and all(map(holds, now, then)) if isinstance(then, list) else now == then


@FOLDERS
def test_a_report_and_repairs_open_and_are_made_again(folder, monkeypatch):
    monkeypatch.chdir(folder)
    stored = Path("report.json").read_text()
    for report in (Report.model_validate_json(stored), audit("review.csv")):
        assert holds(report.model_dump(mode="json"), json.loads(stored))
    repairs = Path("repairs.jsonl").read_text().splitlines()
    assert all(
        holds(Repair.model_validate_json(each).model_dump(mode="json"), json.loads(each)) for each in repairs
    )
    assert audit("repairs.jsonl").summary.verdicts == {"consistent": 5}


@pytest.mark.parametrize(
    "path", sorted(RELEASED.glob("*/*.dl")), ids=lambda each: f"{each.parent.name}/{each.name}"
)
def test_a_pack_still_proves(cli, path):
    assert cli("rules", "check", path)[0] == 0


def test_records_of_packs_in_format_2_keep_their_verdicts():
    for name in ("numbers", "document"):
        report = audit(RELEASED / "2" / f"{name}.jsonl", str(RELEASED / "2" / f"{name}.dl"))
        assert [each.verdict for each in report.records] == ["consistent", "inconsistent", "incomplete"]


@pytest.mark.parametrize("path", sorted(RELEASED.glob("*/*.review")), ids=lambda each: each.parent.name)
def test_a_review_opens_whole_with_its_sign_offs_and_can_be_worked_on(path, write):
    desk = Desk(write("work.review", path.read_bytes()))
    stored = json.loads(path.with_suffix(".review.json").read_text())
    assert holds(contents(desk), stored)
    assert sum("signed_off" in each.get("meta", {}) for each in stored["records"]) == 3
    number = desk.number("Trial C", "one")
    desk.do("set", number, "3.1", "N")
    assert desk.values(number, "3.3", "D3") == ["PY", "some_concerns"]
    while desk.checked(number).held.thing.marks.value:
        desk.undo()
    assert desk.values(number, "3.1", "3.3") == ["N", "PY"] and len(desk.space.records()) == 13
