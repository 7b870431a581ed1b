"""Nothing that was acknowledged is lost, and nothing but the review's own pages changes it."""

import random
import re
import sqlite3
import subprocess
import sys
import threading
from contextlib import closing, suppress
from itertools import count

import httpx
import pytest

from rulebound import RuleboundError, audit
from rulebound.review import log
from rulebound.review.log import Author, Conflict
from rulebound.workspace.files import MAX_BYTES
from tests.desk import TABLE, Desk
from tests.serving import serving


def client_of(url, desk):
    return httpx.Client(base_url=url, trust_env=False, timeout=60, headers={"x-review": desk.file.id})


def test_killed_in_the_middle_of_a_save_it_opens_with_every_acknowledged_change(desk):
    number, rng, acknowledged = desk.number("Trial A"), random.Random(0), []
    journal = desk.path.with_name(f"{desk.path.name}-journal")
    for _ in range(3):
        with (
            serving(desk.path, "--no-browser", command="open") as (url, server),
            client_of(url, desk) as client,
        ):
            goal = len(acknowledged) + rng.randrange(3, 9)

            def kill_within_a_save(goal=goal, server=server):
                while server.poll() is None and not (len(acknowledged) >= goal and journal.exists()):
                    pass
                server.kill()

            (killer := threading.Thread(target=kill_within_a_save)).start()
            with suppress(httpx.TransportError):
                for n in count():
                    text = f"{goal}.{n} " + "word " * 3000
                    change = {"action": "support", "thing": number, "subject": "1.1", "value": text}
                    assert client.post("/change", json=change).json()["saved"]
                    acknowledged.append(text.strip())
            killer.join()
        again = Desk(desk.path)
        again.file.require_whole()
        logged = [
            each.now
            for step in log.history(again.file, number)
            for each in log.changes(again.file, step.number, number)
        ]
        assert set(acknowledged) <= set(logged) and again.controls(number)["1.1"].support == logged[0]


def test_audit_rolls_back_a_save_that_had_reached_the_file_only_in_part(desk):
    desk.do("accept", desk.number("Trial B"), "D2")
    whole = desk.path.read_bytes()
    script = (
        "import os, sqlite3, sys; file = sqlite3.connect(sys.argv[1]); file.execute('PRAGMA cache_size = 1');"
        "file.execute('DELETE FROM marks'); file.execute('UPDATE things SET body = zeroblob(99999)'); os._exit(0)"
    )
    subprocess.run([sys.executable, "-c", script, desk.path], check=True)
    assert desk.path.read_bytes() != whole
    assert audit(desk.path).summary.verdicts == {"consistent": 4, "inconsistent": 1}


def test_two_tabs_never_overwrite_each_other_in_silence(desk):
    number, seen = desk.number("Trial A"), desk.file.last_step
    ours, theirs = Author("first", "a", seen), Author("second", "b", seen)
    other = Desk(desk.path)
    desk.do("set", number, "1.1", "PY", ours)
    desk.do("set", number, "1.1", "NI", ours)
    for action, thing in (
        ("set", number),
        ("remove-record", number),
        ("remove-file", desk.input),
        ("undo", seen + 2),
    ):
        with pytest.raises(Conflict, match=r"first changed this in another tab .*1\.1 is No information"):
            other.do(action, thing, "1.1", "N", theirs)
    other.do("set", desk.number("Trial E"), "1.1", "PY", theirs)
    assert desk.values(number, "1.1") == ["NI"]
    other.do("set", number, "1.1", "PY", theirs._replace(seen=other.file.last_step))
    assert desk.values(number, "1.1") == ["PY"]


def test_an_undo_never_takes_a_later_change_with_it_and_can_itself_be_undone(desk):
    number = desk.number("Trial A")
    for value in ("PY", "NI"):
        desk.do("set", number, "1.1", value)
    with pytest.raises(RuleboundError, match="changed again since"):
        desk.do("undo", desk.file.last_step - 1)
    for value in ("PY", "NI", "PY"):
        desk.do("undo", desk.file.last_step)
        assert desk.values(number, "1.1") == [value]
    desk.undo()
    assert desk.values(number, "1.1") == ["Y"] and log.to_undo(desk.file) is None
    desk.do("accept", desk.number("Trial B"), "D2")
    desk.do("remove-file", desk.input)
    assert desk.space.records() == []
    desk.undo()
    assert desk.values(desk.number("Trial B"), "D2") == ["high"]


def changed(path, statement):
    with closing(sqlite3.connect(path, isolation_level=None)) as file:
        file.execute(statement)


@pytest.mark.parametrize(
    ("spoil", "said"),
    [
        (lambda path: path.write_text(TABLE), "not a rulebound review"),
        (lambda path: path.write_bytes(b""), "not a rulebound review"),
        (lambda path: changed(path, "PRAGMA application_id = 7"), "not a rulebound review"),
        (lambda path: changed(path, "PRAGMA user_version = 2"), "format 2, from a later release"),
        (lambda path: changed(path, "CREATE VIEW x AS SELECT 1"), "damaged"),
        (lambda path: changed(path, "UPDATE things SET body = '[1'"), "damaged"),
        (lambda path: path.write_bytes(path.read_bytes()[:9000]), "damaged"),
    ],
)
def test_what_is_no_review_of_this_release_is_refused_untouched(desk, cli, spoil, said):
    desk.file.close()
    spoil(desk.path)
    before = {each: each.read_bytes() for each in desk.path.parent.iterdir()}
    status, _, err = cli("open", desk.path, "--no-browser")
    assert status == 2 and said in err and "work.review" in err and "Traceback" not in err
    assert "not a rulebound" in said or said in cli("audit", desk.path)[2]
    assert {each: each.read_bytes() for each in desk.path.parent.iterdir()} == before


def test_a_file_that_gives_nothing_leaves_no_review_behind(cli, write, tmp_path):
    status, _, err = cli("open", write("paper.pdf", b"%PDF-1.4"), "--no-browser")
    assert (
        status == 2 and "it is a PDF" in err and [each.name for each in tmp_path.iterdir()] == ["paper.pdf"]
    )


def test_the_guards_hold_and_no_request_names_a_path(desk, write):
    change = {"action": "accept", "thing": desk.number("Trial B"), "subject": "D2"}
    pack = str(write("mine.dl", 'format 1. pack "mine" extends "rob2".'))
    with serving(desk.path, "--no-browser", command="open") as (url, _), client_of(url, desk) as client:
        assert re.fullmatch(r"http://127\.0\.0\.1:\d+", url) and client.get("/healthz").json() == {
            "status": "ok"
        }
        refused = [
            client.post("/change", json=change, headers=each).status_code
            for each in (
                {"host": "other.test"},
                {"origin": "http://127.0.0.1:1"},
                {"origin": "null"},
                {"x-review": ""},
            )
        ]
        assert refused == [400, 403, 403, 403] and client.get("/change").status_code == 405
        assert client.post("/upload", content=bytes(MAX_BYTES + 1)).status_code == 413
        wrong = [
            client.post("/change", content=b"{"),
            client.post("/change", json=change | {"thing": 2**70}),
            client.post("/change", json=change | {"action": "support", "value": "x" * 20_001}),
            client.post("/change", json={"action": "rules", "thing": desk.input, "value": pack}),
            client.post("/change", json={"action": "add-record", "details": {"rules": pack, "study": "S"}}),
            client.get("/download/form", params={"rules": pack}),
            client.get("/download/copy", params={"input": desk.input, "suffix": "/../x"}),
        ]
        assert [each.status_code for each in wrong] == [422] * len(wrong)
        assert [
            client.get(each).status_code for each in ("/records/99", "/reports/1", "/static/%2e%2e/app.py")
        ] == [404] * 3
        assert desk.file.last_step == 1
        client.post("/upload?name=../../a.json", json={"rules": pack, "answers": {"1.1": "Y"}})
        assert (
            audit(desk.path).records[-1].verdict == "unreadable"
            and desk.space.records()[-1].item.file == "a.json"
        )
        assert "frame-ancestors 'none'" in client.get("/").headers["content-security-policy"]


def test_a_review_whose_file_was_deleted_acknowledges_nothing(desk):
    number = desk.number("Trial A")
    desk.path.unlink()
    with pytest.raises(RuleboundError, match="moved, replaced or deleted"):
        desk.do("set", number, "1.1", "N")
