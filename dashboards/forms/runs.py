from typing import Any

from django import forms

from dashboards.forms.times import DateOrTimeField
from evaluations.core import files, limits
from evaluations.core.errors import Refusal
from evaluations.core.labels import LONGEST_CASE, SUGGESTED, parse_labels, tidy_case
from evaluations.models import Project
from evaluations.models.projects import DEFAULT_SLUG
from evaluations.readers.results import kinds


class LabelsField(forms.CharField):
    """One KEY=VALUE on each line."""

    def clean(self, value: Any) -> Any:
        try:
            return parse_labels(super().clean(value).splitlines())
        except Refusal as refusal:
            raise forms.ValidationError(str(refusal)) from refusal


class CaseField(forms.CharField):
    def __init__(self, **options: Any) -> None:
        super().__init__(required=False, max_length=LONGEST_CASE, **options)

    def to_python(self, value: Any) -> str:
        return tidy_case(super().to_python(value) or "")


class UploadForm(forms.Form):
    project = forms.ChoiceField(required=False)
    commit = forms.CharField(required=False, max_length=200, widget=forms.TextInput({"placeholder": "If you know it"}))
    model = forms.CharField(required=False, max_length=200)
    grader = forms.CharField(required=False, max_length=200)
    prompt_version = forms.CharField(required=False, max_length=200)
    subject = forms.CharField(required=False, max_length=500)
    case = CaseField()
    at = DateOrTimeField(required=False, label="Time")
    text = forms.CharField(required=False, strip=False)

    def __init__(self, data: Any = None, *, projects: list[Project], current: Project | None, may_create: bool) -> None:
        # Real runs never go into the demo, which is there to be deleted.
        choices = {project.slug: project.name for project in projects if not project.is_demo}
        new = {DEFAULT_SLUG: f"{DEFAULT_SLUG} (new project)"}
        choices = choices or (new if may_create else {project.slug: project.name for project in projects})
        target = current.slug if current and current.slug in choices else next(iter(choices), "")
        super().__init__(data, initial={"project": target}, auto_id="upload-%s")
        self.fields["project"] = forms.ChoiceField(choices=choices, required=False)

    def target(self) -> Project:
        return Project.named(self.cleaned_data["project"] or self.initial["project"])

    def labels(self) -> dict[str, str]:
        return {key: value for key in SUGGESTED if (value := self.cleaned_data[key])}

    def label_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in (*SUGGESTED, "subject", "case", "at") if name != "commit"]

    def rules(self) -> dict[str, Any]:
        """Return what the browser needs in order to leave out what the server would not keep."""
        sizes = {"upload": limits.UPLOAD_BYTES, "files": limits.FILES, "report": limits.REPORT_BYTES}
        return {
            "ignoredFolders": files.IGNORED_FOLDERS,
            "vendoredFolders": files.VENDORED_FOLDERS,
            "archives": files.ARCHIVE_SUFFIXES,
            "images": files.IMAGE_SUFFIXES,
            "large": kinds.SUFFIXES,
            "bulky": files.BULKY_SUFFIXES,
            "limits": {name: {"most": limit.value, "message": limit.exceeded().cause} for name, limit in sizes.items()},
        }


class RunForm(forms.Form):
    name = forms.CharField(required=False, max_length=500, help_text="Leave it empty to use the name in the files.")
    subject = forms.CharField(
        required=False, max_length=500, help_text="Runs with one subject are one series. Empty uses the files' own."
    )
    case = CaseField(help_text="The task that it attempted. Runs of one case are paired. Empty uses the files' own.")
    labels = LabelsField(required=False, widget=forms.Textarea({"rows": 4}), help_text="One KEY=VALUE on each line.")
    at = DateOrTimeField(required=False, label="Time", help_text="Leave it empty to use the time that the files give.")
    excluded = forms.BooleanField(required=False, label="Exclude from trends")

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        # Only what this person changed is saved, so someone else's edit in the meantime stays.
        for field in self.fields.values():
            field.show_hidden_initial = True

    def label_changes(self) -> dict[str, str]:
        shown = dict(line.partition("=")[::2] for line in self.data.get("initial-labels", "").splitlines())
        typed = dict.fromkeys(shown, "") | self.cleaned_data["labels"]
        return {key: value for key, value in typed.items() if value != shown.get(key)}


class ProjectForm(forms.Form):
    name = forms.CharField(max_length=100)

    def clean_name(self) -> str:
        name: str = self.cleaned_data["name"]
        slug = Project.slug_for(name)
        if not slug:
            raise forms.ValidationError("The name needs a letter or a digit.")
        others = Project.objects.exclude(pk=self.initial.get("pk", 0)).values_list("slug", "name")
        is_taken = any(slug in (other_slug, Project.slug_for(other_name)) for other_slug, other_name in others)
        if is_taken and slug != Project.slug_for(self.initial.get("name", "")):
            raise forms.ValidationError("There is already a project with this name.")
        return name
