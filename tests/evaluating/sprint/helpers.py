import json

from evaluations.core.files import File
from evaluations.evaluators.sprint import Options, examine, read_contract
from evaluations.judges import rules
from tests.evaluating.sprint.app import serving

ADD = ('Navigate to /notes → see "Notes"', 'Fill "Title" with "Buy milk" and click "Save" → see "Buy milk"')
DELETE = 'Click "Delete" in the "Buy milk" row → not see "Buy milk"'
BRIEF = 5  # Seconds for a step, where one will fail. The others must still have time on a crowded machine.


def contract(*criteria, more=""):
    listed = "".join(f"  - [ ] {line}\n" for line in criteria)
    text = f"SPRINT CONTRACT for US014:\n- Story: Add a note\n- Testable acceptance criteria:\n{listed}{more}"
    return read_contract(File.of("contract.md", text.encode()))


class Verdict:
    def __init__(self, examined):
        self.evidence, self.files = examined.evidence, examined.files
        self.details, self.report = self.evidence.details, rules.judge(self.evidence)
        self.band = self.report.band
        self.failed = [key for key, score in self.report.scores.items() if score.value == 0]
        self.said = " ".join(failure["description"] for failure in self.details["failures"])
        self.json = json.dumps(self.evidence.to_json(), ensure_ascii=False)

    def outcomes(self, phase):
        return [step["outcome"] for step in self.details["steps"] if step["phase"].startswith(phase)]

    def __repr__(self):
        return self.evidence.documents["transcript.txt"]


def judge(url, *criteria, more="", **options):
    return Verdict(examine(contract(*criteria, more=more), Options(url=url, **options)))


def trial(app, *criteria, **options):
    with serving(app) as server:
        return judge(server.url, *criteria, **options)


def approved(verdict):
    assert verdict.band == "APPROVED", verdict.evidence.documents["transcript.txt"]
    return verdict
