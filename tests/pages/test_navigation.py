"""The sidebar, and the rubric and judge that go from page to page."""

import re

from dashboards import urls
from dashboards.views import navigation
from evaluations.services import edits
from tests import samples
from tests.browser import routes
from tests.pages.helpers import text

HOME = "/p/default/"


def sections(response):
    return {link.title: link.url for link in response.context["nav_sections"]}


def tabs(response):
    return [link.title for link in response.context["section_tabs"]]


def test_only_pages_with_something_to_show_are_offered(client, ingest, tmp_path):
    assert list(sections(client.get(HOME))) == ["Overview", "Runs", "Settings"]
    ingest({"a.json": samples.reflection()})
    assert list(sections(client.get(HOME))) == ["Overview", "Fix first", "Versions", "Trends", "Runs", "Settings"]
    assert tabs(client.get(f"{HOME}runs/")) == ["Runs", "Audit", "Evaluate", "Uploads"]
    ingest(samples.session(tmp_path / "kelp", key="other"))
    assert len(sections(client.get(HOME))) == 7
    assert tabs(client.get(f"{HOME}runs/")) == ["Runs", "Sessions", "Audit", "Judges", "Evaluate", "Uploads"]
    ingest({"tidy/SKILL.md": samples.skill_md()})
    assert "Skills" in sections(client.get(HOME))


def test_a_page_that_is_not_offered_still_opens_and_shows_where_it_is(client):
    response = client.get(f"{HOME}skills/")
    assert [link.title for link in response.context["nav_sections"] if link.is_current] == ["Skills"]


def test_every_page_of_a_project_belongs_to_a_section():
    placed = {name for pages in navigation.SECTIONS.values() for page in pages for name in (page.route, *page.details)}
    assert {entry.name for entry in urls.in_project} & set(routes.pages()) - placed == {"search", "artifact-delete"}


def test_the_chosen_judge_is_kept_across_pages(client, ingest, tmp_path):
    ingest(samples.session(tmp_path / "kelp"))
    client.get(HOME, {"rubric": "reflect", "judge": "rules"})
    trends = sections(client.get(f"{HOME}settings/"))["Trends"]
    assert client.get(trends).context["series"].judge == "rules"
    assert client.get("/").url == f"{HOME}?rubric=reflect&judge=rules"
    # Back leads to an address with no choice, which shows what it showed before.
    assert client.get(HOME).context["series"].judge == "reported"
    assert sections(client.get(f"{HOME}settings/"))["Trends"] == f"{HOME}trends/"


def test_a_choice_whose_runs_are_gone_is_forgotten(client, ingest, project, tmp_path):
    ingest(samples.session(tmp_path / "kelp"))
    client.get(HOME, {"rubric": "reflect", "judge": "rules"})
    edits.delete_runs(project, project.runs.filter(judge="rules"))
    assert sections(client.get(f"{HOME}settings/"))["Trends"] == f"{HOME}trends/"


def test_the_rubric_comes_first_and_judges_count_only_runs_in_trends(client, ingest, project, tmp_path):
    for key in "ab":
        ingest(samples.session(tmp_path / key, key=key))
    ingest({"critic.md": samples.critic_report()})
    edits.set_excluded(project, project.runs.filter(name="a", judge="rules"), True)
    assert "Rubric Reflect Reflect Critic Judge Reported 2 Rules 1" in text(client.get(f"{HOME}trends/"))


def test_no_page_advises_a_flag_or_names_a_judge_by_its_key(client, ingest, project, tmp_path):
    ingest(samples.session(tmp_path / "kelp"), "--label", "commit=c1")
    pages = [link.url for link in navigation.every_page(project, 3) if link.title != "Tokens"]
    pages += [f"{HOME}evaluate/?protocol=result", *(run.get_absolute_url() for run in project.runs.all())]
    found = {page: re.findall(r"\s--[a-z]+|· (?:rules|reported)\b|Not shown", text(client.get(page))) for page in pages}
    assert len(found) > 20 and not any(found.values()), found
