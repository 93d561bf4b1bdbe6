"""Numbers and verdicts say what they are."""

import pytest

from dashboards.models import ShiftReview
from dashboards.templatetags.figures import apart, figure, step
from evaluations.core.report import judge_title
from evaluations.models import Run
from tests import samples
from tests.loop.helpers import day
from tests.pages.helpers import text


@pytest.mark.parametrize(
    ("number", "shown"),
    [
        *((1_264_301.4, "1.26M"), (999_999, "1M"), (12_345.67, "12,346"), (3e9, "3B"), (100, "100"), (7.3333, "7.33")),
        *((0.04, "0.04"), (0.000123456, "0.000123"), (0, "0"), (-2.5, "−2.5"), (None, "–"), (1e300, "1e+300")),
    ],
)
def test_a_number_is_printed_as_people_say_it(number, shown):
    assert figure(number) == shown


def test_a_change_never_reads_as_none():
    assert (step(0.004), step(-1_260_000), step(0.1 + 0.2 - 0.3)) == ("+0.004", "−1.26M", "0")
    assert apart([0.01, 0.04]) == ["0.01", "0.04"]
    assert apart([1_260_000, 1_261_000, None]) == ["1.26M", "1.261M", "–"]


def test_each_judge_has_one_name():
    judges = ("reported", "rules", "manual", "manual: ana", "model:llama3:8b", "agent:x", "other")
    assert list(map(judge_title, judges)) == [
        *("Reported", "Rules", "By hand", "By hand: ana", "Model llama3:8b", "Agent x", "other")
    ]


def test_a_partial_score_says_so_wherever_it_stands(client, ingest, project, cli, tmp_path):
    ingest(samples.session(tmp_path / "kelp", graded=samples.reflection((10, *(None,) * 5))))
    rules = project.runs.get(judge="rules")
    pages = ("", "runs/", "sessions/", f"runs/{rules.pk}/", f"versions/{rules.snapshot_id}/by-hand/", "search/?q=kelp")
    assert [page for page in pages if "1 of 6 scored" not in text(client.get(f"/p/default/{page}"))] == []
    assert "Weakest" not in text(client.get("/p/default/"))
    assert "10.0 (1 of 6 scored)" in cli("plan").out
    assert "10.0 (1 of 6" in cli("inspect", tmp_path).out


def test_a_plain_mean_is_explained(client, ingest):
    ingest({"eval-report.md": samples.skill_report() + "\n**Overall Score: 6.7/10**\n"})
    page = text(client.get(Run.objects.get().get_absolute_url()))
    assert "Overall 7.3 PASS The report says 6.7" in page
    assert "6.7 is the plain mean of its scores" in page and "Token Efficiency, where lower is better" in page


def test_an_escalation_and_a_block_give_their_reasons(client, ingest):
    failures = [{"criterion": "visual", "description": "The menu covers the form."}]
    escalated = samples.sprint_verdict("ESCALATE", iterations=3, unresolved_failures=failures)
    ingest({"qa.log": escalated + samples.sprint_verdict("BLOCKED", "S-2", reason="The app is down.")})
    assert dict(Run.objects.values_list("band", "reason")) == {
        "ESCALATE": "It was rejected 3 times, so it goes to a person, and has no score. "
        "Still failing: The menu covers the form.",
        "BLOCKED": "The app is down.",
    }
    Run.objects.update(reason="")  # As an earlier release stored them.
    assert "rejected 3 times" in text(client.get(Run.objects.get(band="ESCALATE").get_absolute_url()))


def test_a_dismissed_shift_is_not_announced(client, ingest):
    def report(n):
        scores = (7 + n % 3, 8 - n % 2, 7 + n % 4 / 2, 7, 7, 9 if n < 15 else 6)
        return samples.reflection(scores, name=f"day-{n}", date=day(n).isoformat())

    ingest({f"{n}.json": report(n) for n in range(30)})
    [shift] = client.get("/p/default/shifts/").context["elsewhere"]
    form = {"measure": shift.shift.column, "state": ShiftReview.State.DISMISSED}
    client.post(f"/p/default/shifts/{shift.run}/review/", form)
    assert [page for page in ("", "shifts/") if "fell from" in text(client.get(f"/p/default/{page}"))] == []
