"""The admin, used as a browser uses it."""

import re

from django.urls import reverse


def address(model, page="changelist", *arguments):
    return reverse(f"admin:{model._meta.app_label}_{model._meta.model_name}_{page}", args=arguments)


def page(person, model, name="changelist", *arguments, **query):
    response = person.browser.get(address(model, name, *arguments), query, follow=True)
    assert response.status_code == 200
    return response.text


def act(person, action, *rows, **values):
    """Run a bulk action, and return the text of the page that follows."""
    data = {"action": action, "_selected_action": [row.pk for row in rows], **values}
    response = person.browser.post(address(type(rows[0])), data, follow=True)
    assert response.status_code == 200
    return response.text


def open_form(person, row):
    """What the row's page posts back, to say which values it showed."""
    return re.search(r'name="shown" value="(\w+)"', page(person, type(row), "change", row.pk))[1]


def submit(person, target, **changes):
    """Fill in a row's form, or a model's empty one. Returns the form's errors."""
    url = address(target, "add") if isinstance(target, type) else address(type(target), "change", target.pk)
    form = person.browser.get(url).context["adminform"].form
    shown = {field.name: field.value() for field in form} | {"shown": getattr(form, "shown", None)}
    data = {name: value for name, value in (shown | changes).items() if value is not None and value is not False}
    response = person.browser.post(url, data)
    return {} if response.status_code == 302 else response.context["adminform"].form.errors
