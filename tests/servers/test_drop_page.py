import io
from importlib import resources

import openpyxl
import pypdfium2
import pytest

from tests.serving import serving

TABLE = (resources.files("rulebound") / "examples/review.csv").read_text()


@pytest.fixture(scope="module")
def url():
    with serving() as (url, _):
        yield url


@pytest.fixture
def page(browser, url):
    page, errors = browser.new_page(), []
    page.on("pageerror", errors.append)
    page.on("console", lambda each: errors.append(each.text) if "Content Security" in each.text else None)
    page.goto(url)
    yield page
    assert not errors


def drop(page, selector, name, data):
    script = "([n, d]) => { const t = new DataTransfer(); t.items.add(new File([new Uint8Array(d)], n)); return t; }"
    page.dispatch_event(selector, "drop", {"dataTransfer": page.evaluate_handle(script, [name, list(data)])})


def test_a_dropped_workbook_gives_its_report_and_so_does_one_dropped_on_that(page):
    book, saved = openpyxl.Workbook(), io.BytesIO()
    for line in TABLE.splitlines():
        book.active.append(line.split(","))
    book.save(saved)
    drop(page, "#drop", "paper.pdf", b"%PDF-1.4")
    page.get_by_text("it is a PDF").wait_for()
    drop(page, "#drop", "review.xlsx", saved.getvalue())
    page.get_by_text("5 of 5 shown").wait_for()
    page.select_option("#verdict", "inconsistent")
    assert page.locator("#table > tbody > tr:visible").count() == 2
    with page.expect_download() as download:
        page.click("#save")
    assert download.value.suggested_filename == "review-report.html"
    assert "Trial B" in download.value.path().read_text()

    drop(
        page,
        "#table",
        "other.csv",
        b"Study,D1,D2,D3,D4,D5,Overall\n<script>x()</script>,low,low,low,low,low,low",
    )
    page.get_by_text("1 of 1 shown").wait_for()
    assert "<script>x()</script>" in page.inner_text("#table")


def test_the_same_file_is_checked_again_once_it_is_corrected(page, write):
    for text, counted in ((TABLE, "5 of 5 shown"), (TABLE.rpartition("Trial E")[0], "4 of 4 shown")):
        with page.expect_file_chooser() as chooser:
            page.click("#file")
        chooser.value.set_files(write("review.csv", text))
        page.get_by_text(counted).wait_for()
        # A browser tells of a choice only if it differs from the one that the field holds.
        assert page.input_value("#file") == ""
    write("review.csv", "gone")
    page.select_option("#profile", "strict")
    page.get_by_text("· strict profile").wait_for()


def test_the_section_links_and_back_work_and_the_whole_report_prints(page):
    drop(page, "#drop", "review.csv", TABLE.encode())
    page.get_by_text("5 of 5 shown").wait_for()
    links = page.locator("#report nav a").all()
    assert len(links) == 5
    for link in links:
        link.click()
        assert (
            -1 <= page.locator(link.get_attribute("href")).bounding_box()["y"] < page.viewport_size["height"]
        )
    for _ in links:
        page.go_back()
    assert "#" not in page.url and page.locator("#table").is_visible()
    printed = [each.get_textpage().get_text_range() for each in pypdfium2.PdfDocument(page.pdf())]
    assert (
        len(printed) > 2
        and "Consistency audit" in printed[0]
        and "For your methods section" in "".join(printed)
    )
    assert "Drop a workbook" not in printed[0]


def test_a_server_that_fails_is_not_said_to_be_stopped(page):
    page.route("**/v1/report*", lambda route: route.fulfill(status=502, body="Bad Gateway"))
    drop(page, "#drop", "review.csv", TABLE.encode())
    page.get_by_text("failed on this file, with status 502").wait_for()
    page.route("**/v1/report*", lambda route: route.abort())
    drop(page, "#drop", "review.csv", TABLE.encode())
    page.get_by_text("See that it is running").wait_for()
