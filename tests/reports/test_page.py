"""The HTML page, in Chromium."""

import pytest
from playwright.sync_api import expect

from gate.commands import check
from harness import assert_fails
from promisecheck.reports.terminal import harmless
from reports.samples import MARKUP, failed, passed, report, saying, scoreboard
from support import TARGETS, mutant

pytestmark = pytest.mark.xdist_group("browser")

PHONE = 360
SETTLES, ORDER = "promise.settles-once", "promise.handlers-in-order"
SPILLS = "element => element.scrollWidth > element.clientWidth"
# The least ratio of luminance between any visible text and what lies behind it.
LEAST_CONTRAST = """() => {
  const luminance = (colour) => colour.match(/[\\d.]+/g).slice(0, 3)
    .map((part) => ((part / 255 + 0.055) / 1.055) ** 2.4)
    .reduce((sum, part, index) => sum + part * [0.2126, 0.7152, 0.0722][index], 0.05);
  const behind = (element) => {
    const colour = getComputedStyle(element).backgroundColor;
    return colour === "rgba(0, 0, 0, 0)" ? behind(element.parentElement) : colour;
  };
  return Math.min(...[...document.querySelectorAll("body *")]
    .filter((element) => element.checkVisibility() && element.textContent.trim())
    .map((element) => luminance(getComputedStyle(element).color) / luminance(behind(element)))
    .map((ratio) => Math.max(ratio, 1 / ratio)));
}"""


def every_status():
    return report(
        failed(SETTLES, recurs=False),
        passed(ORDER),
        passed("promise.a", status="known", reason="It is fixed upstream."),
        passed("promise.b", change="Remove it from the baseline."),
        passed("promise.c", status="unchecked", reason="the target has no finally"),
        passed("limit.d", status="unchecked", reason="the target has no limiter"),
        traits={"yieldables": "promises"},
        notes=["It is a polyfill."],
        partial=True,
    )


def test_a_real_failure_opens_to_its_lanes_and_a_script_that_runs(visit, tmp_path):
    rule = "pool.never-exceeded"
    target = mutant(TARGETS / "pool.py", tmp_path, ("= size, deque()", "= size + 1, deque()"))
    run = check(target.name, "--rule", rule, "--programs", 1, "--html", "report.html", cwd=tmp_path)
    found = run.counterexample(rule)
    limit, name = found["trace"][0]["size"], f"pool.py-{rule}.py"
    script = found["reproducer"].replace("reproducer.py", name)
    page = visit()
    page.get_by_role("link", name=rule).first.click()
    dialog = page.get_by_role("dialog")
    for text in (run.rules[rule]["claim"], script, found["expected"], found["observed"]):
        expect(dialog).to_contain_text(text)
    expect(dialog).to_contain_text(f"the limit is {limit}, and {limit + 1} ran at once")
    expect(dialog.locator(".lane")).to_have_count(limit + 1)
    over = dialog.locator(".level.over").first.bounding_box()
    assert over["y"] < dialog.locator(".limit").evaluate("e => e.getBoundingClientRect().bottom")

    dialog.get_by_role("button", name="Copy").click()
    expect(dialog.get_by_role("status")).to_contain_text("Copied")
    assert page.evaluate("navigator.clipboard.readText()") == script
    with page.expect_download() as download:
        dialog.get_by_role("button", name="Download").click()
    assert download.value.suggested_filename == name
    assert_fails(download.value.path().read_text(), tmp_path)


def test_the_keyboard_reaches_opens_and_leaves_a_failure(visit):
    rules = (failed(SETTLES), failed(ORDER))
    page = visit(report(*rules), report(passed(SETTLES), target="b"), report(*rules, target="c"))
    focused = page.locator(":focus")
    page.get_by_role("link", name="c 1.0.0", exact=True).focus()
    page.keyboard.press("Tab")
    expect(focused).to_have_accessible_name(f"failed: {SETTLES}, npm:some 1.0.0")
    for key in ("ArrowRight", "ArrowDown", "ArrowDown", "Enter"):
        page.keyboard.press(key)
    expect(page.get_by_role("dialog", name=ORDER)).to_contain_text("Failed: c 1.0.0")
    page.keyboard.press("Tab")
    expect(focused).to_have_text("Copy")
    page.keyboard.press("Escape")
    expect(focused).to_have_accessible_name(f"failed: {ORDER}, c 1.0.0")
    expect(page).to_have_url(page.url.partition("#")[0])

    page.keyboard.press("Enter")
    expect(page.get_by_role("dialog")).to_be_visible()
    page.go_back()
    expect(page.get_by_role("dialog")).to_be_hidden()


@pytest.mark.parametrize("scripts", [True, False])
def test_an_address_opens_a_failure(scripts, visit):
    page = visit(every_status(), anchor=f"#t1-{SETTLES}", scripts=scripts)
    text = page.get_by_role("dialog").inner_text()
    for fact in ("aplus a source", "did not happen again", "polyfill", "interrupted", "yieldables"):
        assert fact in text


def test_each_status_has_a_sign_and_a_word_of_its_own(visit):
    page = visit(every_status())
    cells = [text.split() for text in page.locator("td").all_inner_texts()]
    assert [cell[1] for cell in cells] == ["failed", "passed", "known", "changed", "unchecked"]
    assert len({cell[0] for cell in cells}) == len(cells)
    for fact in ("this report is partial", "no finally", "no limiter", "otherwise it differs"):
        assert fact in page.inner_text("body")


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_text_stands_out_in_both_schemes(scheme, visit):
    page = visit(every_status(), report(), anchor=f"#t1-{SETTLES}", scheme=scheme)
    background = page.evaluate("getComputedStyle(document.body).backgroundColor")
    assert (background == "rgb(255, 255, 255)") == (scheme == "light")
    assert page.evaluate(LEAST_CONTRAST) >= 4.5


def test_a_large_matrix_keeps_its_headings_in_sight(visit):
    page = visit(*scoreboard(), width=PHONE)
    table = page.locator("table").first
    for width in (PHONE, 1280):
        page.set_viewport_size({"width": width, "height": 800})
        assert not page.locator("html").evaluate(SPILLS)
        link = table.locator("tbody tr").nth(31).locator("a").last
        link.focus()
        expect(table.locator("thead th").last).to_be_in_viewport()
        expect(table.locator("tbody th").nth(31)).to_be_in_viewport()
        link.blur()
        page.evaluate("scrollTo(0, 0)")


def test_a_phone_shows_the_verdicts_and_the_gist_of_a_failure_first(visit):
    absent = passed(SETTLES, status="unchecked", reason="the target has no promises")
    page = visit(report(absent, failed("limit.a", reproducer="step();\n" * 50)), width=PHONE)
    expect(page.locator("nav a")).to_have_text(["limit", "promise"])
    page.locator("td a").click()
    expect(page.locator(".observed:visible").first).to_be_in_viewport()


def test_filters_narrow_the_rules(visit):
    page = visit(every_status())
    rules = page.locator("tbody .id:visible")
    page.get_by_label("Only rules with a failure").check()
    expect(rules).to_have_text([SETTLES, "promise.a", "promise.b"])
    page.get_by_role("searchbox").fill("APLUS once")
    expect(rules).to_have_text([SETTLES])
    expect(page.get_by_role("status")).to_have_text("1 of 5 rules")


@pytest.mark.parametrize("others", [[], [report(passed(SETTLES))]], ids=["alone", "several"])
def test_text_from_a_target_stays_text_and_fits_a_phone(others, visit):
    page = visit(saying(MARKUP + "wide" * 100), *others, width=PHONE)
    assert not page.locator("html").evaluate(SPILLS)
    page.locator("td a").click()
    assert not page.get_by_role("dialog").evaluate(SPILLS)
    assert page.locator("pre").text_content().startswith(harmless(MARKUP))
    assert (page.locator("img").count(), page.locator("script").count()) == (0, 1)
