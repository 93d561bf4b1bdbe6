"""Names and citations that a judge with knowledge of the world can check for being real."""

import re
from itertools import zip_longest

from evaluations.evaluators.result.gate.citations import AUTHOR_YEAR, references
from evaluations.evaluators.result.package.contents import Package

_NAMES = re.compile(
    r"\b(?:(?:ISO|ASTM|DIN|IEC|EN) ?[A-Z]?\d[\w:/-]{1,15}|\d{2,7}-\d\d-\d(?![\d-])|rs\d{3,10}"
    r"|[A-Z][A-Za-z]{0,12}-?\d[A-Za-z\d]{0,12}(?:-[A-Z\d]{1,6}){0,3}|[A-Z]{3,12}(?:-[A-Z\d]{1,6})?"
    r"|[A-Za-z]{3,20}(?:mab|nib|statin|mycin|cillin|azole|pril|sartan|formin|platin|gli[a-z]{2,5}in|glutide)"
    r"|[A-Z][\w-]{1,20}(?: [A-Z][\w-]{1,20}){0,4} (?:Study|Survey|Database|Atlas|Biobank|Cohort|Registry|dataset))\b"
)
_ORDINARY_WORDS = """
    CSV TSV JSON XLSX README ANOVA ANCOVA OLS AUC ROC RMSE MAE MSE FDR IQR PCA DOI PMID HSD VIF SEM USD EUR NOT
    AND THE URL API SQL PDF TODO NOTE R2 F1 H0 H1 Q1 Q2 Q3 Q4 CI95 ISO ASTM RNA DNA
"""
_ORDINARY = frozenset(_ORDINARY_WORDS.split())
_HOLDS_NAMES = re.compile(r"gene|protein|compound|drug|species|symbol|ticker|material|alloy|catalyst|marker", re.I)
_MOST = 40


def entities(package: Package) -> list[str]:
    prose = [sentence.text for sentence in package.sentences if not sentence.is_reference]
    cited = [entry.text[:300] for entry in references(package)]
    cited += [match[0] for text in prose for match in AUTHOR_YEAR.finditer(text)]
    texts = [*prose, *(claim.label for claim in package.claims)]
    names = [name for text in texts for name in _NAMES.findall(text) if name not in _ORDINARY]
    tabled = [
        row[index][:80]
        for table in package.result_tables
        for index, column in enumerate(table.columns)
        for row in table.head[:_MOST]
        if _HOLDS_NAMES.search(column) and re.search("[A-Za-z]{2}", row[index])
    ]
    # In turn, so that a long list of one kind leaves room for the others.
    turns = zip_longest(*(dict.fromkeys(kind) for kind in (cited, names, tabled)))
    return list(dict.fromkeys(name for turn in turns for name in turn if name))[:_MOST]
