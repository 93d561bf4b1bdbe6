"""What each protocol needs in order to be started from a page."""

import json
from typing import Any

from django import forms

from dashboards.forms.runs import CaseField, LabelsField
from evaluations.core.errors import Refusal
from evaluations.core.files import File, clean_name
from evaluations.core.report import judge_title
from evaluations.ingest.discovery.artifacts import PASTED_TEXT
from evaluations.models import Project, Upload
from evaluations.rubrics.critic import TYPES
from evaluations.services import evaluate


def _typed(label: str, rows: int, help_text: str = "") -> forms.CharField:
    widget = forms.Textarea({"rows": rows, "spellcheck": "false", "class": "typed"})
    return forms.CharField(required=False, strip=False, label=label, widget=widget, help_text=help_text)


class EvaluateForm(forms.Form):
    title = ""
    summary = ""
    judge = forms.ChoiceField(required=False)
    subject = forms.CharField(required=False, max_length=500, help_text="What its series follows. Default: its name.")
    case = CaseField(help_text="The task that it attempted, for pairing.")
    labels = LabelsField(required=False, widget=forms.Textarea({"rows": 1}), help_text="One KEY=VALUE on each line.")

    def __init__(self, data: Any, files: Any, model: str) -> None:
        super().__init__(data, files)
        choices = {"rules": judge_title("rules"), **({"model": judge_title(model)} if model else {})}
        self.fields["judge"] = forms.ChoiceField(required=False, choices=choices)

    def own_fields(self) -> list[forms.BoundField]:
        return [field for field in self.visible_fields() if field.name not in EvaluateForm.base_fields]

    def common_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in EvaluateForm.base_fields]

    def start(self, project: Project, user_id: int | None) -> Upload:
        data = self.cleaned_data
        labels = {key: value for key, value in data["labels"].items() if value}
        given = {"subject": data["subject"], "case": data["case"], "labels": labels}
        upload = Upload(project=project, user_id=user_id, is_build=False, **given)
        return self._start(upload, data["judge"] or "rules")

    def _start(self, upload: Upload, judge: str) -> Upload:
        raise NotImplementedError

    def _one_file(self, missing: str) -> File:
        sent, text = self.cleaned_data["file"], self.cleaned_data["text"]
        if bool(sent) == bool(text.strip()):
            raise Refusal("Choose a file or paste the text, not both." if sent else missing)
        return File.of(clean_name(sent.name), sent.read()) if sent else File.of(PASTED_TEXT, text.encode())


class OutputForm(EvaluateForm):
    title = "Output"
    summary = "Code, a report, a plan or a table. A hard-coded secret rejects it, and is masked before it is stored."
    file = forms.FileField(required=False)
    text = _typed("Or paste it", 10)
    type = forms.ChoiceField(required=False, choices={"": "Detect it", **{name: name.title() for name in TYPES}})

    def _start(self, upload: Upload, judge: str) -> Upload:
        file = self._one_file("Choose a file, or paste its text.")
        return evaluate.start_output(upload, file, self.cleaned_data["type"], judge)


class _ManyFiles(forms.FileInput):
    allow_multiple_selected = True


class ResultForm(EvaluateForm):
    title = "Analysis"
    summary = "Results with their methodology, code and data. The code is read, and never run on this server."
    folder = forms.Field(required=False, widget=_ManyFiles({"webkitdirectory": True, "data-paths": "id_paths"}))
    file = forms.Field(required=False, widget=_ManyFiles, label="Or an archive, or its files")
    paths = forms.CharField(required=False, widget=forms.HiddenInput)

    def _start(self, upload: Upload, judge: str) -> Upload:
        folder, files = self.cleaned_data["folder"], self.cleaned_data["file"]
        if bool(folder) == bool(files):
            raise Refusal("Choose a folder or files, not both." if files else "Choose the analysis's folder or files.")
        return evaluate.start_result(upload, folder or files, self._paths() if folder else [], judge)

    def _paths(self) -> list[str]:
        # A form's files lose their folders on the way, so the page sends those beside them.
        try:
            return [clean_name(path) for path in json.loads(self.cleaned_data["paths"] or "[]")]
        except (ValueError, TypeError, AttributeError, RecursionError) as error:
            raise Refusal("The folder's list of files arrived damaged. Choose it again.") from error


class SprintForm(EvaluateForm):
    title = "Sprint"
    summary = "A browser carries out the contract, then tries to break the app. It writes test data there."
    text = _typed("Contract", 10)
    file = forms.FileField(required=False, label="Or its file")
    url = forms.CharField(required=False, label="App's address", help_text="Default: the contract's server.")
    variables = _typed("Variables", 2, "One NAME=VALUE on each line, for ${NAME} in steps. Values are masked.")

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["text"].widget.attrs["placeholder"] = _EXAMPLE
        self.fields["variables"].widget.attrs["autocomplete"] = "off"  # It holds passwords, so no draft is kept.

    def _start(self, upload: Upload, judge: str) -> Upload:
        lines = [line.partition("=") for line in self.cleaned_data["variables"].splitlines() if line.strip()]
        if not all(name.strip().isidentifier() and sign for name, sign, _ in lines):
            raise Refusal("Write each variable as NAME=VALUE, on a line of its own.")
        variables = {name.strip(): value.strip() for name, _, value in lines}
        contract = self._one_file("Paste the contract, or choose its file.")
        return evaluate.start_sprint(upload, contract, self.cleaned_data["url"], variables, judge)


_EXAMPLE = """\
SPRINT CONTRACT for US007:
- Story: Rename a list
- Testable acceptance criteria:
  - [ ] Navigate to /lists/1 → see "Groceries"
  - [ ] Fill "Name" with "Market" and click "Rename" → see "Market"
- Server: https://staging.example.com"""

FORMS: dict[str, type[EvaluateForm]] = {"output": OutputForm, "result": ResultForm, "sprint": SprintForm}
