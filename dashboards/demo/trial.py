"""A made-up sprint trial with steps and screenshots, so that the demo needs no browser to show one."""

from datetime import datetime, timedelta
from importlib.resources import files

from evaluations.core.evidence import Examined
from evaluations.core.files import File
from evaluations.evaluators.sprint import findings, read_contract
from evaluations.evaluators.sprint.ledger import Ledger
from evaluations.evaluators.sprint.masking import Mask
from evaluations.models import Project, Upload
from evaluations.services import evaluate

_STORY = "DEMO-107"
_STEPS = {
    "Navigate to /notes": "empty",
    "fill “Title” with “Water the plants”": "typed",
    "click “Save”": "saved",
}
_CONTRACT = f"""SPRINT CONTRACT for {_STORY}:
- Story: Synthetic: save a note
- Testable acceptance criteria:
  - [ ] {" → ".join(_STEPS)}
"""


def add(project: Project, start: datetime) -> None:
    for hours, is_mended in ((0, False), (3, True)):
        upload = Upload.objects.create(project=project, title=_STORY, at=start + timedelta(days=86, hours=hours))
        evaluate.store(upload, _tried(is_mended), "rules")


def _tried(is_mended: bool) -> Examined:
    ledger = Ledger(_STORY, Mask({}), lambda _: None)

    def shot(name: str) -> str:
        return ledger.keep(name, (files("dashboards.demo") / "screenshots" / f"{name}.png").read_bytes())

    ledger.note("Synthetic: no browser took these steps.")
    ledger.phase, ledger.trail = "Criterion 1", list(_STEPS)
    for step, picture in _STEPS.items():
        ledger.step(step, "passed", screenshot=shot(picture))
    ledger.phase = "Persistence"
    if is_mended:
        ledger.step("Load afresh after: click “Save”", "passed", "The note is still there.", shot("saved"))
    else:
        lost = "The saved note is gone after a reload."
        ledger.step("Load afresh after: click “Save”", "failed", lost, shot("empty"))
        ledger.fail("functional", "lost note", lost, "Store the note on the server", shot=shot("empty"))
    for phase, step in (("Visual", "/notes at 375 px"), ("Adversarial", "Save with an empty title")):
        ledger.phase = phase
        ledger.step(step, "passed")
    ledger.counts.update(criteria_total=1, criteria_proven=int(is_mended), writes_confirmed=int(is_mended))
    ledger.counts.update(views_audited=1, paths_tried=1, steps_watched=len(ledger.steps), expectations_met=1)
    return findings.conclude(read_contract(File.of("contract.md", _CONTRACT.encode())), ledger)
