import json

import pytest

from evaluations.core.errors import Refusal
from evaluations.core.evidence import Evidence
from evaluations.core.report import Score
from evaluations.evaluators.result import examine
from evaluations.judges import conclude
from evaluations.rubrics.result import RESULT, _lacks_code
from tests.evaluating.result.packages import CODE, SOUND, R, changed, folder, graded, reliability, results, saying

TASK = "correlate X and Y in `dataset.csv` and test statistical significance"


def answers(report):
    return {row["item"]: row["answer"] for row in report.details["statistical_audit"]}


def test_a_bare_correlation_has_three_risks():
    report = graded(SOUND)
    assert [score.value for score in report.scores.values()] == [9, 7, 6, 9, 7, 5]
    assert [(risk["item"].partition(":")[0], risk["severity"]) for risk in report.details["risks"]] == [
        ("Model assumption verification", "MEDIUM"),
        ("Confounder control", "MEDIUM"),
        ("Outliers and missing data", "LOW"),
    ]
    assert (report.band, report.details["severity"]) == ("REVISE_AND_RETRY", "MODERATE")
    assert report.details["quality_rating"] == "NEEDS_IMPROVEMENT"
    assert len(report.recommendations) == 3 and all(item.file in SOUND for item in report.recommendations)


def test_a_thorough_analysis_is_accepted():
    files = saying(
        "Normality was checked with the Shapiro-Wilk test. The 2 rows with missing X were dropped. Doses of X were "
        "randomly assigned.\n## Limitations\nThe sample comes from one town only. Noise in Y could explain part of it.",
        SOUND | {"analysis.py": CODE + "print(stats.shapiro(data['X']))"},
    )
    report = graded(files)
    assert (report.band, report.details["quality_rating"], report.details["risks"]) == (
        "ACCEPT_AND_PROCEED",
        "ROBUST",
        [],
    )
    assert "severity" not in report.details


@pytest.mark.parametrize(
    ("text", "item", "answer"),
    [
        ("We did not test normality.", "Model assumption verification", "NO"),
        ("Normality was not checked.", "Model assumption verification", "NO"),
        ("Normality should be tested next.", "Model assumption verification", "NO"),
        ("We inspected the residuals, and they look even.", "Model assumption verification", "YES"),
        ("We have not adjusted for age.", "Confounder control", "NO"),
        ("Outliers were not removed.", "Outliers and missing data", "NO"),
        ("There are no missing values.", "Outliers and missing data", "NO"),
        ("Rows with missing values were dropped.", "Outliers and missing data", "YES"),
        ("Data came from three sites.", "Batch effects and heterogeneity", "NO"),
    ],
)
def test_statements_count_and_keywords_do_not(text, item, answer):
    assert answers(graded(saying(text)))[item] == answer


def test_a_domains_priority_raises_a_risk():
    report = graded(saying("X is gene expression in tumour tissue."))
    assert report.details["domain"] == "Biology"
    assert report.details["risks"][0]["severity"] == "HIGH" and "Confounder" in report.details["risks"][0]["item"]


def test_only_missing_code_reads_as_missing_code():
    assert _lacks_code(graded(SOUND | {"analysis.py": None}))
    assert not _lacks_code(graded(saying("## Limitations\nNo code was provided.")))
    assert not _lacks_code(graded(SOUND | {"analysis.py": "def ("}))


def test_irrelevant_results_fail_relevance():
    report = graded(changed("README.md", TASK, "forecast next quarter's revenue by region"))
    assert report.value("relevance") <= 2
    assert {"result": f"Pearson_r = {R}", "criterion": "UNMAPPED"} in report.details["alignment"]
    assert report.recommendations[0].title.startswith("Relevance")


def test_an_uncovered_criterion_is_listed():
    report = graded(SOUND | {"results.json": results(Pearson_r=R)})
    assert {"result": "UNCOVERED", "criterion": "statistical significance (inferred)"} in report.details["alignment"]


def test_no_question_leaves_relevance_unscored():
    assert graded(changed("README.md", f"Task: {TASK}.", "")).value("relevance") is None


def test_other_languages_are_not_scored_by_their_words():
    text = (
        "Wir haben die Korrelation nach Pearson mit den Daten aus `dataset.csv` berechnet, und nicht die von Spearman."
    )
    report = graded(SOUND | {"README.md": text})
    assert reliability(report) == "RELIABLE"
    assert [key for key, score in report.scores.items() if score.value is not None] == ["accuracy"]


@pytest.mark.parametrize(("text", "said"), [(None, "no results"), ("{oops", "results.json was not read")])
def test_no_results_is_refused(text, said):
    with pytest.raises(Refusal, match=said):
        graded(SOUND | {"results.json": text})


def test_evidence_survives_storage_and_holds_no_private_file():
    examined = examine(folder(SOUND | {".env": "TOKEN=abc"}))
    assert Evidence.from_json(json.loads(json.dumps(examined.evidence.to_json()))) == examined.evidence
    assert list(examined.evidence.documents) == ["README.md", "results.json", "analysis.py", "dataset.csv"]
    assert examined.files[".env"].opener is None


def test_guidance_follows_any_judges_scores():
    evidence = examine(folder(saying("X is gene expression in tumour tissue."))).evidence
    scores = {c.key: Score(9) for c in RESULT.criteria} | {"accuracy": Score(4), "completeness": Score(6)}
    report = conclude(evidence, "model", scores)
    topics = [item.title.partition(":")[0] for item in report.recommendations]
    assert topics == ["Accuracy", "Confounder control", "Completeness"]
    assert report.details["severity"] == "MODERATE" and "quality_rating" not in report.details
