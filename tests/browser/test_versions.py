import pytest
from playwright.sync_api import expect

from tests import samples
from tests.browser.actions import drop, go, send, upload_folder
from tests.versions.helpers import GAINS, TOPICS, raised, version


def test_two_uploads_give_a_verdict(page, tmp_path):
    samples.write(tmp_path, version(TOPICS, cost=7) | version(raised(GAINS), cost=14, commit="bbb2222"))
    assert upload_folder(page, tmp_path / "runs", Commit="aaa1111")["created"] == 5
    go(page, "Versions")
    expect(page.get_by_text("Only aaa1111 has runs so far")).to_be_visible()
    drop(page, tmp_path / "bbb2222")
    assert send(page) == {"created": 5, "updated": 0, "unchanged": 0, "problems": 0}

    go(page, "Overview")
    page.get_by_role("link", name="Did the latest change help?").click()
    verdict = "Better on 5 of 5 cases, +0.9 (0.4 to 1.4), at twice the cost."
    expect(page.get_by_role("heading", name=verdict)).to_be_visible()
    page.get_by_role("button", name="Pin aaa1111 as the baseline").click()
    expect(page.get_by_role("button", name="Unpin aaa1111")).to_be_visible()
    page.get_by_role("combobox", name="Case").select_option("kelp")
    expect(page.get_by_role("heading", name="Too few runs to tell")).to_be_visible()
    page.locator("#cases").get_by_role("link", name="kelp").click()
    expect(page.get_by_role("heading", name="Compare runs", level=1)).to_be_visible()
    expect(page.locator(".stat").last).to_contain_text("+0.5 better")


@pytest.mark.parametrize(("width", "height"), [(1280, 720), (375, 812)])
def test_each_answer_is_on_the_first_screen_of_its_receipt(page, tmp_path, width, height):
    page.set_viewport_size({"width": width, "height": height})
    for number, gain in enumerate((0, 3)):
        for place, topic in enumerate(("kelp", "moss", "reed")):
            scores = (4 + place + gain * (1 + place / 10),) * 6
            report = samples.reflection(scores, name=topic, case=topic, bugs=["Files go missing."])
            samples.session(tmp_path / str(number) / topic, f"{topic}{number}", f"2026-02-0{number + 1}", graded=report)
        drop(page, *(tmp_path / str(number)).iterdir())
        assert send(page)["created"] == 6
        if not number:
            page.get_by_role("link", name="See the overview").click()
            expect(page.locator("#fix-first .title").first).to_be_in_viewport(ratio=1)
    expect(page.get_by_text("Better on 3 of 3 cases")).to_be_in_viewport(ratio=1)
