import io
import json

import pytest
from openpyxl import Workbook

from evaluations.core.files import File
from tests.evaluating.result.packages import (
    CODE,
    DATA,
    METHOD,
    PLAIN,
    SOUND,
    TEXT,
    R,
    changed,
    faults,
    graded,
    reliability,
    results,
    saying,
)

SPEARMAN = changed("analysis.py", "pearsonr", "spearmanr") | {"results.json": results(coefficient=R)}


@pytest.mark.parametrize(
    "text",
    [
        "Spearman was not used.",
        "Because Spearman discards information, we used Pearson.",
        "Pearson was used; Spearman and Kendall were not.",
        "We thought about using Spearman but kept Pearson.",
        "With a single test, Bonferroni correction does not apply.",
        "A linear model is plausible.",
        "Significance: two-sided, p < 0.0001.",
        "We considered Spearman and Kendall correlations.",
        "We used Pearson rather than Spearman.",
        "Pearson was chosen over Spearman.",
        "Spearman is more robust to outliers, but the data has none.",
        "A bootstrap could be used in future work.",
        "No Shapiro-Wilk test was run.",
        "Neither a t-test nor ANOVA was applied.",
        "We did not fit a linear regression or use a Bonferroni correction.",
        "That leaves n = 148 after dropping 2 rows.",
        "Of the 150 rows, 148 rows were analysed; 2 rows lack X.",
        "The output is saved to `summary_table.csv`.",
        "Run in 2024 with Python 3.11 and scipy 1.11.4, at alpha = 0.05.",
        f"The correlation is strong (r = {R:.2f}, p < 0.001).",
        f"The correlation between X and Y was {R:.3f} (p = 3 × 10⁻⁴).",
        "We treat r > 0.7 as strong, and p < 0.05 as significant.",
        "Both columns are numeric. The X and Y columns were read as they are.",
        "There is no `age` column, so it cannot be controlled.",
        "Earlier studies found the same (Okafor et al., 2019; doi:10.1000/j.abc.2019.01).",
        "Okafor et al. (2019) reported r = 0.55 in another sample (PMID: 31234567).",
        "Sizes follow the conventions of Cohen (1988).",
        "See below.\n## References\n- Cohen, J. (1988). Statistical power analysis (2nd ed.). Erlbaum.",
        "Variables: X, Y",
    ],
)
def test_wording_does_not_make_a_sound_analysis_unreliable(text):
    report = graded(saying(text))
    assert (reliability(report), faults(report)) == ("RELIABLE", "")


@pytest.mark.parametrize(
    "files",
    [
        PLAIN,
        changed(
            "analysis.py", "stats.pearsonr", "f", changed("analysis.py", " import stats", ".stats import pearsonr as f")
        ),
        changed("analysis.py", "'dataset.csv'", "Path(__file__).parent / 'dataset.csv'"),
        changed("analysis.py", "'dataset.csv'", "sys.argv[1]"),
        PLAIN | {"analysis.py": "import pandas\nprint(pandas.read_csv('dataset.csv').corr())"},
        PLAIN
        | {"analysis.py": "import numpy\nx, y = numpy.loadtxt('dataset.csv')\nr = x @ y / (x @ x * y @ y) ** 0.5"},
        saying("The column `ratio` is X over Y.", SOUND | {"analysis.py": CODE + "data['ratio'] = data.X / data.Y"}),
        SOUND | {"analysis.py": CODE + f"assert abs(corr - {R}) < 0.001  # not spearmanr"},
        changed("README.md", METHOD, "Spearman's rank correlation, not Pearson", SPEARMAN),
        {"README.md": f"{TEXT}\n```python\n{CODE}```\n```json\n{SOUND['results.json']}\n```", "dataset.csv": DATA},
        SOUND | {"results.json": None, "out/table.csv": f"statistic;value\nr;{R}\n".replace(".", ",")},
        SOUND | {"analysis.py": None, "a.R": 'd <- read.csv("dataset.csv")\nprint(cor.test(d$X, d$Y)) # spearman'},
        SOUND | {"dataset.csv": ("Export\n\n" + DATA.replace(",", ";")).replace("\n", "\r\n").encode("utf-16")},
        SOUND | {"README.md": TEXT.encode("utf-16"), "result-evaluation.json": '{"auc": 7}'},
        changed("README.md", "150 rows", "151 rows") | {"dataset.csv": DATA + ",\n"},
        SOUND | {"dataset.csv": f"```csv\n{DATA}```\n"},
        SOUND | {"env/pyvenv.cfg": "", "env/lib/x.py": "open('gone.csv')"},
    ],
)
def test_layout_and_coding_style_do_not_either(files):
    report = graded(files)
    assert (reliability(report), faults(report)) == ("RELIABLE", "")


@pytest.mark.parametrize(
    ("files", "key"),
    [
        (SPEARMAN, "method_mismatch"),
        (SPEARMAN | {"results.json": f'{{"method": "spearman", "rho": {R}}}'}, "method_mismatch"),
        (PLAIN | {"analysis.py": "import pandas\npandas.read_csv('dataset.csv').corr('spearman')"}, "method_mismatch"),
        (saying("Normality was confirmed with a Shapiro-Wilk test."), "method_mismatch"),
        (SOUND | {"results.json": results(Pearson_r=R, cohens_d=1.42)}, "never_computed"),
        (saying("The odds ratio was 3.21."), "never_computed"),
        (saying("We also ran a t-test, an ANOVA and a permutation test."), "method_mismatch"),
        (changed("README.md", "- Justification", "- Bonferroni correction\n- Justification"), "method_mismatch"),
        (changed("README.md", "`scipy`", "`scipy.stats.spearmanr`", SPEARMAN), "method_mismatch"),
        (saying("The 95% CI is [0.76, 0.87]."), "never_computed"),
        (saying("The correlation is strong (r = 0.97)."), "contradiction"),
        (saying(f"We found r = {R}. So with r = 0.97 the link is clear."), "contradiction"),
        (saying("| Statistic | Value |\n|---|---|\n| r | 0.97 |"), "contradiction"),
        (saying("X and Y are negatively correlated."), "contradiction"),
        (SOUND | {"results.json": results(Pearson_r=1.31)}, "impossible_value"),
        (SOUND | {"results.json": results(Pearson_r=R, sample_size=140)}, "wrong_count"),
        (changed("README.md", "150 rows", "200 rows"), "wrong_count"),
        (changed("README.md", "148 non-null", "150 non-null"), "wrong_count"),
        (changed("README.md", "and Y (", "and Z ("), "missing_column"),
        (changed("dataset.csv", "X,Y", "X,W"), "missing_column"),
        (changed("analysis.py", "data['Y']", "data['Z']"), "missing_column"),
        (changed("README.md", "dataset.csv", "survey.csv"), "missing_file"),
        (changed("analysis.py", "dataset.csv", "old.csv") | {"old.csv": DATA}, "other_data"),
        (changed("analysis.py", "dataset.csv", "old/dataset.csv") | {"old/dataset.csv": DATA}, "other_data"),
        (changed("analysis.py", "pd.read_csv('dataset.csv')", "pd.DataFrame({'X': [1], 'Y': [2]})"), "other_data"),
        (SOUND | {"analysis.py": CODE + f"print('r = {R}')"}, "hard_coded"),
        (
            SOUND | {"analysis.py": CODE + f"out = {{'r': {R}}}\njson.dump(out, open('results.json', 'w'))"},
            "hard_coded",
        ),
        (changed("analysis.py", "print(", f"corr = {R}\nprint("), "hard_coded"),
        (saying("See Okafor et al. (2019), doi:10.12/abc."), "bad_citation"),
        (saying("See Okafor et al. (2019), PMID: 12AB34."), "bad_citation"),
        (saying("See Okafor et al. (2019), arXiv:2319.1."), "bad_citation"),
    ],
)
def test_a_contradiction_is_unreliable(files, key):
    report = graded(files)
    assert (reliability(report), report.band, report.details["severity"]) == (
        "UNRELIABLE",
        "REVISE_AND_RETRY",
        "CRITICAL",
    )
    assert f"result:{key}" in [bug.key for bug in report.bugs]
    assert report.recommendations[0].title.startswith("Source reliability")


@pytest.mark.parametrize(
    ("files", "said"),
    [
        (SOUND | {"README.md": None}, "Nothing describes how"),
        (SOUND | {"README.md": f"Method: {METHOD}."}, "names no data file"),
        (SOUND | {"analysis.py": None}, "No code was provided"),
        (SOUND | {"analysis.py": "def ("}, "not valid Python"),
        (SOUND | {"dataset.csv": None}, "not in the folder"),
        (SOUND | {"dataset.csv": File("dataset.csv", 900)}, "Only the name and size"),
        (SOUND | {"analysis.py": File("analysis.py", 900)}, "Only the name and size"),
        (saying("Studies show that X drives Y."), "cites no source"),
        (saying("Okafor et al. (2019) found the same."), "no identifier"),
        (saying("See below.\n## References\n- Okafor, N. (2019). On X and Y. J Things."), "no identifier"),
        (saying("## References\n1. A paper on correlation and its uses."), "no author and no year"),
    ],
)
def test_what_is_missing_is_partially_reliable(files, said):
    report = graded(files)
    assert reliability(report) == "PARTIALLY_RELIABLE"
    assert said in faults(report)


@pytest.mark.parametrize(("sheet", "rated"), [("Trial", "RELIABLE"), ("Final", "UNRELIABLE")])
def test_sheets(sheet, rated):
    book, saved = Workbook(), io.BytesIO()
    book.active.title = "Trial"
    for line in DATA.splitlines():
        book.active.append(line.split(","))
    book.save(saved)
    files = {
        "README.md": TEXT.replace("`dataset.csv`,", f"`dataset.csv`, sheet `{sheet}`,").replace(".csv", ".xlsx"),
        "analysis.py": CODE.replace("read_csv", "read_excel").replace(".csv", ".xlsx"),
    }
    assert reliability(graded(SOUND | files | {"dataset.csv": None, "dataset.xlsx": saved.getvalue()})) == rated


def test_data_over_the_report_limit_is_streamed(monkeypatch):
    monkeypatch.setenv("EVALSITE_MAX_REPORT_BYTES", "1000")
    report = graded(SOUND)
    assert (reliability(report), report.metrics["result_data_rows"]) == ("RELIABLE", 150)


@pytest.mark.parametrize(("ending", "rated"), [(" PMID: 18997196", "RELIABLE"), ("", "PARTIALLY_RELIABLE")])
def test_a_review_needs_identifiers(ending, rated):
    text = "## Method\nWe searched PubMed for trials and compared their outcomes.\n## Findings\n"
    text += f"PCSK9 matters (Okafor et al., 2019).\n## References\n- Okafor A, Lin B. Lipids. 2019.{ending}"
    report = graded({"review.md": text})
    assert reliability(report) == rated
    assert {"PCSK9", "Okafor et al., 2019"} <= set(report.details["entities"])


@pytest.mark.parametrize(
    ("text", "missing"),
    [
        ("We took the correlation between `X` and `income`.", "income"),
        ("Variables: X, income", "income"),
        ("We regressed sleep_hours on Y.", "sleep_hours"),
        ("We took the correlation between `log_X` and `Y`.", ""),
        ("We correlated X with `pearsonr`, and compared Y against expectation.", ""),
        ("We could not relate `X` and `income`.", ""),
    ],
)
def test_a_column_is_named_by_being_paired_with_another(text, missing):
    said = faults(graded(saying(text)))
    assert f"“{missing}”" in said if missing else "column" not in said


def test_columns_taken_from_the_csv_module_are_checked():
    assert "uses the column “Z”" in faults(graded(changed("analysis.py", 'row["Y"]', 'row["Z"]', PLAIN)))


@pytest.mark.parametrize(("name", "missing"), [("Z", True), ("Y", False), ("shape", False)])
def test_so_are_columns_taken_as_attributes(name, missing):
    assert ("uses the column" in faults(graded(SOUND | {"analysis.py": f"{CODE}print(data.{name})"}))) == missing


@pytest.mark.parametrize("code", ["x = " + "-" * 9000 + "1", "1" + "+1" * 5000], ids=["signs", "terms"])
def test_a_notebook_cell_that_nests_too_deeply_is_a_finding(code):
    book = json.dumps({"cells": [{"cell_type": "code", "source": code}]})
    assert "it nests too deeply" in faults(graded(SOUND | {"a.ipynb": book}))
