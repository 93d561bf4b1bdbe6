from typing import Any

from django import forms

from dashboards.models import Alert
from dashboards.topics import owners
from evaluations.models import Project, Role


def _role(most: int, initial: Role) -> forms.TypedChoiceField:
    choices = [(role.value, role.label) for role in Role if role <= most]
    return forms.TypedChoiceField(choices=choices, coerce=lambda value: Role(int(value)), initial=min(initial, most))


class InvitationForm(forms.Form):
    def __init__(self, project: Project, data: Any = None) -> None:
        super().__init__(data)
        self.fields["role"] = _role(Role.ADMIN, Role.EDITOR)
        self.fields["person"] = forms.ModelChoiceField(
            owners.unclaimed(project), required=False, empty_label="Nobody yet", label="Takes over the work of"
        )


class TokenForm(forms.Form):
    name = forms.CharField(max_length=100, label="What it is for")

    def __init__(self, most: int, data: Any = None) -> None:
        super().__init__(data)
        self.fields["role"] = _role(most, Role.EDITOR)


class ChannelForm(forms.Form):
    target = forms.CharField(max_length=1000, label="Webhook or email address")
    kinds = forms.MultipleChoiceField(
        choices=Alert.Kind, initial=Alert.Kind.values, widget=forms.CheckboxSelectMultiple
    )
