"""A person who uses Kith the ways people do: by turn, by API, by page and by command."""

import io
import json

from django.core.management import call_command
from django.test import Client

from chat import turn
from core.access import accounts, consent
from core.background import jobs
from core.models import ApiToken, Job, User


class Person:
    def __init__(self, name):
        self.name = name
        consent.agree(accounts.add_account(name, "a long password"), facts=True)
        self.token = accounts.issue_token(ApiToken(user=self.user, name="tests"))
        self.browser = Client()
        self.browser.force_login(self.user)

    @property
    def user(self):
        return User.objects.get(username=self.name)

    def set(self, **switches):
        profile = self.user.profile
        vars(profile).update(switches)
        profile.save()

    def say(self, text, session=None, **details):
        """One whole turn. Returns the reply, whose `reply_to` is what was said."""
        reply = turn.accept(self.user, turn.Utterance(text, session, **details))
        list(turn.answer(reply))
        return reply

    def api(self, method, path, body=None, **details):
        client = Client(headers={"Authorization": f"Bearer {self.token}"})
        if method == "get":
            return client.get(f"/api/{path}", body, **details)
        return getattr(client, method)(f"/api/{path}", body, content_type="application/json", **details)

    def get(self, path, **query):
        response = self.api("get", path, query)
        assert response.status_code == 200, response.content
        return response.json()

    def post(self, path, **body):
        response = self.api("post", path, body)
        assert response.status_code == 200, response.content
        return response.json()

    def run(self, *arguments):
        """A command's JSON."""
        return command(*arguments, "--user", self.name)


def command(*arguments, status=0):
    output, code = io.StringIO(), 0
    try:
        call_command(*map(str, arguments), "--json", stdout=output, stderr=io.StringIO())
    except SystemExit as ended:
        code = ended.code
    assert code == status, output.getvalue()
    return json.loads(output.getvalue())


def work():
    """Do all pending work, which must succeed."""
    assert [job.error for job in jobs.finish(Job.objects.all()) if job.error] == []
