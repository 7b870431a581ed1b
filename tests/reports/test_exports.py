import csv
import io
import json
import re
from xml.etree import ElementTree

import openpyxl
import pypdfium2
import pytest

import rulebound
from rulebound.reports.judgement_plots import COLOURS
from tests.reference import record, shared
from tests.reports.reviews import kept, read, rows_of

TABLE = "Title\nStudy,D1,D2,D3,D4,D5,Overall,Weight\n=1+1,L,L,S,L,L,L,3\n<script>,L,NI,H,L,L,H,1\n"


@pytest.mark.parametrize(
    ("format_", "row"), [("robvis", ["Low", "No information", "High"]), ("revman", ["Low risk", "", ""])]
)
def test_an_export_reads_back_with_the_same_findings(cli, write, format_, row):
    path = write("t.csv", TABLE)
    out = cli("audit", path, "--format", format_)[1]
    rows = list(csv.reader(io.StringIO(out)))
    assert (rows[1][0], rows[2][1:4]) == ("'=1+1", row)
    again = rulebound.audit(write("out.csv", out))
    assert (again.summary.findings, again.notices) == (rulebound.audit(path).summary.findings, [])


def test_the_workbook_has_each_finding_on_its_cell_and_no_formula(cli, write, tmp_path):
    path = write("t.csv", TABLE)
    cli("audit", path, write("r.json", json.dumps(record({"3.2": "Y"}))), "-o", tmp_path / "out.xlsx")
    book = openpyxl.load_workbook(tmp_path / "out.xlsx")
    cells = [cell for sheet in book for row in sheet for cell in row]
    assert [(cell.parent.title, cell.coordinate) for cell in cells if cell.comment] == [
        ("t.csv", "G3"),
        ("t.csv", "C4"),
        ("rob2", "AG2"),
    ]
    assert book["t.csv"]["A3"].value == "=1+1" and "f" not in {cell.data_type for cell in cells}
    assert book["Findings"].max_row == 4 and path.read_text() == TABLE


def test_the_methods_paragraph_has_the_runs_own_figures(cli, write):
    path = write(
        "r.json", json.dumps([record(meta={"model": "m1"}), record({"1.2": "N"}, meta={"model": "m1"})])
    )
    out = cli("audit", path, "--format", "methods")[1]
    for text in (
        rulebound.audit(path).packs["rob2"][:19],
        "m1 (2)",
        "9 of 10 domain",
        "quotes were not checked",
    ):
        assert text in out


def test_plots_are_weighted_and_come_as_svg_png_and_pdf(cli, write, tmp_path):
    cli("audit", write("t.csv", TABLE), "--plots", tmp_path / "plots")
    assert {path.name for path in (tmp_path / "plots").iterdir()} == {
        f"{n}.{s}" for n in ("funnel", "bars", "traffic-light", "levels") for s in ("svg", "png", "pdf")
    } - {"funnel.pdf"}
    assert "Some concerns: 75.0%" in (tmp_path / "plots/bars.svg").read_text()
    assert "<script>" in ElementTree.parse(tmp_path / "plots/traffic-light.svg").getroot().itertext()
    assert (tmp_path / "plots/bars.png").read_bytes().startswith(b"\x89PNG")


CROSSOVER = (
    "Study,D1,DS,D2,D3,D4,D5,Overall,Weight\nA,Low,High,Low,Low,Low,Low,High,2\nB,Low,Low,,Low,Low,Low,,1\n"
)
OUTCOMES = """Study,Outcome,D1,D1 support,D2,D3,D4,D5,Overall,overall override,Weight
Ames 2019,Pain score,Low,"Sealed; ""opaque"".",Low,Low,Low,Low,Low,,30
Ames 2019,Pain,Low,,High,Low,Low,Low,Low,The deviation was trivial.,10
Bell/Cole 2020,Pain score,High,,Low,Low,Low,Low,High,,10
Dunn,Pain score,Low,,Low,Low,Low,Low,,,60
"""


@pytest.mark.parametrize(("format_", "weight"), [("robvis", []), ("robvis-weighted", ["Weight"])])
def test_robvis_gets_its_columns_by_position_and_a_blank_as_missing(cli, write, format_, weight):
    header, first, second = rows_of(cli("audit", write("t.csv", CROSSOVER), "--format", format_)[1])
    assert header == ["Study", "D1", "D2", "D3", "D4", "D5", "Overall", *weight, "DS"]
    assert (first[6], first[-1], second[2], second[6]) == ("High", "High", "NA", "NA")


def test_revman_has_one_row_for_a_study_and_reads_back_whole(cli, write):
    path = write("t.csv", OUTCOMES)
    out = cli("audit", path, "--format", "revman")[1]
    assert [row[0] for row in rows_of(out)] == ["Study", "Ames 2019", "Bell/Cole 2020", "Dunn"]
    assert list(map(kept, read(write("out.csv", out)))) == list(map(kept, read(path)))
    one = rows_of(cli("audit", path, "--format", "revman", "--outcome", "pain SCORE")[1])
    assert [row[:3] for row in one[1:3]] == [
        ["Ames 2019", "Pain score", "Low risk"],
        ["Bell/Cole 2020", "Pain score", "High risk"],
    ]
    status, _, err = cli("audit", path, "--outcome", "death")
    assert status == 2 and "Pain score, Pain" in err


def test_revman_has_the_notes_of_the_excel_tool_as_support(cli):
    header, *rows = rows_of(cli("audit", shared("data/rob/human/hfnp.xlsm"), "--format", "revman")[1])
    filled = [row[n] for row in rows for n, text in enumerate(header) if "(support)" in text and row[n]]
    # The workbook has 49 notes, in 47 of its results' domains.
    assert len(rows) == 28 and len(filled) == 47 and "Randomization was conducted" in "".join(filled)


def test_each_outcome_has_its_weights_its_remaining_studies_and_a_figure(cli, write, tmp_path):
    out = cli("audit", write("t.csv", OUTCOMES), "--format", "outcomes", "--plots", tmp_path / "plots")[1]
    assert out.splitlines()[:6] == [
        "Pain score",
        "  Low (1 study, 30.0% of the weight): Ames 2019",
        "  Some concerns (0 studies, 0.0% of the weight)",
        "  High (1 study, 10.0% of the weight): Bell/Cole 2020",
        "  Not judged (1 study, 60.0% of the weight): Dunn",
        "  Without high (1 study, 30.0% of the weight): Ames 2019",
    ]
    assert sorted(each.name for each in tmp_path.glob("plots/outcome*.pdf")) == [
        "outcome-1-pain-score.pdf",
        "outcome-2-pain.pdf",
    ]


def test_a_figure_has_a_key_whole_labels_and_the_look_that_was_asked_for(cli, write, tmp_path):
    name = "The Long-Named Collaborative Group for the Study of Evening Walks in Knee Pain 2019"
    path = write(
        "t.csv",
        f"Study,D1,D2,D3,D4,D5,Overall\n{name},L,H,L,L,L,L\n"
        + "".join(f"S{n},L,L,L,L,L,L\n" for n in range(59)),
    )
    cli("audit", path, "--plots", tmp_path / "plain")
    cli("audit", path, "--plots", tmp_path / "journal", "--colours", "cochrane", "--no-marks")
    plain, journal = ((tmp_path / each / "traffic-light.svg").read_text() for each in ("plain", "journal"))
    words = " ".join(each.text for each in ElementTree.fromstring(journal).iterfind(".//{*}text"))
    assert name in words and "D3: Missing outcome data" in words
    assert ["<rect" in plain, "<rect" in journal, "#02c100" in plain, "#02c100" in journal] == [
        True,
        False,
        False,
        True,
    ]
    bars = (tmp_path / "journal/bars.svg").read_text()
    assert bars.count("n = 60") == 6 and ">75%<" in bars
    pages = pypdfium2.PdfDocument(tmp_path / "journal/traffic-light.pdf")
    assert len(pages) == 3 and "S58" in pages[2].get_textpage().get_text_range()


@pytest.mark.parametrize("format_", ["csv", "robvis", "revman"])
@pytest.mark.parametrize("id_", ["x\r=3+3", "x\n=3+3", "=3+3", "\t@x"])
def test_an_id_stays_one_cell_of_text(cli, write, tmp_path, format_, id_):
    cli("audit", write("r.json", json.dumps(record(id=id_))), "--format", format_, "-o", tmp_path / "out.csv")
    _, row = rows_of((tmp_path / "out.csv").read_bytes().decode())
    assert row[0].strip("'\t") == id_.strip() and not row[0].lstrip().startswith(("=", "@"))


@pytest.mark.parametrize(
    "words",
    [
        ("audit", "-o", "out.pdf"),
        ("audit", "--format", "xlsx", "-o", "out.docx"),
        ("audit", "--format", "robvis", "-o", "out.XLSX"),
        ("repair", "-o", "out.docx"),
        ("repair", "--format", "jsonl", "-o", "out.xlsx"),
        ("compare", "t.csv", "-o", "out.pdf"),
    ],
)
def test_an_output_is_never_named_as_a_document_that_it_is_not(cli, write, tmp_path, monkeypatch, words):
    monkeypatch.chdir(tmp_path)
    old = write(words[-1], "old")
    status, _, err = cli(words[0], write("t.csv", TABLE), *words[1:])
    assert (status, old.read_text()) == (2, "old") and "which this output is not" in err


def test_a_failed_write_leaves_the_old_file(cli, write, tmp_path):
    old = write("out.xlsx", "old")
    status, _, err = cli(
        "audit", write("r.json", json.dumps(record(reasons={"D1": "long " * 7000}))), "-o", old
    )
    assert (status, old.read_text(), len(list(tmp_path.glob(".*partial")))) == (2, "old", 0)
    assert "32,767 characters" in err and "Traceback" not in err


def test_the_methods_paragraph_counts_unchecked_answers_and_credits_a_reviews_own_rule(cli):
    path = shared("data/rob/human/galenos-taar1.xlsx")
    out = cli("audit", path, "--format", "methods", "--rules", "rob2-one-concern-low")[1]
    assert "not checked in 89 assessments: no answers" in out and out.startswith("We assessed 89 results")
    assert (
        "the review's own rule, and not the instrument's. By the review's own rule, some concerns in just one"
        in out
    )
    assert "rob2-one-concern-low (the review's own changes to rob2;" in out


def test_a_users_own_rule_is_never_put_under_the_instruments_authors(cli, write):
    pack = write(
        "ours.dl",
        'format 1.\npack "ours" extends "rob2".\ndrop overall, @never_below_worst.\n'
        "/// All is low.\noverall(low) :- worst_domain(_).\n",
    )
    out = cli("audit", write("t.csv", TABLE), "--format", "methods", "--rules", pack)[1]
    assert "the effect of assignment to intervention (Sterne" in out and "22 August 2019" in out
    assert "the review's own rule, and not the instrument's. All is low." in out and "ours (Sterne" not in out


def test_the_first_line_says_that_departures_await_confirmation(cli, write):
    path = write(
        "r.json",
        json.dumps([record({"1.2": "N"}, id=each, overrides={"D1": "We think so."}) for each in "ab"]),
    )
    first = cli("audit", path, "--summary")[1].splitlines()[0]
    assert first.startswith("2 records: 2 consistent. 2 departures from the algorithm await confirmation.")


@pytest.mark.parametrize(
    "id_", ["10.1000/j.trial.2020.01", "doi: 10.1000/a/b", "https://example.org/trials/7"]
)
def test_a_study_that_is_named_by_its_address_keeps_its_slashes(cli, write, id_):
    out = cli("audit", write("r.json", json.dumps(record() | {"id": id_})), "--format", "revman")[1]
    assert rows_of(out)[1][0] == id_


def test_values_with_no_order_are_drawn_as_neither_good_nor_bad(cli, write, tmp_path):
    values = [f"group{each}" for each in "abcdefgh"]
    enums = f"enum Group = {' | '.join(values)}. enum Design = parallel | cluster."
    rules = write("p.dl", f'format 2. pack "p". {enums} domain "d" : Group. domain "e" : Design.')
    path = write(
        "r.json", json.dumps([{"id": each, "judgements": {"d": each, "e": "cluster"}} for each in values])
    )
    cli("audit", path, "--rules", rules, "--plots", tmp_path)
    lights = set(
        re.findall(
            r'<circle r="10" fill="(.*?)"/><path d="(.*?)"[^>]* fill="none"',
            (tmp_path / "bars.svg").read_text(),
        )
    )
    assert len(lights) == len(values) + 2 and {fill for fill, _ in lights}.isdisjoint(COLOURS["colourblind"])


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("r.json", json.dumps(record() | {"overrides": {"D7": "The authors told us."}})),
        ("t.csv", "Study,D1,D2,D3,D4,D5,Overall,Override\nA,L,L,L,L,L,L,The authors told us."),
    ],
)
def test_a_reason_for_departing_from_no_known_domain_is_named(write, name, text):
    assert any("verride" in each.message for each in rulebound.audit(write(name, text)).notices)
