"""Three topics, run on one commit and then on the next."""

import codecs

import pytest

from evaluations.models import Upload
from evaluations.services import edits
from tests import samples
from tests.pages.helpers import names, text

HOME = "/p/default/"
TOPICS = {"kelp": 4, "moss": 6, "reed": 5}
HTMX = {"HX-Request": "true"}


@pytest.fixture
def drop(ingest, tmp_path):
    def upload(number, *options, gain=0):
        for place, (topic, level) in enumerate(TOPICS.items()):
            report = samples.reflection((level + gain * (1 + place / 10),) * 6, name=topic, bugs=["Files go missing."])
            at = f"2026-02-0{number}T1{place}:00:00Z"
            folder = samples.session(
                tmp_path / str(number) / f"{topic}-{number}", f"{topic}{number}", at, graded=report
            )
            samples.write(folder, {"evalsite.json": f'{{"case": "{topic}", "metrics": {{"cost_usd": 2.5}}}}'})
        ingest(tmp_path / str(number), *options)
        return Upload.objects.latest("pk").get_absolute_url()

    return upload


@pytest.fixture
def six(drop):
    return drop(1, "--label", "commit=c1"), drop(2, "--label", "commit=c2", gain=3)


def test_the_first_receipt_says_what_to_fix_and_what_to_do_next(client, drop):
    for page in (text(client.get(drop(1))), text(client.get(HOME))):
        assert "Files go missing. Seen in 3 of 3" in page
        assert "run the same 3 cases again" in page


def test_the_second_receipt_says_whether_it_helped(client, six):
    page = text(client.get(six[1]))
    assert "Did the change help? Better on 3 of 3 cases" in page and "c2 against c1 · Reported" in page
    assert "help?" not in text(client.get(six[0]))


@pytest.mark.parametrize("second", [(), ("--label", "commit=c2")])
def test_uploads_with_no_commit_are_compared_all_the_same(client, drop, second):
    drop(1)
    for address in (drop(2, *second, gain=3), HOME):
        change = client.get(address).context["change"]
        assert change.sentence.startswith("Better on 3 of 3 cases")
    assert change.sentence in text(client.get(change.url))


@pytest.mark.parametrize("is_labelled", [True, False])
def test_the_baseline_may_be_uploaded_last(client, drop, is_labelled):
    drop(2, *["--label", "commit=c2"] * is_labelled, gain=3)
    receipt = drop(1, *["--label", "commit=c1"] * is_labelled)
    assert client.get(receipt).context["change"].verdict == "better"


def test_uploading_again_still_gives_the_answer(client, six, drop):
    page = text(client.get(drop(2, "--label", "commit=c2", gain=3)))
    assert "already here" in page and "Better on 3 of 3 cases" in page


def test_sessions_may_come_one_at_a_time(client, ingest):
    sentences = []
    for number, gain in enumerate((0, 3)):
        for place, (topic, level) in enumerate(TOPICS.items()):
            scores, date = (level + gain * (1 + place / 10),) * 6, f"2026-02-0{number + 1}T1{place}:00:00Z"
            ingest({"r.json": samples.reflection(scores, name=topic, date=date)})
            change = client.get(HOME).context["change"]
            sentences.append(change and change.sentence)
    assert sentences[:4] == [None, None, None, "It went from 4.0 Fair to 7.0 Good."]
    assert sentences[5].startswith("Better on 3 of 3 cases")


def test_repeats_of_one_commit_are_no_change(client, drop):
    drop(1, "--label", "commit=c1"), drop(2, "--label", "commit=c1", gain=3)
    assert client.get(HOME).context["change"] is None


def test_later_runs_with_no_commit_are_never_passed_over_in_silence(client, six, ingest, drop):
    ingest({"r.json": samples.reflection(name="fern", date="2026-02-02T23:00:00Z")})
    assert "Left out for having no commit: 1 later run." in text(client.get(HOME))
    drop(3)
    assert client.get(HOME).context["change"].verdict == "worse"


def test_a_mended_story_says_how_it_went(client, ingest):
    ingest({"qa.log": samples.sprint_verdict("REJECTED") + samples.sprint_verdict()})
    assert client.get(HOME).context["change"].sentence.endswith("REJECTED to 10.0 APPROVED.")


def test_a_filter_chooses_rows_and_a_tick_takes_the_whole_row(client, six, project):
    lead = project.runs.get(name="kelp-1", judge="reported")
    assert "Name Version Reported Rules" in text(client.get(f"{HOME}runs/?band=Fair&case=kelp"))
    client.post(f"{HOME}runs/bulk/?band=Fair&case=kelp", {"action": "exclude", "everything": "rows"})
    assert project.runs.filter(excluded=True, name="kelp-1").count() == 2
    client.post(f"{HOME}runs/bulk/?judge=reported", {"action": "label", "label": "commit=c9", "row": [lead.pk]})
    assert project.runs.filter(labels__value="c9").count() == 2
    assert names(client.get(f"{HOME}runs/?q=commit: c9")) == ["kelp-1"]


def test_a_commit_can_be_given_on_the_receipt(client, drop, project):
    first, _ = drop(1), drop(2, "--label", "commit=c2", gain=3)
    assert "Which commit" in text(client.get(first))
    form = {"everything": "yes", "action": "commit", "commit": "c1"}
    client.post(f"{HOME}runs/bulk/?upload={Upload.objects.earliest('pk').pk}", form)
    assert "Which commit" not in text(client.get(first))
    assert client.get(HOME).context["change"].sides == "c2 against c1"


def test_six_sessions_are_six_rows_with_their_judges_side_by_side(client, six, project):
    response = client.get(f"{HOME}runs/")
    rules = project.runs.get(name="kelp-2", judge="rules")
    assert names(response) == ["reed-2", "moss-2", "kelp-2", "reed-1", "moss-1", "kelp-1"]
    assert "6 rows, 12 runs" in text(response) and "Name Version Reported Rules Cost" in text(response)
    assert f"c2 7.0 Good {rules.overall} {rules.band} $2.50" in text(response)
    assert len(names(client.get(f"{HOME}runs/?judge=rules"))) == 6


def test_each_judges_column_sorts(client, six, project):
    project.runs.filter(name="kelp-1", judge="rules").update(overall=9.9)
    assert names(client.get(f"{HOME}runs/?sort=-judge:rules"))[0] == "kelp-1"
    assert names(client.get(f"{HOME}runs/?sort=judge:reported"))[:2] == ["kelp-1", "reed-1"]
    assert len(names(client.get(f"{HOME}runs/?sort=judge:"))) == 6


def test_a_ticked_row_is_every_judges_run_but_is_compared_by_one(client, six, project):
    old, new = (project.runs.get(name=name, judge="reported") for name in ("kelp-1", "kelp-2"))
    assert client.post(f"{HOME}runs/bulk/", {"action": "compare", "row": [new.pk, old.pk]}).url.endswith(
        f"?run={old.pk}&run={new.pk}"
    )
    assert client.post(f"{HOME}runs/bulk/", {"action": "compare", "row": [new.pk]}).url.count("run=") == 2
    client.post(f"{HOME}runs/bulk/?judge=reported", {"action": "exclude", "row": [old.pk]})
    client.post(f"{HOME}runs/bulk/", {"action": "exclude", "row": [new.pk]})
    excluded = sorted(project.runs.filter(excluded=True).values_list("name", "judge"))
    assert excluded == [("kelp-1", "reported"), ("kelp-2", "reported"), ("kelp-2", "rules")]


def test_a_mistyped_label_is_answered_in_place(client, six, project):
    form = {"action": "label", "label": "<b>oops", "row": [project.runs.first().pk]}
    response = client.post(f"{HOME}runs/bulk/", form, headers=HTMX)
    assert (response["HX-Retarget"], "&lt;b&gt;oops” is not a label" in response.text) == (".toolbar .refusal", True)


def test_a_card_names_its_judge(client, six, ingest):
    ingest({"a.json": samples.reflection(recommendations=["Shorten the brief"])})
    page = text(client.get(f"{HOME}recommendations/"))
    assert "Shorten the brief Reported 1 run" in page and "Rules 6 runs" in page


def test_the_board_shows_two_hundred_cards(client, ingest):
    letters = "abcdefghijklmno"
    ingest({"a.json": samples.reflection(recommendations=[f"Mend {a}x{b}" for a in letters for b in letters][:200])})
    assert client.get(f"{HOME}recommendations/").text.count("<article") == 200


def test_a_comparison_hides_what_did_not_change(client, six):
    page = text(client.get(f"{HOME}versions/"))
    assert "that did not change are hidden" in page and "$2.50" in page
    assert "→ 2.5" not in page and "Unclear" not in page


def test_only_the_browsers_csv_has_a_byte_order_mark(client, six, cli):
    download = b"".join(client.get(f"{HOME}runs.csv").streaming_content)
    assert download == codecs.BOM_UTF8 + cli("export", "--format", "csv").out.encode()


def test_a_search_does_not_renumber_skills(client, ingest, project):
    for name, score in (("alpha", 9), ("beta", 7)):
        report = samples.skill_report(name, (score, 2, *(score,) * 7))
        ingest({f"{name}/SKILL.md": samples.skill_md(name), f"{name}/eval-report.md": report})
    assert " 2 beta " in text(client.get(f"{HOME}skills/?judge=reported&q=beta"))
    edits.delete_artifact(project.artifacts.get(name="alpha"))
    assert " 1 beta " in text(client.get(f"{HOME}skills/?judge=reported&q=beta"))
