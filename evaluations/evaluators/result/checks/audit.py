"""The seven questions on statistical practice. A practice counts where the code shows it or the text affirms it."""

import math
import re
from dataclasses import dataclass, replace
from statistics import NormalDist

from evaluations.evaluators.result.checks.domains import Domain
from evaluations.evaluators.result.findings import FAIL
from evaluations.evaluators.result.gate_verdict import REPRODUCTION, Gate
from evaluations.evaluators.result.package.contents import Package
from evaluations.evaluators.result.writeup.stance import mentioning, stating
from evaluations.evaluators.result.writeup.statistics import TESTS, D, N, P, R

YES, NO, NA = "YES", "NO", "N/A"
LEVELS = ("LOW", "MEDIUM", "HIGH")
ITEMS = {
    "multiple": ("Multiple testing", "Correct for multiple tests, and name the correction."),
    "assumptions": ("Model assumption verification", "Test the method's assumptions, and report what the tests gave."),
    "confounders": ("Confounder control", "Name the likely confounders, and adjust for them."),
    "power": ("Sample size and power", "Give a power analysis, or the smallest effect that the sample could detect."),
    "batch": ("Batch effects and heterogeneity", "Model or correct the differences between batches or sources."),
    "outliers": ("Outliers and missing data", "Say how missing values and outliers were found and handled."),
    "reproducibility": ("Reproducibility", "Supply code that runs, with its data and any random seed."),
}
_MODELS = r"ols|wls|g?lm|logit|mixedlm|g?lmer|coxph\w*"
_RANKS = r"spearmanr|kendalltau|mannwhitneyu|wilcoxon|wilcox\.test|kruskal\S*|permutation_test|fisher\S+|ranksums"


@dataclass(frozen=True)
class Answer:
    answer: str
    finding: str
    severity: str = ""


def _said(package: Package, pattern: str) -> str:
    sentences = stating(re.compile(rf"\b(?:{pattern})", re.I), package.sentences) if package.is_english else []
    return f"Stated at {sentences[0].file}:{sentences[0].line}.".replace(":0.", ".") if sentences else ""


def _shown(package: Package, pattern: str) -> str:
    calls = package.calling(pattern)
    return f"The code calls {calls[0]}." if calls else ""


def _answer(package: Package, evidence: str, lack: str, severity: str) -> Answer:
    if evidence:
        return Answer(YES, evidence)
    return Answer(NO, lack, severity) if package.is_english else Answer(NA, "Not judged: the rules read only English.")


def infers(package: Package) -> bool:
    return bool(package.calling(rf"{TESTS}|{_MODELS}|corr\w*|cor")) or any(
        c.statistic in (P, R) for c in package.claims
    )


def _multiple(package: Package) -> Answer:
    checks = re.compile(r"shapiro|levene|normal|bartlett|breusch|jarque|intercept|const|variance", re.I)
    values = [
        c for c in package.claims if c.statistic is P and not checks.search(c.sentence.text if c.sentence else c.label)
    ]
    tests = len([c for c in values if not c.sentence]) or len({c.number.value for c in values})
    looped = any(re.fullmatch(TESTS, call) for script in package.scripts for call in script.repeated)
    evidence = _shown(package, r"multipletests|false_discovery_control|fdrcorrection|p\.adjust|\w*tukey\w*") or _said(
        package,
        r"bonferroni|holm|benjamini|fdr|false discovery|tukey(?:'s)? (?:hsd|test)|(?:corrected|adjusted) for multiple",
    )
    if not evidence and (tests < 3 and not (looped and tests > 1)):
        return Answer(NA, "At most two tests are reported.")
    return _answer(package, evidence, f"{tests} tests are reported uncorrected.", "HIGH" if tests >= 10 else "MEDIUM")


def _assumptions(package: Package) -> Answer:
    calls = r"shapiro\S*|normaltest|levene\w*|bartlett\S*|anderson|kstest|jarque\S+|het_\w+|durbin_watson|adfuller|kpss"
    calls += r"|probplot|qq\w+|variance_inflation_factor|vif|bptest|cox\.zph|check_assumptions|acorr_\w+"
    subject = (
        r"(?:normality|assumptions?|residuals?|homoscedasticity|linearity|stationarity|expected (?:cell )?counts?)"
    )
    verb = r"(?:check|test|verifi|assess|inspect|examin|confirm)(?:ed)"
    statements = (
        rf"shapiro|levene|breusch|jarque|durbin|dickey|q-?q plot|{verb}\b[^.;]{{0,40}}{subject}"
        rf"|{subject}[^.;]{{0,60}}{verb}"
    )
    evidence = _shown(package, calls) or _said(package, statements + r"|expected (?:cell )?counts?[^.;]{0,40}\d")
    tests = package.calling(rf"{TESTS}|{_MODELS}")
    if not evidence and not infers(package):
        return Answer(NA, "It fits no statistical model.")
    if not evidence and tests and all(re.fullmatch(_RANKS, test) for test in tests):
        return Answer(NA, "Its tests assume no distribution.")
    return _answer(package, evidence, "The method's assumptions were not tested.", "MEDIUM")


def _confounders(package: Package) -> Answer:
    formula = any(
        re.search(r"~[^~+]+\+", text)
        for s in package.scripts
        for text in (s.strings if s.language == "python" else s.text.split("\n"))
    )
    evidence = _said(
        package,
        r"(?:adjust|controll?)(?:ed|ing|s)? for (?!multiple)|as (?:a )?covariates?|stratified by|matched on|propensity"
        r"|randomly (?:assigned|allocated)|randomi[sz](?:ed|ation)|random assignment|partial correlation",
    ) or ("The model has several terms." if formula else "")
    if not evidence and not infers(package):
        return Answer(NA, "It claims no association.")
    return _answer(package, evidence, "No confounder is controlled.", "MEDIUM")


def _power(package: Package) -> Answer:
    evidence = _shown(package, r"solve_power|\w+power|power[._]\S+|pwr\S+") or _said(
        package, r"power (?:analysis|calculation)|\d% power|power (?:of|was|is|=) ?[\d.]|minimum detectable|powered to"
    )
    if not evidence and not infers(package):
        return Answer(NA, "It tests no hypothesis.")
    sizes = [claim.number.value for claim in package.claims if claim.statistic is N]
    size = max(sizes or [table.rows for table in package.tables] or [0])
    effects = [(c.statistic, abs(c.number.value)) for c in package.claims if c.statistic in (R, D)]
    if not evidence and size >= 30 and effects:
        shifts = [
            math.atanh(min(e, 0.999)) * math.sqrt(size - 3) if s is R else e * math.sqrt(size) / 2 for s, e in effects
        ]
        if NormalDist().cdf(min(shifts) - 1.96) >= 0.8:
            evidence = f"With n = {size:,.0f}, the power for the reported effect is over 80%."
    known = f", and n is {size:,.0f}" if size else ""
    return _answer(package, evidence, f"No power analysis is given{known}.", "LOW" if size >= 100 else "MEDIUM")


def _batch(package: Package) -> Answer:
    noun = r"(?:batch|site|plate|lab|cent(?:er|re)|lot|instrument|hospital)"
    columns = [
        column
        for table in package.tables
        for column, level in zip(table.columns, table.levels, strict=True)
        if re.fullmatch(rf"{noun}(?:[ _]?(?:id|no|number))?", column, re.I) and len(level) > 1
    ]
    pooled = _said(package, rf"(?:\d+|two|three|four|five|several|multiple) (?:\w+ )?{noun}e?s\b|meta-analysis")
    handled = rf"(?:correct|adjust|controll|stratifi|block|account)\w+[^.;]{{0,40}}\b{noun}|{noun}[^.;]{{0,60}}"
    handled += r"(?:covariate|(?:fixed|random) effect|correct(?:ed|ion)|adjusted|block)|combat|heterogeneity"
    in_model = [c for c in columns for s in package.scripts for text in s.strings if "~" in text and c in text]
    if not columns and not pooled:
        return Answer(NA, "Nothing shows that it pools batches or sources.")
    evidence = _said(package, handled) or (f"The model includes {in_model[0]}." if in_model else "")
    return _answer(package, evidence, "Several batches or sources are pooled without correction.", "MEDIUM")


def _outliers(package: Package) -> Answer:
    subject = r"(?:missing|outliers?|nulls?|nans?|incomplete|blanks?|extreme values?)\b"
    verb = r"(?:drop|remov|exclud|imput|winsori[sz]|retain|kept|delet|filled|replac|flagg|screen|check|inspect|clipp)"
    evidence = _said(
        package, rf"{verb}\w*[^.;]{{0,60}}{subject}|{subject}[^.;]{{0,60}}{verb}|complete[- ]case|listwise"
    )
    clean = re.compile(
        rf"\b(?:no|zero) (?:\w+ ){{0,2}}{subject}(?![^.;]{{0,25}}(?:check|test|handling|analysis|screen))", re.I
    )
    gaps = sum(table.incomplete for table in package.tables)
    if not evidence and not gaps and mentioning(clean, package.sentences):
        evidence = "The text says that there are none, and the data has no empty cell."
    if not evidence and gaps:
        evidence = _said(package, r"(?:dropp|remov|exclud)(?:ed|ing) (?:the )?\d")
    if not evidence and not package.data and not package.has_code:
        return Answer(NA, "It has no data of its own.")
    rows = sum(table.rows for table in package.tables)
    lack = f"Nothing says how the {gaps:,} incomplete rows were handled." if gaps else "Neither is addressed."
    return _answer(package, evidence, lack, "MEDIUM" if gaps > 0.05 * rows else "LOW")


def _reproducibility(package: Package, gate: Gate) -> Answer:
    if not package.has_code:
        return Answer(NO, "No code was provided.", "HIGH")
    if any(script.error for script in package.scripts) or gate.outcome(REPRODUCTION) == FAIL:
        return Answer(NO, "The code does not run, or does not give the reported numbers.", "HIGH")
    if any(finding.key in ("missing_file", "other_data") for finding in gate.faults):
        return Answer(NO, "An input of the analysis is absent or in doubt.", "MEDIUM")
    is_random = package.calling(r"default_rng|shuffle|choice|permutation|train_test_split|rand\w+|bootstrap|rnorm")
    if is_random and not package.calling(r"\S*seed\S*"):
        return Answer(NO, "The code draws random numbers without a seed.", "LOW")
    ran = gate.reproduction and gate.reproduction.ran
    return Answer(YES, "The code ran again." if ran else "The code is supplied, and was read but not run to its end.")


def audit(package: Package, gate: Gate, domain: Domain) -> dict[str, Answer]:
    asked = (_multiple, _assumptions, _confounders, _power, _batch, _outliers)
    answers = dict(zip(ITEMS, [*(ask(package) for ask in asked), _reproducibility(package, gate)], strict=True))
    for key in domain.priorities:
        if (item_answer := answers[key]).answer == NO:
            raised = LEVELS[min(LEVELS.index(item_answer.severity) + 1, 2)]
            answers[key] = replace(
                item_answer,
                severity=raised,
                finding=f"{item_answer.finding} It is a priority in {domain.name.lower()}.",
            )
    return answers
