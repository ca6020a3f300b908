from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django import forms
from django.conf import settings
from django.contrib.auth import password_validation
from django.contrib.auth.forms import AuthenticationForm, UsernameField

from core.errors import InvalidError
from core.inference import model_choice
from core.models import Profile, User
from core.models.accounts import time_zones
from engines.llm.endpoint import Endpoint, checked_url


@contextmanager
def as_field_error() -> Iterator[None]:
    """Show a refusal beside the field that is being cleaned."""
    try:
        yield
    except InvalidError as refusal:
        raise forms.ValidationError(str(refusal)) from None


class SignInForm(AuthenticationForm):
    def clean_username(self) -> str:
        """No two names differ only in case, so any case will do."""
        name: str = self.cleaned_data["username"]
        return User.objects.filter(username__iexact=name).values_list("username", flat=True).first() or name


class LinkForm(forms.Form):
    """Sets a password and, for the first account, a name."""

    username = UsernameField(
        label="Your name",
        max_length=150,
        validators=[User.username_validator],
        help_text="One word. You will sign in with it.",
        widget=forms.TextInput({"autofocus": True}),
    )
    password = forms.CharField(
        strip=False,
        validators=[password_validation.validate_password],
        help_text="At least 8 characters.",
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
    )

    def __init__(self, data: Any, user: User | None) -> None:
        super().__init__(data, initial={"username": user.username if user else ""}, label_suffix="")
        self.fields["username"].disabled = user is not None


class WelcomeForm(forms.Form):
    facts = forms.BooleanField(
        required=False,
        label="Learn facts about me",
        help_text="Lasting things you say about yourself, each kept with your own words as its source.",
    )
    recall = forms.BooleanField(
        required=False,
        label="Recall past conversations",
        help_text="Brings what was said before into a reply, when it bears on the subject.",
    )
    interests = forms.BooleanField(
        required=False,
        label="Keep track of my interests",
        help_text="The topics you bring up. They fade when you stop mentioning them.",
    )
    questions = forms.BooleanField(
        required=False,
        label="Ask me questions",
        help_text="While you are away, Kith leaves a question about something you said.",
    )
    time_zone = forms.CharField(required=False, widget=forms.HiddenInput({"data-time-zone": True}))

    def __init__(self, data: Any, profile: Profile) -> None:
        initial = {name: getattr(profile, name) for name in ("recall", "interests", "questions")}
        super().__init__(data, initial={**initial, "facts": profile.learns_facts})
        self.profile = profile
        if settings.UCM_ENABLED is False:
            self.fields["facts"].disabled = True
            self.fields["facts"].help_text = "Switched off for everyone on this installation."

    def choices(self) -> dict[str, Any]:
        choices = {name: value for name, value in self.cleaned_data.items() if not self.fields[name].disabled}
        # The browser's zone is only a first guess, and must not undo a later choice.
        if self.profile.welcomed or choices["time_zone"] not in dict(time_zones()):
            del choices["time_zone"]
        return choices


class ModelForm(forms.Form):
    base_url = forms.CharField(
        required=False,
        label="Server address",
        help_text="Ollama is at http://localhost:11434/v1 and LM Studio at http://localhost:1234/v1. Empty means OpenAI.",
    )
    model = forms.CharField(required=False, max_length=255, help_text="Empty takes the server's first model.")
    api_key = forms.RegexField(
        r"^[!-~]*$",
        strip=True,
        required=False,
        label="API key",
        help_text="Only if the server needs one. A saved key is kept while the address stays the same.",
        widget=forms.PasswordInput({"autocomplete": "off"}, render_value=True),
    )

    def clean_base_url(self) -> str:
        try:
            return self.cleaned_data["base_url"] and checked_url(self.cleaned_data["base_url"])
        except ValueError:
            raise forms.ValidationError("Give an address that starts with http:// or https://.") from None

    def clean(self) -> None:
        if (
            not self.errors
            and not self.cleaned_data["base_url"]
            and not all((self.endpoint().api_key, self.endpoint().model))
        ):
            raise forms.ValidationError("Give your server's address, or an OpenAI key and a model.")

    def endpoint(self) -> Endpoint:
        entered = model_choice.endpoint(**self.cleaned_data)
        api_key = entered.api_key or model_choice.saved_key(entered.base_url)
        return model_choice.endpoint(entered.base_url, entered.model, api_key)
