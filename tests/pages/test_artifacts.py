from tests import samples
from tests.pages.helpers import figures, points, text


def test_a_session_with_no_reflection_is_listed_with_its_metrics(client, ingest, project, tmp_path, settings):
    settings.RULES_ON_INGEST = False  # Otherwise the rules give it a run.
    ingest(samples.session(tmp_path / "kelp", sources=7, graded=False))
    assert "1 session has metrics but no reflection" in text(client.get("/p/default/runs/"))
    assert "No reflection" in text(client.get("/p/default/sessions/?graded=no"))
    assert "sources_total 7" in text(client.get(project.artifacts.get().get_absolute_url(), {"tab": "metrics"}))


def test_skills_rank_by_their_latest_run_and_broken_ones_are_listed(client, ingest):
    reports = [
        samples.skill_report("tidy", (9, 1, 9, 9, 9, 9, 9, 9, 9), "2026-01-01"),
        samples.skill_report("tidy", (6, 4, 6, 6, 6, 6, 6, 6, 6), "2026-02-01"),
        samples.skill_report("sort"),
    ]
    skills = {f"skills/{name}/SKILL.md": samples.skill_md(name) for name in ("tidy", "sort")}
    ingest({**skills, "skills/broken/SKILL.md": "No frontmatter.", "eval-report.md": "\n".join(reports)})
    response = client.get("/p/default/skills/")
    ranking = response.context["ranking"]
    assert [(skill.name, run and run.overall) for skill, run, _ in ranking] == [
        ("sort", 7.3),
        ("tidy", 6),
        ("broken", None),
    ]
    assert "Frontmatter missing" in text(response)
    assert points(figures(client.get(ranking[1][0].get_absolute_url()))[0])["y"] == [9, 6]


def test_deleting_a_skill_takes_its_runs(client, ingest, project):
    ingest({"skills/tidy/SKILL.md": samples.skill_md(), "eval-report.md": samples.skill_report()})
    client.post(f"/p/default/artifacts/{project.artifacts.get().pk}/delete/")
    assert (project.artifacts.count(), project.runs.count()) == (0, 0)
