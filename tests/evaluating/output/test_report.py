import pytest

from tests.evaluating.output.grading import scores, weaknesses

REPORT = """# Churn review

## Findings

Churn rose by 12% in the spring, and most of those who left were on the monthly plan [1].

## Next steps

- Offer the yearly plan to all monthly customers.

## References

[1] The billing export.
"""


def test_a_sound_report_leaves_only_coverage_unscored():
    assert list(scores(REPORT).values()) == [10, None, 10, 10, 10]


@pytest.mark.parametrize(
    ("old", "new", "criterion", "said"),
    [
        ("plan [1]", "plan [1, 4]", "accuracy", "Phantom reference at line 5: [4]"),
        ("plan [1]", "plan", "accuracy", "Unsupported figure at line 5: 12%"),
        ("## Findings", "#### Findings", "structure", "Skipped heading level at line 3"),
        ("## Findings", "## Method\n## Findings", "coverage", "Empty section at line 3"),
        ("spring", "spring (TBD)", "coverage", "Unfinished text at line 5"),
        ("spring", "spring" + " and then some" * 10, "clarity", "Long sentence at line 5"),
        ("Churn rose", "NRR fell as NRR does and churn rose", "clarity", "Unexplained acronym at line 5"),
        ("Next steps", "Also", "actionability", "No next steps at line 9"),
    ],
)
def test_each_fault_lowers_only_its_criterion(old, new, criterion, said):
    text = REPORT.replace(old, new)
    assert [one[: len(said)] for one in weaknesses(text)] == [said]
    assert [key for key, value in scores(text).items() if value not in (None, 10)] == [criterion]


def test_code_and_targets_are_no_claims():
    extra = "\n```\n# 50% TODO: [7]\n```\n\nThe target is 5%, with `width: 80%`.\n\n## Next steps"
    assert weaknesses(REPORT.replace("\n## Next steps", extra)) == []


def test_a_report_with_nothing_to_check_has_no_accuracy():
    assert scores(REPORT.replace("by 12%", "a lot").replace("plan [1]", "plan"))["accuracy"] is None


def test_another_language_is_scored_only_for_structure():
    text = "# Bericht\n\n" + "Die Zahl der Kunden ist im Frühjahr um 12% gesunken, und das liegt an dem Preis. " * 3
    assert {key: value for key, value in scores(text).items() if value is not None} == {"structure": 10}
