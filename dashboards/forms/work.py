from functools import partial
from typing import Any
from urllib.parse import parse_qsl

from django import forms
from django.core.validators import URLValidator
from django.utils import timezone

from dashboards import times
from dashboards.analysis.measures import naming
from dashboards.forms.times import DateOrTimeField
from dashboards.github import repository_url
from dashboards.models import Topic
from dashboards.models.topics import series_query, series_title
from dashboards.queries.filters import all_series, choices
from dashboards.templatetags.display import words

_DAY = forms.DateInput({"type": "date"}, format="%Y-%m-%d")
_PERSON = forms.TextInput({"list": "people", "placeholder": "A name", "autocomplete": "off"})


def _series_choices(topic: Topic) -> list[tuple[str, str]]:
    """List every series, and each subject of those with the watched rubric."""
    options = [topic.series]
    for series in all_series(topic.project):
        options.append(series.key)
        if series.rubric.key == topic.series["rubric"]:
            for subject, _ in choices(topic.project, series.runs)["subject"]:
                options.append(series.key | {"subject": subject})
    return sorted({series_query(option): series_title(option) for option in options}.items(), key=lambda pair: pair[1])


class TopicForm(forms.Form):
    """Each field carries the value that it was shown with, so only what the person changed is saved."""

    title = forms.CharField(max_length=500, widget=forms.Textarea({"rows": 2}))
    status = forms.ChoiceField()
    owner = forms.CharField(max_length=150, required=False, widget=_PERSON)
    classification = forms.ChoiceField(required=False, label="Kind")
    priority = forms.TypedChoiceField(choices=Topic.Priority, coerce=int)
    due = forms.DateField(required=False, widget=_DAY)
    file = forms.CharField(max_length=500, required=False)
    pull_request = forms.URLField(
        max_length=500, required=False, assume_scheme="https", validators=[URLValidator(["http", "https"])]
    )
    measure = forms.CharField(
        max_length=200,
        label="Metric or criterion to watch",
        help_text="Or a ratio, as a / b, or one key of a map, as map.key.",
        widget=forms.TextInput({"list": "measures"}),
    )
    better = forms.ChoiceField(
        choices=[("", "Not known"), (naming.HIGHER, "Higher"), (naming.LOWER, "Lower")],
        required=False,
        label="Better when",
    )
    series = forms.ChoiceField()
    fixed_at = DateOrTimeField(required=False, label="Date of the fix", help_text="Left empty, it is when you save.")
    commit = forms.CharField(max_length=200, required=False)

    _NOT_FOR_BUGS: tuple[str, ...] = ("file", "pull_request")

    def __init__(self, topic: Topic, data: Any = None) -> None:
        is_bug = topic.kind == Topic.Kind.BUG
        left_out = self._NOT_FOR_BUGS if is_bug else ("classification",)
        left_out += () if topic.series else ("measure", "better", "series")
        names = [name for name in self.base_fields if name not in left_out]
        shown = {name: getattr(topic, name) for name in names} | {"owner": topic.owner.name if topic.owner else ""}
        shown["series"] = topic.series_query
        super().__init__(data, initial=shown)
        self.topic = topic
        kinds = {
            "": "Not known",
            topic.classification: words(topic.classification) or "Not known",
            **Topic.CLASSIFICATIONS,
        }
        self.fields["classification"] = forms.ChoiceField(choices=kinds, required=False, label="Kind")
        self.fields["status"] = forms.ChoiceField(choices={status: words(status) for status in topic.statuses})
        self.fields["series"] = forms.ChoiceField(
            choices=partial(_series_choices, topic), required=False, label="Series to watch"
        )
        if topic.last_fixed_at and not topic.fixed_at:
            self.fields["fixed_at"].help_text = f"It was last fixed on {times.shown(topic.last_fixed_at)}."
        self.fields["measure"].required = not is_bug
        self.fields = {name: self.fields[name] for name in names}
        for field in self.fields.values():
            field.show_hidden_initial = True

    def changes(self) -> dict[str, Any]:
        changed = {name: self.cleaned_data[name] for name in self.changed_data}
        if query := changed.pop("series", ""):
            changed["series"] = dict(parse_qsl(query))
        return changed


class NewTopicForm(forms.Form):
    kind = forms.ChoiceField(choices={"bug": "A bug", "recommendation": "A change to make"}, label="What is it?")
    title = forms.CharField(max_length=500, widget=forms.Textarea({"rows": 2}))
    file = forms.CharField(max_length=500, required=False, help_text="For a change: the file to make it in.")
    measure = forms.CharField(
        max_length=200,
        required=False,
        label="Metric or criterion to watch",
        help_text="Once this is fixed, Evalsite says whether that moved.",
        widget=forms.TextInput({"list": "measures"}),
    )
    better = forms.ChoiceField(
        choices=[("", "As its name suggests"), (naming.HIGHER, "Higher"), (naming.LOWER, "Lower")],
        required=False,
        label="Better when",
    )
    owner = TopicForm.base_fields["owner"]
    priority = forms.TypedChoiceField(choices=Topic.Priority, coerce=int, initial=Topic.Priority.NORMAL)
    due = TopicForm.base_fields["due"]


class NoteForm(forms.Form):
    day = forms.DateField(widget=_DAY, initial=timezone.localdate, label="Date")
    text = forms.CharField(max_length=300, label="Note", widget=forms.TextInput({"placeholder": "What happened"}))


class RuleForm(forms.Form):
    pattern = forms.CharField(max_length=200, label="Files", widget=forms.TextInput({"placeholder": "agents/*"}))
    person = forms.CharField(max_length=150, label="Go to", widget=_PERSON)


class RepositoryForm(forms.Form):
    url = forms.CharField(
        max_length=300, required=False, label="GitHub repository", help_text="As owner/name, or its address."
    )

    def clean_url(self) -> str:
        text: str = self.cleaned_data["url"]
        if text and not repository_url(text):
            raise forms.ValidationError("Write it as owner/name, or paste the repository's address.")
        return repository_url(text) or ""
