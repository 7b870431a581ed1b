import gzip
import json
import os
import signal
import socket
from pathlib import Path

import httpx
import pytest
from starlette.testclient import TestClient

from rulebound import Report, Result, load_pack, repair, verify
from rulebound.servers.http.app import create_app
from rulebound.servers.service import Service
from tests.reference import record
from tests.serving import serving

LIMIT = 200_000


@pytest.fixture(scope="module")
def client():
    with (
        serving("--max-body", LIMIT, "--allow-host", "rules.test") as (url, _),
        httpx.Client(base_url=url, trust_env=False, timeout=60) as client,
    ):
        yield client


@pytest.mark.parametrize("pack", ["rob2", "claim", "qa"])
def test_verify_gives_what_the_function_gives(client, replies, pack):
    for text in replies[pack][::2]:
        for body in (json.loads(text), f"Here: {text}"):
            assert Result.model_validate_json(client.post("/v1/verify", json=body).text) == verify(
                body, profile="strict"
            )


def test_it_is_strict_unless_told_otherwise_and_checks_quotes_in_a_text(client, write):
    bare = {"judgements": record()["judgements"]}
    assert [
        client.post(f"/v1/verify{query}", json=bare).json()["verdict"] for query in ("", "?profile=official")
    ] == ["incomplete", "consistent"]
    quoted = record() | {"evidence": {"D1": {"quotes": ["Envelopes were sealed"]}}}
    sources = ("Envelopes were sealed.", str(write("trial.txt", "Envelopes were sealed.")))
    assert [
        client.post("/v1/verify", json={"record": quoted, "source": each}).json()["verdict"]
        for each in sources
    ] == ["consistent", "inconsistent"]


def test_a_batch_is_a_report_and_a_broken_line_costs_itself(client, replies):
    texts = [*replies["rob2"][::2], *replies["claim"][::2]]
    listed = client.post("/v1/verify/batch", json=[*map(json.loads, texts), 5])
    lines = client.post(
        "/v1/verify/batch", content="\n".join([*texts, "{"]), headers={"content-type": "application/x-ndjson"}
    )
    for response in (listed, lines):
        assert Report.model_validate_json(response.text).summary.verdicts == {
            "consistent": 2,
            "inconsistent": 2,
            "unreadable": 1,
        }


@pytest.mark.parametrize(
    ("path", "body", "headers", "status", "said"),
    [
        ("verify", b'{"id": ', {}, 400, "cut off"),
        ("verify", b"", {}, 400, "empty"),
        ("verify", b"{} {}", {}, 400, "goes on"),
        ("verify", b"\x81", {}, 400, "UTF-8"),
        ("verify", b"[" * 50_000, {}, 400, "nested"),
        ("verify", b"[]", {}, 422, "batch"),
        ("verify?profile=lax", b"{}", {}, 422, "no profile"),
        ("verify?source=x", b"{}", {}, 422, "no option"),
        ("verify/batch", b"{}", {}, 422, "list"),
        ("verify/batch", b"[]", {}, 422, "nothing"),
        ("verify/batch", b"[" + b"{}," * 20_000 + b"{}]", {}, 413, "20,000 records"),
        ("verify", b" " * (LIMIT + 1), {}, 413, "200,000 bytes"),
        ("verify", [b" " * LIMIT, b"{}"], {}, 413, "200,000 bytes"),
        ("report?name=a.pdf", b"%PDF-1.4", {}, 422, "a.pdf: it is a PDF"),
        ("report", gzip.compress(b"{}\n{}"), {}, 422, "compressed"),
        ("verify", b"{}", {"host": "other.test"}, 400, "Host"),
        ("verify", b"{}", {"origin": "http://other.test"}, 403, "another site"),
        ("verify", b"{}", {"origin": "null"}, 403, "another site"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_a_bad_request_gets_a_clear_refusal(client, path, body, headers, status, said):
    response = client.post(
        f"/v1/{path}", content=iter(body) if isinstance(body, list) else body, headers=headers
    )
    assert response.status_code == status and said in response.json()["detail"]


def test_no_pack_is_read_by_a_path_that_a_request_gives(client, write):
    pack = str(write("mine.dl", 'format 1. pack "mine" extends "rob2".'))
    assert client.post("/v1/verify", params={"rules": pack}, json=record()).status_code == 422
    named = record() | {"rules": pack}
    assert client.post("/v1/verify", json=named).json()["verdict"] == "unreadable"
    assert client.post("/v1/verify/batch", json=[f"So: {json.dumps(named)}"]).json()["packs"] == {}
    assert "1</b> unreadable" in client.post("/v1/report", json=named).text


def test_openapi_describes_the_routes_and_an_allowed_host_is_served(client):
    found = client.get("/openapi.json", headers={"host": "rules.test", "origin": "https://rules.test"}).json()
    routes = "verify verify/batch report explain repair next-question packs packs/{name} packs/{name}/schema"
    assert list(found["paths"]) == [*(f"/v1/{each}" for each in routes.split()), "/healthz"]
    assert {"Result", "Explanation", "Repair"} <= found["components"]["schemas"].keys()


def test_another_address_needs_a_token_and_a_taken_port_is_said(cli, monkeypatch):
    monkeypatch.delenv("RULEBOUND_TOKEN", raising=False)
    status, _, err = cli("serve", "--host", "0.0.0.0")
    assert status == 2 and "RULEBOUND_TOKEN" in err
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "cannot be used" in cli("serve", "--port", taken.getsockname()[1])[2]


def test_a_token_guards_the_routes_and_the_owners_pack_is_served(write):
    pack = write("mine.dl", 'format 1. pack "mine" extends "rob2".')
    with (
        serving("--rules", pack, RULEBOUND_TOKEN="open-sesame") as (url, _),
        httpx.Client(base_url=url, trust_env=False) as client,
    ):
        responses = [
            client.post("/v1/verify", json=record(), headers={"authorization": f"Bearer {each}"})
            for each in ("wrong", "open-sesame")
        ]
        assert [
            each.status_code for each in (*responses, client.post("/v1/report"), client.get("/healthz"))
        ] == [401, 200, 401, 200]
        assert responses[1].json()["rules"] == "mine"


@pytest.mark.parametrize("pack", ["rob2", "claim", "qa"])
def test_explain_and_repair_give_what_python_gives(client, replies, pack):
    wrong = json.loads(replies[pack][0])
    explained = client.post("/v1/explain", json=wrong).json()
    assert explained == load_pack(pack).explain(wrong, "strict").model_dump(exclude_unset=True)
    for keep in ("answers", "judgements"):
        repaired = client.post(f"/v1/repair?keep={keep}&profile=official", json=wrong).json()
        assert repaired == repair(wrong, keep=keep).model_dump(exclude_unset=True)


def test_the_next_question_is_the_packs(client):
    for body in ({"1.2": "N"}, {"answers": {"1.2": "N"}}):
        found = [
            client.post(f"/v1/next-question{query}", json=body).json() for query in ("", "?decisive=true")
        ]
        assert [each["question"]["id"] for each in found] == ["1.1", "2.1"]
        assert found[0]["possible"]["D1"] == ["high"]
    assert client.post("/v1/next-question", json=record()["answers"]).json()["question"] is None


def test_packs_are_listed_and_shown_as_the_commands_do_it(client, cli):
    assert {"rob2", "claim"} <= {each["name"] for each in client.get("/v1/packs").json()}
    assert client.get("/v1/packs/rob1").json() == json.loads(
        cli("rules", "show", "rob1", "--format", "json")[1]
    )
    assert client.get("/v1/packs/claim/schema").json() == load_pack("claim").schema()


@pytest.mark.parametrize(
    ("path", "body", "status", "said"),
    [
        ("/v1/packs/mine.dl", None, 404, "is not served"),
        ("/v1/explain", "No idea.", 422, "unreadable"),
        ("/v1/explain?rules=mine.dl", {}, 422, "is not served"),
        ("/v1/repair", [], 422, "Send one record"),
        ("/v1/repair?keep=both", {"answers": {"1.1": "Y"}}, 422, "keep is"),
        ("/v1/next-question?decisive=perhaps", {}, 422, "decisive is"),
        ("/v1/next-question?rules=claim", {}, 422, "is for claims"),
        ("/v1/next-question", ["Y"], 422, "Send the answers"),
    ],
)
def test_a_wrong_call_of_those_routes_is_told_why(client, path, body, status, said):
    response = client.get(path) if body is None else client.post(path, json=body)
    assert response.status_code == status and said in response.json()["detail"]


def test_a_batch_tells_how_its_bytes_were_read(client):
    body = json.dumps([record() | {"id": "Müller"}], ensure_ascii=False).encode("cp1252")
    report = client.post("/v1/verify/batch", content=body).json()
    assert report["records"][0]["id"] == "Müller"
    assert "Windows-1252" in report["notices"][0]["message"]


def workers_of(server):
    children = Path(f"/proc/{server.pid}/task").glob("*/children")
    found = [each for path in children for each in path.read_text().split()]
    return [int(each) for each in found if b"spawn_main" in Path(f"/proc/{each}/cmdline").read_bytes()]


@pytest.mark.skipif(
    not Path(f"/proc/self/task/{os.getpid()}/children").exists(), reason="needs Linux's /proc"
)
def test_a_long_request_is_served_by_a_worker_which_is_replaced_if_killed_and_ends_with_the_server():
    long = f"Here: {json.dumps(record())}" + "\n" * 60_000
    with serving() as (url, server), httpx.Client(base_url=url, trust_env=False, timeout=60) as client:
        assert client.post("/v1/verify", json=record()).json()["verdict"] == "consistent"
        assert workers_of(server) == []
        assert client.post("/v1/verify", json=long).json()["verdict"] == "consistent"
        (worker,) = workers_of(server)
        os.kill(worker, signal.SIGKILL)
        lost, again = (client.post("/v1/verify", json=long) for _ in range(2))
        assert lost.status_code == 503 and "killed" in lost.json()["detail"]
        assert again.json()["verdict"] == "consistent"
        (worker,) = workers_of(server)
    # Leaving the block has read the server's errors to their end, which a living worker would hold open.
    assert not Path(f"/proc/{worker}/cmdline").exists() or not Path(f"/proc/{worker}/cmdline").read_bytes()


def test_a_fault_of_the_server_is_said_to_be_one(monkeypatch):
    monkeypatch.setattr(Service, "report", lambda *_: 1 / 0)
    client = TestClient(create_app(Service()), base_url="http://localhost", raise_server_exceptions=False)
    response = client.post("/v1/report", content=b"{}")
    assert response.status_code == 500 and "fault of rulebound" in response.json()["detail"]
