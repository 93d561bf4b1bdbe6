"""The field that an analysis belongs to, and what that field expects of it."""

import re
from dataclasses import dataclass

from evaluations.evaluators.result.package.contents import Package
from evaluations.evaluators.result.writeup.prose import words


@dataclass(frozen=True)
class Expectation:
    title: str
    dimension: str
    words: str


@dataclass(frozen=True)
class Domain:
    name: str
    terms: str
    priorities: tuple[str, ...] = ()  # Audit items whose absence weighs more.
    expects: tuple[Expectation, ...] = ()


GENERAL = Domain("General", "")
DOMAINS = (
    Domain(
        "Biology",
        "gene protein expression cell rna dna patient clinical tumor tumour mice mouse assay placebo biomarker species"
        " enzyme sequencing tissue plant seedling disease blood trial knockout cohort mutation drug dose serum",
        ("batch", "confounders", "multiple"),
        (
            Expectation(
                "controls, randomisation or blinding", "methodology", r"controls?|randomi[sz]\w+|blind\w*|placebo"
            ),
            Expectation("what it means in practice", "relevance", r"clinical\w*|translat\w+|in vivo|biological\w*"),
        ),
    ),
    Domain(
        "Chemistry",
        "reaction catalyst solvent yield nmr compound mol mmol synthesis titration"
        " kinetic reagent absorbance hplc ligand"
        " molar arrhenius concentration",
        ("reproducibility", "assumptions"),
        (
            Expectation("the reaction conditions", "methodology", r"temperatures?|solvents?|°c|pressure|conditions"),
            Expectation("characterisation", "completeness", r"nmr|xrd|hplc|gc|ms|ftir|uv|elemental|spectro\w+"),
            Expectation("a comparison with theory", "robustness", r"theor\w+|dft|predicted|literature values?"),
            Expectation("hazards or scale-up", "critical_reflection", r"safety|hazard\w*|toxic\w*|scal(?:e-up|ab\w+)"),
        ),
    ),
    Domain(
        "Materials",
        "alloy tensile hardness specimen mpa gpa microstructure anneal annealing fatigue modulus astm composite ceramic"
        " steel grain polymer concrete coating strength",
        ("power",),
        (
            Expectation("a measurement standard", "methodology", r"astm|iso|din|calibrat\w+"),
            Expectation("how samples were prepared", "completeness", r"batch\w*|prepar\w+|synthesi\w+|machined|cured"),
            Expectation("a mechanism", "critical_reflection", r"mechanis\w+|microstructur\w+|hall-petch"),
            Expectation("practical limits", "relevance", r"failure modes?|in service|application\w*|design limits?"),
        ),
    ),
    Domain(
        "Finance",
        "portfolio sharpe volatility stock backtest drawdown asset trading equity bond ticker hedge momentum return"
        " market yield investor",
        ("assumptions", "confounders", "outliers"),
        (
            Expectation("risk-adjusted returns", "completeness", r"sharpe|sortino|drawdown|c?var|tail risk"),
            Expectation("an out-of-sample test", "robustness", r"out-of-sample|walk-forward|hold-?out|look-?ahead"),
            Expectation("trading costs", "methodology", r"(?:transaction|trading) costs?|slippage|liquidity|fees"),
        ),
    ),
)


def domain_of(package: Package) -> Domain:
    columns = [column for table in package.tables for column in table.columns[:100]]
    headings = [heading for page in package.pages for heading in page.headings]
    text = " ".join([*headings, *(s.text for s in package.sentences[:2000]), *columns])
    for domain in DOMAINS:
        if re.search(rf"\b(?:domain|field): {domain.name}", text, re.I):
            return domain
    used = {word.removesuffix("s") for word in words(text)}
    hits = {domain: len(used & {term.removesuffix("s") for term in domain.terms.split()}) for domain in DOMAINS}
    best = max(DOMAINS, key=hits.__getitem__)
    return best if hits[best] >= 3 else GENERAL
