from itertools import permutations

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from evaluations.models import Run
from evaluations.services import edits
from tests import samples
from tests.ingest.helpers import file

STEPS = {
    "review.md": samples.critic_report(),
    "again.txt": samples.re_evaluation(5.5, 7.0),
    "final.txt": samples.re_evaluation(7.0, 8.4),
}
CHAIN = {5.5: None, 7.0: 5.5, 8.4: 7.0}
DAYS = ("2026-01-01T00:00Z", "2026-01-02T00:00Z", "2026-01-03T00:00Z")


def chain():
    return dict(Run.objects.values_list("overall", "previous__overall"))


def subjects():
    return set(Run.objects.values_list("subject", flat=True))


def write_steps(folder, days=DAYS):
    return [file(folder, name, text, day) for (name, text), day in zip(STEPS.items(), days, strict=True)]


def test_a_chain_in_one_file(ingest):
    ingest({"review.md": "\n".join(STEPS.values())})
    assert (chain(), subjects()) == (CHAIN, {"review.md"})


@pytest.mark.parametrize("options", [(), ("--subject", "parser.py")])
@pytest.mark.parametrize("days", [DAYS, DAYS[::-1], (DAYS[0], DAYS[2], DAYS[1])])
@pytest.mark.parametrize("together", [True, False])
def test_modification_times_do_not_break_a_chain(ingest, tmp_path, together, days, options):
    steps = write_steps(tmp_path, days)
    for path in [tmp_path] if together else steps:
        ingest(path, *options)
    assert (chain(), subjects()) == (CHAIN, {"parser.py" if options else "review.md"})


@pytest.mark.parametrize("options", [(), ("--subject", "parser.py")])
@pytest.mark.parametrize("order", list(permutations(range(3))))
def test_the_order_of_upload_does_not_break_a_chain(ingest, tmp_path, order, options):
    steps = write_steps(tmp_path)
    for index in order:
        ingest(steps[index], *options)
    assert (chain(), subjects()) == (CHAIN, {"parser.py" if options else "review.md"})


def test_a_subject_keeps_chains_apart(ingest):
    ingest({"review.md": samples.critic_report()}, "--subject", "a.py")
    ingest({"review.md": samples.critic_report(weakness="Slow")}, "--subject", "b.py")
    ingest({"again.txt": samples.re_evaluation()}, "--subject", "a.py")
    assert Run.objects.get(overall=8.4).previous.subject == "a.py"


def test_a_quoted_score_that_fits_nothing_links_to_nothing(ingest):
    ingest({"review.md": samples.critic_report(), "x.txt": samples.re_evaluation(3.0, 8.4)})
    assert chain() == {5.5: None, 8.4: None}


def test_deleting_the_first_run_leaves_the_rest_a_chain(ingest, project):
    ingest(STEPS)
    edits.delete_runs(project, project.runs.filter(overall=5.5))
    assert (chain(), subjects()) == ({7.0: None, 8.4: 7.0}, {"again.txt"})


def test_re_evaluations_that_fit_nothing_add_no_work_to_later_uploads(ingest):
    queries = []
    for count in (1, 2, 40):
        ingest({f"{n}.txt": samples.re_evaluation(3.0, 6 + n / 10) for n in range(count)})
        with CaptureQueriesContext(connection) as seen:
            ingest({f"review-{count}.md": samples.critic_report(weakness=f"Only {count} tests")})
        queries.append(len(seen))
    assert queries[2] <= queries[1]
