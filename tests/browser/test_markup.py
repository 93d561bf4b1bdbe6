"""Whatever a file says stays text."""

import json
import re

from playwright.sync_api import expect

from tests import samples
from tests.browser.actions import chart_points, go, point_at, upload_folder

MARKUP = '<img class="injected" src=x onerror=alert(1)><b class="injected">b<a href="#injected">a'
DOCUMENT = f"{MARKUP}\n\n<script>alert(1)</script>\n\n[link](javascript:alert(1)) ![image](/injected.png)\n"


def marked_up_files(root):
    bug, advice = (
        {"description": MARKUP, "reproduction": MARKUP},
        {"title": MARKUP, "file": MARKUP, "metric_to_watch": MARKUP},
    )
    report = json.loads(
        samples.reflection(bugs=[bug], recommendations=[advice], metrics={MARKUP: 1}, overall_band=MARKUP)
    )
    report["session"] |= {"name": MARKUP, "domain": MARKUP}
    report["dimensions"][0]["justification"] = MARKUP
    samples.session(root / "kelp", graded=samples.reflection(date="2026-01-01"))
    files = {
        "kelp/report.md": DOCUMENT,
        "alone.json": json.dumps(report),
        "broken.json": samples.reflection((MARKUP, 1, 1, 1, 1, 1)),
        "critic.md": samples.critic_report(weakness=MARKUP),
        "result.json": samples.result_report(risk_items=[MARKUP], **{MARKUP: MARKUP}),
        "qa.log": samples.sprint_verdict("REJECTED", MARKUP, failures=[bug], notes=MARKUP),
        "skills/odd/SKILL.md": samples.skill_md(f"'{MARKUP}'", DOCUMENT),
    }
    return samples.write(root, files)


def test_markup_stays_text_on_every_page(page, tmp_path):
    project = page.url
    assert upload_folder(page, marked_up_files(tmp_path), Commit=MARKUP, Grader=MARKUP)["problems"] == 1
    seen, waiting, showing = set(), [page.url, f"{project}search/?q=injected"], 0
    while waiting:
        url = waiting.pop()
        if url in seen or not url.startswith(project) or re.search(r"/originals/|\.(csv|json|md)$", url):
            continue
        seen.add(url)
        assert page.goto(url).ok, url
        expect(page.locator(".plot:not(:has(svg))")).to_have_count(0)
        assert page.locator(".injected, img[src*=injected], [href^=javascript], [href='#injected']").count() == 0, url
        showing += MARKUP[:20] in page.locator("main").inner_text()
        links = page.evaluate("() => [...document.links].map((link) => link.href)")
        waiting += [re.sub(r"#.*|\?(?!tab=\w+$|document=\w+$).*", "", link) for link in links]
    assert showing > 10


def test_markup_stays_text_in_a_chart_label(page, tmp_path):
    upload_folder(page, samples.write(tmp_path, {"r.json": samples.reflection(name="<b>bold<br>%{x}&amp;")}))
    go(page, "Trends")
    point_at(page, chart_points(page))
    expect(page.locator(".hovertext")).to_contain_text("<b>bold<br>%{x}&amp;")
