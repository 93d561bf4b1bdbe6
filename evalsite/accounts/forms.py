from typing import Any

from django import forms
from django.contrib.auth import authenticate
from django.contrib.auth.forms import BaseUserCreationForm, PasswordChangeForm, UsernameField
from django.contrib.auth.models import User
from django.http import HttpRequest

_EMAIL_HELP = {"email": "Optional. For assignments and for resetting your password."}


class AccountForm(BaseUserCreationForm):  # type: ignore[type-arg]
    class Meta:
        model = User
        fields = ["username", "email"]
        field_classes = {"username": UsernameField}
        help_texts = {"username": "", **_EMAIL_HELP}

    def clean_username(self) -> str:
        name: str = self.cleaned_data["username"]
        others = User.objects.exclude(pk=self.instance.pk).values_list("username", flat=True)
        if name.casefold() in map(str.casefold, others):  # As owners' names are matched. SQLite folds only ASCII.
            raise forms.ValidationError("That name is taken.")
        return name


def _confirmed(request: HttpRequest, password: str) -> str:
    # As a sign-in, so that wrong guesses count towards the pause.
    if authenticate(request, username=request.user.get_username(), password=password) is None:
        raise forms.ValidationError("That is not your password.")
    return password


class EmailForm(forms.ModelForm):  # type: ignore[type-arg]
    """It takes the password, since whoever sets the address can reset that."""

    password = forms.CharField(strip=False, widget=forms.PasswordInput({"autocomplete": "current-password"}))

    class Meta:
        model = User
        fields = ["email"]
        help_texts = _EMAIL_HELP

    def __init__(self, request: HttpRequest, data: Any) -> None:
        super().__init__(data, instance=request.user)
        self._request = request

    def clean_password(self) -> str:
        return _confirmed(self._request, self.cleaned_data["password"])


class PasswordForm(PasswordChangeForm):
    def __init__(self, request: HttpRequest, user: User, data: Any) -> None:
        super().__init__(user, data)
        self.fields["old_password"].widget.attrs["autofocus"] = False  # It would scroll past the form above.
        self._request = request

    def clean_old_password(self) -> str:
        return _confirmed(self._request, self.cleaned_data["old_password"])
