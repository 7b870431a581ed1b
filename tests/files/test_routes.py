import gzip
import io
import json

import pytest

from rulebound import audit, load_pack, verify
from rulebound.agents.claims.claim_files import read_claims
from rulebound.evidence.corpus import Passage, read_corpus
from rulebound.evidence.files import Sources, read_source
from rulebound.files.text import NOT_TEXT, NOT_UTF8, log_once
from rulebound.ontology import linking
from tests.graphs import graph
from tests.reference import record

NAME = "Müller’s café"
ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
every_encoding = pytest.mark.parametrize("encoding", ENCODINGS)


def line(id_):
    return json.dumps(record(id=id_), ensure_ascii=False) + "\n"


def told(encoding):
    return [NOT_UTF8] if encoding == "cp1252" else []


def audited(cli, *words):
    return json.loads(cli("audit", *words, "--format", "json")[1])


@every_encoding
@pytest.mark.parametrize("route", ["file", "gzip", "stdin"])
@pytest.mark.parametrize(
    "text",
    [line(NAME), line(NAME) * 20, f"Study,D1,D2,D3,D4,D5\n{NAME},low,low,low,low,low\n"],
    ids=["json", "lines", "csv"],
)
def test_records_have_the_same_id_and_notice_by_every_route(cli, write, monkeypatch, text, route, encoding):
    data = text.encode(encoding)
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(data)))
    path = write("records", gzip.compress(data) if route == "gzip" else data)
    report = audited(cli, "-" if route == "stdin" else path)
    assert {each["id"] for each in report["records"]} == {NAME}
    assert [each["message"] for each in report["notices"]] == told(encoding)


@pytest.mark.parametrize("first", [b"", line(NAME).encode("cp1252")], ids=["ascii", "cp1252"])
def test_late_lines_are_decoded_by_themselves_in_one_process_or_two(cli, write, first):
    late = line(NAME).encode() + line(NAME).encode("cp1252") + b'{"id": "\x81"}\n' + line("last").encode()
    path = write("log.jsonl", first + line("plain").encode() * 1000 + late)
    report = audited(cli, path)
    utf8, windows, neither, last = report["records"][-4:]
    assert (utf8["id"], windows["id"], neither["verdict"], last["id"]) == (NAME, NAME, "unreadable", "last")
    assert NOT_TEXT[1:] in neither["findings"][0]["message"]
    assert report["notices"] == [{"where": str(path), "message": NOT_UTF8}]
    assert audited(cli, path, "--jobs", 2) == report


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_character_across_the_end_of_a_block_is_whole(cli, write, encoding):
    for before in ("", "a"):
        id_ = before + "🧪" * 40_000
        report = audited(cli, write("log.jsonl", line(id_) * 2, encoding), "--jobs", 2)
        assert ([each["id"] for each in report["records"]], report["notices"]) == ([id_, id_], [])


def test_zeros_that_a_crash_left_in_a_log_cost_their_line_alone(cli, write):
    report = audited(cli, write("log.jsonl", "\0" * 300 + "\n" + line(NAME)))
    assert [each["verdict"] for each in report["records"]] == ["unreadable", "consistent"]


@every_encoding
@pytest.mark.parametrize("form", ["We met at {}.", "<p>We met at {}.</p>"], ids=["text", "html"])
def test_a_source_has_the_same_text_and_notice(write, form, encoding):
    source = read_source(str(write("report", form.format(NAME), encoding)))
    assert source.text.strip() == f"We met at {NAME}."
    assert source.notice == "".join(told(encoding))


def test_xml_is_read_in_the_encoding_that_it_declares(write):
    text = '<?xml version="1.0" encoding="windows-1250"?><article><p>Šťastný</p></article>'
    source = read_source(str(write("a.xml", text, "cp1250")))
    assert (source.text.strip(), source.notice) == ("Šťastný", "")


@every_encoding
@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("c.jsonl", f'{{"id": "c.txt#0", "text": "{NAME}"}}'),
        ("c.csv", f"id,text\nc.txt#0,{NAME}"),
        ("c.txt", NAME),
    ],
    ids=["lines", "table", "report"],
)
def test_a_corpus_has_the_same_passages_and_notice(write, name, text, encoding):
    path, notices = str(write(name, text, encoding)), []
    assert read_corpus([path], lambda *notice: notices.append(notice)) == [Passage("c.txt#0", NAME)]
    assert notices == [(path, each) for each in told(encoding)]
    assert Sources(path).document("c.txt#0", None).notice == "".join(told(encoding))


@every_encoding
@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("o.obo", f"[Term]\nid: T:1\nname: {NAME}\ncomment: é\n"),
        ("o.csv", f"source,relation,target,source_name\nT:1,is_a,T:2,{NAME}\n"),
    ],
    ids=["obo", "edges"],
)
def test_an_ontology_has_the_same_names_and_notice(write, name, text, encoding):
    loaded = graph(write(name, gzip.compress(text.encode(encoding))))
    assert (loaded.label("T:1"), linking.meanings(loaded, NAME)) == (NAME, ["T:1"])
    assert [each.text for each in loaded.notices()] == told(encoding)


@pytest.mark.parametrize(
    ("data", "said"),
    [
        (b"\x7fELF\2\1\1\0\0\0\0", "it is a binary file"),
        (b"Study,D1\nCh\x8fne,low\n", NOT_TEXT),
        (gzip.compress(line("a").encode())[:-9], "the compressed file is damaged or cut off."),
    ],
    ids=["binary", "mac-roman", "gzip"],
)
def test_a_file_that_is_not_text_is_refused_by_name(cli, write, data, said):
    status, _, err = cli("audit", write("a.csv", data))
    assert status == 2 and f"a.csv: {said}" in err


@every_encoding
def test_where_there_is_no_report_the_notice_is_logged(write, caplog, encoding):
    log_once.cache_clear()
    pack = write("mine.dl", f'format 1.\n/// {NAME}\npack "mine" extends "rob1".', encoding)
    assert NAME in json.dumps(load_pack(pack).schema(), ensure_ascii=False)
    assert verify(line(NAME).encode(encoding)).id == NAME
    assert [each.text for each in read_claims(str(write("claims.txt", NAME, encoding)))] == [NAME]
    assert [each.message.partition(": ")[2] for each in caplog.records] == told(encoding) * 3


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_report_tells_how_its_source_was_read(cli, write, pack):
    text = "Müller drew the lots from a sealed box."
    source = write("trial.txt", pack(text.encode("cp1252")))
    report = audit(record() | {"evidence": {"D1": {"quotes": [text]}}}, source=source)
    assert report.records[0].quotes[0].status == "found"
    assert [each.message for each in report.notices] == [NOT_UTF8]
