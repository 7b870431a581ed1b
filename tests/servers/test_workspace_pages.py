"""Each part of the workspace is worked in a browser: by mouse and by keyboard alone, on a wide screen and a narrow one."""

import zipfile
from contextlib import ExitStack
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

import pytest
from playwright.sync_api import expect

from rulebound import audit
from tests.desk import CODED, CONCEALED, EXAMPLES, SECOND, TABLE, Desk
from tests.hands import Keyboard, Mouse
from tests.serving import serving

expect.set_options(timeout=30_000)
every_way = pytest.mark.parametrize(
    ("hand", "width"),
    [(hand, width) for hand in (Mouse, Keyboard) for width in (1280, 390)],
    ids=lambda each: getattr(each, "__name__", each),
)


@pytest.fixture
def start(browser, tmp_path):
    """Starts a workspace, or opens another tab on it. No tab may log an error or ask another host."""
    faults, urls = [], []
    with ExitStack() as stack:

        def start(*words, hand=Mouse, width=1280):
            if not urls:
                flags = ("--review", tmp_path / "work.review", "--no-browser", "--name", "first")
                urls.append(stack.enter_context(serving(*words, *flags, command="open"))[0])
            context = browser.new_context(viewport={"width": width, "height": 800}, base_url=urls[0])
            page = stack.enter_context(context).new_page()
            page.on("console", lambda each: faults.append(each.text))
            page.on("pageerror", faults.append)
            page.on(
                "request",
                lambda each: each.url.removeprefix("blob:").startswith(urls[0]) or faults.append(each.url),
            )
            page.goto("/")
            return hand(page), page

        yield start
    assert not faults


def by_id(name):
    return f'[id="{name}"]'


def chosen(page, subject):
    return page.locator(f"{by_id(f'control-{subject}')} [aria-pressed=true]")


@every_way
def test_open_asks_what_columns_and_codes_mean_takes_reports_and_starts_from_a_pack(
    start, write, hand, width
):
    she, page = start(hand=hand, width=width)
    she.upload("#upload-input", write("coded.csv", CODED))
    expect(page.locator("#standing")).to_contain_text("cannot be read yet")
    for code, meaning in (("1", "Low"), ("2", "Some concerns"), ("3", "High")):
        she.choose(f"#code-judgements-{code}", meaning)
    she.choose("#means-seq_gen", "D1: Randomization process")
    she.choose("#means-final", page.locator("#means-final [value=overall]").text_content())
    assert '"seq_gen": "D1"' in she.download("text=Download the map").path().read_text()
    she.follow("text=See the 2 records")
    expect(page.locator("#counts")).to_contain_text("1 consistent1 inconsistent")
    she.follow("nav >> text=Files")
    she.upload("#upload-report", write("Birch 2021.txt", CONCEALED))
    expect(page.locator("#reports li")).to_contain_text("Birch 2021.txt 1 record")
    she.follow("nav >> text=Results")
    she.press("#adding summary")
    she.write("[name=study]", "Cedar 2022")
    she.choose("[name=rules]", "quadas2")
    she.follow("text=Add and start")
    expect(page.locator("#standing")).to_contain_text("quadas2")


@every_way
def test_the_glance_marks_findings_and_filters(start, write, hand, width):
    she, page = start(write("one.csv", TABLE), write("two.csv", SECOND), hand=hand, width=width)
    rows = page.locator(".lights tbody tr")
    expect(rows).to_have_count(10)
    she.choose("#filter-assessor", "one")
    expect(page.locator("td .cell.error")).to_have_count(3)
    she.choose("#filter-verdict", "inconsistent")
    expect(rows).to_have_count(2)
    she.choose("#filter-outcome", "mortality")
    expect(rows).to_have_count(1)
    assert page.locator("td .cell.error").get_attribute("aria-label") == "D2: Low, breaks the rules"
    she.follow("text=Trial B")
    page.go_back()
    expect(rows).to_have_count(1)
    she.write("[name=search]", "nobody")
    expect(page.locator("#matching")).to_contain_text("No record fits")


@every_way
def test_one_assessment_is_confirmed_mended_quoted_and_signed_off(start, write, hand, width):
    header, _, row, *_ = TABLE.splitlines()
    table = write(
        "out.csv", f"{header},Model,4.3 quote\n{row},m1,Outcome assessors were blinded to the allocation."
    )
    she, page = start(table, "--source", EXAMPLES / "trial.txt", hand=hand, width=width)
    she.follow("text=Next to look at")
    first = page.locator(by_id("control-1.1"))
    expect(first).to_contain_text("Were participants allocated by a random sequence? the model's")
    she.press(by_id("confirm-1.1"))
    expect(first).not_to_contain_text("the model's")

    she.press(by_id("cite-1.2"))
    she.write("#find", "sealed", leave=False)
    expect(page.locator("#hits")).to_have_text("1 of 1")
    she.press("[role=option][aria-selected=true]")
    if hand is Mouse:
        she.press("#use")
    expect(page.locator(f"{by_id('control-1.2')} mark")).to_contain_text(CONCEALED[:-1])

    expect(page.locator("#control-D2 .finding")).to_contain_text('judged "low", but its answers give "high"')
    she.press("#accept-D2")
    expect(chosen(page, "overall")).to_have_text("High")
    she.press(by_id("set-2.6-Y"))
    expect(page.locator(by_id("control-2.7"))).to_have_count(0)
    expect(page.locator("#gives-D2")).to_contain_text(
        "The rules give Low. 2.3 is Probably no and 2.6 is Yes."
    )
    expect(chosen(page, "D2")).to_have_text("Low")

    she.press("#set-D2-some_concerns")
    expect(page.locator("#depart-D2")).to_be_focused()
    she.press("#reject-D2")
    she.write("#depart-D2", "none")
    expect(page.locator("#status")).to_contain_text("is no reason")
    she.write("#depart-D2", "Few were left out.")
    expect(page.locator("#control-D2 .finding")).to_contain_text("Few were left out.")

    she.press(by_id("show-4.3-1"))
    expect(page.locator("[role=option][aria-selected=true]")).to_contain_text(
        "Outcome assessors were blinded"
    )
    expect(page.locator("[role=option][aria-selected=true]")).to_be_in_viewport()
    if hand is Keyboard:
        page.keyboard.press("Escape")
    elif width < 800:
        she.press("#close-source")
    expect(page.locator("#obstacles")).to_contain_text("Confirm or change the model's")
    for domain in ("D1", "D2", "D3", "D4", "D5"):
        she.press(f"#confirm-all-{domain}")
    she.press("#sign")
    expect(page.locator("#standing")).to_contain_text("consistent signed off by first")


@every_way
def test_a_consensus_is_decided_with_what_changes_a_judgement_first(start, write, tmp_path, hand, width):
    she, page = start(write("one.csv", TABLE), write("two.csv", SECOND), hand=hand, width=width)
    she.follow("nav >> text=Consensus")
    expect(page.locator(".dispute .wording b")).to_have_text(["1.2", "D1", "1.1", "1.1"])
    expect(page.locator(".two > div").nth(1)).to_contain_text("twoNo so D1 is High")
    for dispute, value in ((0, "N"), (2, "Y"), (-1, "PY")):
        she.press(f".dispute >> nth={dispute} >> [value={value}]")
    expect(page.locator("#counts")).to_contain_text("Nothing is left to decide.")
    decided = [each for each in audit(tmp_path / "work.review").records if each.where.startswith("consensus")]
    assert [(each.possible["D1"], each.verdict) for each in decided] == [
        (["high"], "consistent"),
        (["some_concerns"], "consistent"),
    ]


@every_way
def test_downloads_hold_the_review_as_it_stands(start, write, tmp_path, hand, width):
    desk = Desk(tmp_path / "work.review", write("review.csv", TABLE))
    desk.do("accept", desk.number("Trial B"), "D2")
    she, page = start(hand=hand, width=width)
    she.follow("nav >> text=Download")
    she.choose("#outcome", "mortality")
    copy = she.download("text=Corrected copy (.csv)")
    assert copy.suggested_filename == "review-corrected.csv" and "N,PY,High" in copy.path().read_text()
    assert "word/document.xml" in zipfile.ZipFile(she.download("a:text-is('Appendix')").path()).namelist()
    assert "traffic-light.svg" in zipfile.ZipFile(she.download("text=Figures as SVG").path()).namelist()
    exported = she.download("a:text-is('robvis')").path().read_text()
    assert "Trial B/mortality,Low,High" in exported and "Trial C" not in exported
    expect(page.locator("#status")).to_contain_text("robvis: ")
    she.press("text=robvis, with weights")
    expect(page.locator("#status")).to_contain_text("Not written.")


@every_way
def test_each_change_is_saved_logged_and_undone_and_the_input_stays(start, write, tmp_path, hand, width):
    table = write("review.csv", TABLE)
    she, page = start(table, hand=hand, width=width)
    she.write("#who", "second")
    she.follow("text=Trial A")
    she.press(by_id("write-1.1"))
    page.keyboard.insert_text("By computer.")
    she.press(by_id("set-1.2-N"))
    assert audit(tmp_path / "work.review").records[0].possible["D1"] == ["high"]
    she.press("#undo")
    expect(chosen(page, "D1")).to_have_text("Low")
    page.reload()
    expect(page.locator(by_id("support-1.1"))).to_have_value("By computer.")
    she.follow("nav >> text=Log")
    steps = page.locator(".history > li")
    expect(steps).to_have_count(4)
    expect(steps.nth(1)).to_contain_text("1.2: Yes → No")
    expect(steps.nth(1)).to_contain_text("second, ")
    she.press(".history button")
    assert (
        audit(tmp_path / "work.review").records[0].possible["D1"] == ["high"] and table.read_text() == TABLE
    )


def test_a_second_tab_is_told_of_the_first_ones_change_and_keeps_its_own_text(start, write):
    tabs = [start(write("review.csv", TABLE)) for _ in range(2)]
    box = by_id("support-1.1")
    for (she, _), text in zip(tabs, ("Ours.", "Theirs."), strict=True):
        she.follow("text=Trial A")
        she.press(by_id("write-1.1"))
        she.write(box, text, leave=False)
    (one, first), (other, second) = tabs
    one.press(by_id("set-1.1-PY"))
    other.leave()
    expect(second.locator("#status")).to_contain_text("Not saved. first changed this in another tab")
    expect(chosen(second, "1.1")).to_have_text("Probably yes")
    expect(second.locator(box)).to_have_value("Theirs.")
    other.press("#again")
    first.reload()
    expect(first.locator(box)).to_have_value("Theirs.")


def test_text_is_saved_at_a_pause_and_outlasts_a_reload_in_the_middle_of_it(start, write):
    she, page = start(write("review.csv", TABLE))
    page.on("dialog", lambda dialog: dialog.accept())
    she.follow("text=Trial A")
    for subject in ("1.1", "1.2", "1.3"):
        she.press(by_id(f"write-{subject}"))
        page.keyboard.insert_text(f"On {subject}")
        if subject == "1.1":
            expect(page.locator("#status")).to_contain_text("wrote the support for 1.1")
        page.reload()
        expect(page.locator(by_id(f"support-{subject}"))).to_have_value(f"On {subject}")


def test_words_marked_with_the_mouse_are_quoted_whole(start, write):
    she, page = start(
        write("review.csv", TABLE),
        "--source",
        write("a.txt", "Smokers were recruited by 12.5 mailed invitations."),
    )
    she.follow("text=Trial A")
    she.press(by_id("cite-1.1"))
    mark = "(each) => getSelection().setBaseAndExtent(each.firstChild, 3, each.firstChild, 27)"
    page.locator("#sentence-0").evaluate(mark)
    she.press("#use")
    expect(page.locator(".quote.found mark")).to_have_text("Smokers were recruited by 12.5")


def test_text_that_did_not_reach_the_workspace_is_saved_once_it_answers_again(start, write):
    she, page = start(write("review.csv", TABLE))
    she.follow("text=Trial A")
    page.evaluate("() => { window.working = fetch; window.fetch = () => Promise.reject(new TypeError()); }")
    she.press(by_id("write-1.1"))
    she.write(by_id("support-1.1"), "By computer.")
    expect(page.locator("#status")).to_contain_text("Not saved. The workspace does not answer.")
    page.evaluate("() => { window.fetch = working; }")
    she.press(by_id("set-1.2-Y"))
    expect(page.locator("#status")).to_contain_text("wrote the support for 1.1")


def test_a_study_named_like_a_script_stays_text_on_every_page(start, write):
    name = "<script>alert(1)</script><img src=x>"
    one, two = (each.replace("Trial A,mortality", f"{name},'{name}") for each in (TABLE, SECOND))
    report = write("<img src=x>.txt", f"It says {name} here.")
    odd = write("odd.csv", f"Study,D1,D2,D3,D4,D5,{name}\nZ,low,low,low,low,{name},High")
    she, page = start(write("<b>one.csv", one), write("two.csv", two), odd, "--source", report)
    she.follow("tbody a")
    she.press(by_id("set-1.1-NI"))
    expect(page.locator("[data-source]")).to_contain_text(name)
    page.goto("/files")
    reading = page.locator("text=odd.csv").get_attribute("href")
    for path in ("/records/2", "/", "/consensus", reading, "/downloads", "/log"):
        page.goto(path)
        assert name in page.text_content("main") and page.locator("body :is(script, img)").count() == 0, path


def test_a_page_on_another_site_cannot_change_a_review(start, browser, write, tmp_path):
    _, ours = start(write("review.csv", TABLE))

    class Elsewhere(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.end_headers()

    attempts = """async ([url, id]) => {
        const body = JSON.stringify({ action: "remove-file", thing: 1 });
        const ways = [{ mode: "no-cors" }, { headers: { "X-Review": id } }];
        const sent = ways.map((way) => fetch(url + "change", { method: "POST", body, ...way }));
        return (await Promise.allSettled([...sent, fetch(url)])).map((each) => each.value?.type ?? "refused");
    }"""
    with HTTPServer(("127.0.0.1", 0), Elsewhere) as site, browser.new_context() as context:
        Thread(target=site.serve_forever, daemon=True).start()
        (page := context.new_page()).goto(f"http://127.0.0.1:{site.server_port}/")
        found = page.evaluate(attempts, [ours.url, ours.get_attribute("body", "data-review")])
        context.close()
        site.shutdown()
    assert found == ["opaque", "refused", "refused"] and audit(tmp_path / "work.review").summary.records == 5
