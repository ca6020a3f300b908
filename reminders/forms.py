from typing import Any

from django import forms
from django.utils import timezone

from core.models import User
from reminders import scheduling
from reminders.models import Reminder


class ReminderForm(forms.ModelForm[Reminder]):
    """For the page and the admin. Times are in the active zone, which is the person's."""

    class Meta:
        model = Reminder
        fields = ["text", "at", "repeats", "is_request"]
        labels = {"text": "Remind me"}
        widgets = {"at": forms.DateTimeInput({"type": "datetime-local"}, "%Y-%m-%dT%H:%M")}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["repeats"].choices = [("", "Once"), *Reminder.Repeats.choices]  # type: ignore[attr-defined]
        if self.instance.pk:  # The field shows no seconds, which would count as a change.
            self.initial["at"] = self.instance.at.replace(second=0, microsecond=0)

    def clean(self) -> None:
        at, is_timed_anew = self.cleaned_data.get("at"), {"at", "repeats"} & set(self.changed_data)
        is_past = at and at < timezone.now() - scheduling.STILL_NOW
        if is_timed_anew and is_past and not self.cleaned_data.get("repeats"):
            self.add_error("at", "That time has passed.")

    def store(self, user: User) -> Reminder:
        text, at, repeats, is_request = (self.cleaned_data[name] for name in ReminderForm.Meta.fields)
        if self.instance.pk is None:
            return scheduling.add(user, text, at, repeats, is_request=is_request)
        reminder = Reminder.objects.get(pk=self.instance.pk)
        new_time = at if "at" in self.changed_data else None
        scheduling.change(reminder, text=text, at=new_time, repeats=repeats, is_request=is_request)
        return reminder
