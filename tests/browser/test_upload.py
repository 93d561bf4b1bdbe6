import re

from playwright.sync_api import expect

from tests import processes, samples
from tests.browser.actions import chart_points, click_point, drop, go, send, upload_folder


def slug(page):
    return re.search(r"/p/([^/]+)/", page.url)[1]


def test_a_large_session_reaches_the_trend_chart(page, tmp_path):
    session = samples.session(tmp_path / "kelp", sources=620)
    with (session / "sources" / "src-1.pdf").open("wb") as paper:
        paper.truncate(300 * 1024**2)
    sizes = []
    page.on("request", lambda r: r.method == "POST" and sizes.append(int(r.all_headers()["content-length"])))

    assert upload_folder(page, session, Commit="1a2b3c") == {"created": 2, "updated": 0, "unchanged": 0, "problems": 0}
    assert sizes[0] < 200_000
    page.reload()
    page.get_by_role("link", name="See the trend").click()
    expect(chart_points(page)).to_have_count(1)
    click_point(page, chart_points(page))
    expect(page.get_by_role("heading", name="kelp", level=1)).to_be_visible()
    expect(page.get_by_role("link", name="commit 1a2b3c")).to_be_visible()
    page.get_by_role("link", name="All metrics").click()
    page.get_by_role("link", name="metadata_json_files 620").click()
    expect(page.get_by_text("1–25 of 620")).to_be_visible()
    assert upload_folder(page, session) == {"created": 0, "updated": 0, "unchanged": 2, "problems": 0}


def test_a_drop_on_any_page_matches_the_command_line(page, server, tmp_path):
    for n in range(3):
        samples.session(tmp_path / "many" / f"s{n}", key=f"s{n}", sources=150)
    samples.write(tmp_path / "many", {"s2/reflection.json": samples.reflection()[:500]})
    skill = {"repo/.git/HEAD": "", "repo/tools/.hidden/tidy/skill.md": samples.skill_md()}
    samples.write(tmp_path, {"more.zip": samples.zipped({"qa.log": samples.sprint_verdict()}), **skill})
    dropped = [tmp_path / name for name in ("many", "more.zip", "repo")]

    drop(page, *dropped)
    expect(page.get_by_text("3 sessions")).to_be_visible()
    assert send(page) == {"created": 7, "updated": 0, "unchanged": 0, "problems": 1}
    expect(page.get_by_text("many/s2/reflection.json")).to_be_visible()
    again = processes.run(server.home, "ingest", *dropped, "--project", slug(page), "--json").stdout
    assert set(re.findall(r'"(?:created|updated)": (\d+)', again)) == {"0"}


def test_paste_then_undo(page):
    go(page, "Upload")
    page.get_by_text("Or paste a report").click()
    page.get_by_label("Report text").fill(samples.critic_report())
    assert send(page)["created"] == 1
    page.get_by_role("link", name="Undo upload").click()
    page.get_by_role("button", name="Undo upload").click()
    go(page, "Runs")
    expect(page.get_by_text("No runs yet")).to_be_visible()
