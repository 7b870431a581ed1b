"""What each release wrote, kept as it was, still opens whole. A folder is named for its formats' version."""

import json
from pathlib import Path

import pytest

from rulebound import Repair, Report, audit

FOLDERS = pytest.mark.parametrize(
    "folder", sorted((Path(__file__).parent / "released").iterdir()), ids=lambda each: each.name
)


def holds(now, then):
    """A later release may add keys."""
    if isinstance(then, dict):
        return all(key in now and holds(now[key], value) for key, value in then.items())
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


@FOLDERS
def test_a_pack_still_proves(cli, folder):
    assert cli("rules", "check", folder / "pack.dl")[0] == 0


@FOLDERS
@pytest.mark.parametrize("mode", ["guided", "free"])
def test_a_run_log_replays_to_the_same_records(cli, folder, tmp_path, mode):
    out = tmp_path / "out.jsonl"
    cli(
        "assess",
        folder / "trial.txt",
        "--model",
        "m",
        "--mode",
        mode,
        "--log",
        folder / "run.log",
        "--replay",
        "-o",
        out,
    )
    assert holds(json.loads(out.read_text()), json.loads((folder / f"{mode}.jsonl").read_text()))
    assert "unreadable" not in audit(folder / f"{mode}.jsonl").summary.verdicts
