"""What one check of the source-reliability gate found."""

from collections.abc import Iterable
from dataclasses import dataclass

from evaluations.text.phrasing import first_few

FAIL, UNVERIFIED, PASS, NOT_RUN, NOT_APPLICABLE = "FAIL", "UNVERIFIED", "PASS", "NOT RUN", "N/A"
WORST_FIRST = (FAIL, UNVERIFIED, PASS, NOT_RUN, NOT_APPLICABLE)

_FIXES = {
    "missing_file": "Supply the file, or correct its name.",
    "missing_sheet": "Name a sheet that the workbook has.",
    "missing_column": "Name columns that the data has, or supply the data that has them.",
    "wrong_count": "Count the rows again, and say what was left out.",
    "no_traceability": "Name the source files, their columns and their row counts.",
    "unread": "Supply the file whole, as CSV, TSV, JSON, XLSX or text.",
    "no_methodology": "Describe the method, and why it suits the data.",
    "no_code": "Supply the code that produced the results.",
    "broken_code": "Mend the code so that it runs, and take the results from that run.",
    "method_mismatch": "Make the text and the code use the same method, and run it again.",
    "other_data": "Run the code on the data that the text names, or name the data that it reads.",
    "never_computed": "Compute the statistic in the code, or withdraw it.",
    "hard_coded": "Compute the result from the data, in place of typing it into the code.",
    "impossible_value": "Compute the value again.",
    "contradiction": "Make the text quote the results as they were computed.",
    "not_reproduced": "Run the code again, and report the numbers that it gives.",
    "bad_citation": "Give each source an author, a year and a DOI, PMID or arXiv identifier.",
    "cannot_run": "Run it where its libraries and inputs are, with enough time and memory.",
}


@dataclass(frozen=True)
class Finding:
    outcome: str
    text: str
    key: str = ""
    file: str = ""
    line: int = 0

    @property
    def is_fault(self) -> bool:
        return self.outcome in (FAIL, UNVERIFIED)

    @property
    def fix(self) -> str:
        return _FIXES[self.key]

    @property
    def where(self) -> str:
        return f"{self.file}:{self.line}" if self.line else self.file

    def __str__(self) -> str:
        return f"{self.where}: {self.text}" if self.file else self.text


def listed(names: Iterable[str], most: int = 6) -> str:
    return first_few(list(dict.fromkeys(names)), most, 80)
