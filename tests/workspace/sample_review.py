"""Writes the review that a release freezes: python -m tests.workspace.sample_review tests/released/N

It has every kind of thing and of mark. What it must always give is written beside it.
"""

import contextlib
import json
import sys
import tempfile
from pathlib import Path

from rulebound import audit
from rulebound.review.log import Author
from tests.desk import CODED, CONCEALED, EXAMPLES, SECOND, TABLE, Desk
from tests.reference import record

SECOND_PERSON = Author("second")


def worked_on():
    Path("one.csv").write_text(TABLE)
    Path("mine.dl").write_text('format 1. pack "mine" extends "rob2".')
    desk = Desk(Path("work.review"), "one.csv", rules="mine.dl")
    desk.upload("input", "two.csv", SECOND)
    coded = desk.upload("input", "coded.csv", CODED)
    for code, meaning in (("1", "low"), ("2", "some_concerns"), ("3", "high")):
        desk.do("code", coded, f"judgements:{code}", meaning)
    desk.do("column", coded, "seq_gen", "D1")
    desk.do("dismiss", desk.number("Alder"))
    desk.do("remove-record", desk.number("Birch"))
    lines = desk.upload(
        "input", "out.jsonl", json.dumps(record({"9.9": "Y"}, id="Trial M")) + '\n{"answers": '
    )
    desk.do("maker", lines, value="model")
    desk.do("confirm", model := desk.number("Trial M"), "1.1")
    desk.do("dismiss", model)
    desk.do("detail", model, "outcome", "pain")
    desk.upload("report", "Trial B.txt", (EXAMPLES / "trial.txt").read_bytes())
    desk.do("quote", number := desk.number("Trial B", "one"), "1.2", CONCEALED)
    desk.do("reject", number, "D2")
    desk.do("depart", number, "D2", "Few were left out.")
    desk.do("support", number, "2.6", "Two were left out.")
    desk.do("sign", number, author=SECOND_PERSON)
    desk.do("set", desk.number("Trial C", "one"), "3.1", "Y")
    desk.do("accept", desk.number("Trial D", "one"), "3.2")
    desk.undo()
    desk.do("side", desk.number("Trial A", "one"), value="second")
    desk.do("sign", desk.number("Trial A", "Consensus"))
    desk.do("set", desk.add("curb-65", "Case 1"), "urea", "30 mg/dL")
    desk.do("set", claim := desk.add("claim", "Claim 1"), "verdict", "unknown")
    desk.do("sign", claim)
    return desk


def contents(desk):
    return {
        "results": [
            [each.id, each.verdict, [one.code for one in each.findings]] for each in audit(desk.path).records
        ],
        "records": list(map(json.loads, desk.download("records").data.splitlines())),
        "log": desk.download("log").data.decode().splitlines(),
    }


if __name__ == "__main__":
    target = Path(sys.argv[1]).absolute()
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        made = worked_on()
        made.file.rows("VACUUM")
        (target / "work.review").write_bytes(made.file.copy())
        parts = (
            f'"{key}": [\n' + ",\n".join(map(json.dumps, rows)) + "]" for key, rows in contents(made).items()
        )
        (target / "work.review.json").write_text("{" + ",\n".join(parts) + "}\n")
