import pytest

from evaluations.core.evidence import Evidence
from tests.evaluating.sprint.helpers import ADD, BRIEF, DELETE, approved, trial

DEFECTS = {
    "dead_button": ("functional", "only in the field"),
    "unsaved": ("functional", "did not last"),
    "console_error": ("console_clean", "Widget failed to start"),
    "crash_on_empty": ("resilience", "answered 500"),
    "unescaped": ("resilience", "became an element"),
    "phone_overflow": ("visual", "wider than the screen"),
}


@pytest.mark.parametrize("defect", DEFECTS)
def test_each_defect_fails_its_own_criterion_only(notes, defect):
    verdict = trial(notes(defect), *ADD, timeout=BRIEF)
    criterion, words = DEFECTS[defect]
    assert (verdict.band, verdict.failed, verdict.evidence.unscored) == ("REJECTED", [criterion], {})
    assert words in verdict.said
    (bug,), (failure,) = verdict.evidence.bugs, verdict.details["failures"]
    assert bug.reproduction and bug.key and verdict.evidence.recommendations
    assert verdict.files[failure["screenshot"]].read().startswith(b"\x89PNG")


def test_the_sound_app_is_approved_ten_times_out_of_ten(notes):
    verdicts = [trial(notes(scripted=number % 2), *ADD) for number in range(10)]
    assert [verdict.band for verdict in verdicts] == ["APPROVED"] * 10
    last = verdicts[-1]
    assert (last.evidence.metrics["criteria_proven"], last.evidence.metrics["writes_confirmed"]) == (2, 1)
    assert all(step["screenshot"] in last.files for step in last.details["steps"])
    assert Evidence.from_json(last.evidence.to_json()) == last.evidence


def test_a_value_left_by_an_earlier_run_proves_no_save(notes):
    notes().query("INSERT INTO notes (title) VALUES ('Buy milk')")
    verdicts = [trial(notes(defect, scripted=True), *ADD, timeout=BRIEF) for defect in ("unsaved", "dead_button")]
    assert [verdict.failed for verdict in verdicts] == [["functional"]] * 2
    assert verdicts[0].evidence.bugs[0].key == verdicts[1].evidence.bugs[0].key


def test_a_slow_app_that_adds_and_deletes_is_approved(notes):
    notes().query("INSERT INTO notes (title) VALUES ('Another note')")
    verdict = approved(trial(notes(scripted=True, delay=0.4), *ADD, 'see "Saved"', DELETE))
    assert verdict.outcomes("Persistence") == ["passed", "passed"]
    assert {"Another note", "Buy milk"} & {title for _, title in notes().notes()} == {"Another note"}


def test_a_delete_that_does_not_last_is_rejected(notes):
    verdict = trial(notes("undeleted", scripted=True), *ADD, DELETE, timeout=BRIEF)
    assert (verdict.failed, "“Buy milk” is back" in verdict.said) == (["functional"], True)


def test_edge_cases_are_tried_or_listed(notes):
    claims = """- Edge cases covered:
      - Fill "Title" with " " and click "Save" → see "Title is required"
      - Empty title shows "Title is required"
      - Duplicate titles are rejected
      - Two people editing at once
    """
    verdict = trial(notes(), *ADD, more=claims)
    assert [verdict.outcomes(f"Edge case {n}")[-1] for n in (1, 2, 3, 4)] == ["passed", "passed", "failed", "unproven"]
    assert (verdict.failed, len(verdict.evidence.bugs)) == (["resilience"], 1)
    assert "Two people editing at once" in verdict.details["notes"]


def test_prose_is_unproven_unless_a_model_makes_checkable_steps_of_it(notes):
    answers = {"The heading is right": ['see the "Notes" heading'], "It feels fast": ["reload"]}
    outlines = []

    def interpreter(prose, outline):
        outlines.append(outline)
        return answers[prose]

    verdict = trial(notes("console_error"), *answers, interpreter=interpreter, known_errors=("widget failed",))
    assert (verdict.failed, verdict.outcomes("Criterion 2")) == (["functional"], ["unproven"])
    assert 'heading "Notes"' in outlines[0]
    assert "Interpreted by a model" in verdict.json and "Reword it" in verdict.evidence.recommendations[0].title
