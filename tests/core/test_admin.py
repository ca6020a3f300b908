import pytest
from django.contrib import admin
from django.contrib.admin.models import LogEntry
from django.core.exceptions import ImproperlyConfigured
from django.core.management import call_command

from core.admin.base import OwnedAdmin
from core.admin.guarded import InstallationAdmin
from core.admin_site import KithAdminSite
from core.background import agents
from core.models import Agent, Conversation, Message, Project
from tests.curating import act, address, page, submit
from tests.learning import facts, teach
from ucm.models import UserFact


def test_no_migration_is_missing(db):
    assert call_command("makemigrations", "--check", "--dry-run", verbosity=0) is None


def test_every_page_opens_for_its_owner_and_shows_a_superuser_nothing_of_theirs(ana, ben, model):
    project = Project.objects.create(user=ben.user, name="Apiary")
    teach(ben, model, "I keep bees.", project=project, reply="Hello there, beekeeper! I always ask before I act.")
    ben.say("ok thanks")
    owned = {kind: each for kind, each in admin.site._registry.items() if isinstance(each, OwnedAdmin)}

    for kind, each in owned.items():
        page(ben, kind, q="bees" if each.search_fields else "")
        seen = page(ana, kind)
        if each.can_add:
            seen += page(ana, kind, "add")
        if row := kind._default_manager.filter(user=ben.user).first():
            page(ben, kind, "change", row.pk)
            for name in ("change", "history", "delete"):
                assert ana.browser.get(address(kind, name, row.pk)).status_code in (302, 403), (kind, name)
        assert [word for word in ("bees", "Apiary", "beekeeper") if word in seen] == [], kind


@pytest.mark.parametrize("kind", [None, admin.ModelAdmin, InstallationAdmin])
def test_the_site_refuses_memory_that_is_not_scoped_by_owner(kind):
    with pytest.raises(ImproperlyConfigured):
        KithAdminSite(name="trial").register(Project, kind)


def test_a_form_takes_only_ones_own_project(ana, ben):
    other = Project.objects.create(user=ben.user, name="Apiary")

    assert "project" in submit(ana, ana.say("hello").conversation, project=other.pk)


def test_a_project_name_is_unique_for_each_person(ana, ben):
    assert submit(ana, Project, name="Big  Novel") == submit(ben, Project, name="Big Novel") == {}
    assert "already have" in str(submit(ana, Project, name="big novel"))


@pytest.mark.parametrize("kind", [Message, Conversation, Project])
def test_deleting_in_the_admin_forgets_what_rested_on_it_and_logs_no_words(ana, model, kind):
    teach(ana, model, "I keep bees.", project=Project.objects.create(user=ana.user, name="My bees"))
    submit(ana, UserFact.objects.get(), pinned=True)
    ana.browser.post(address(kind, "delete", kind.objects.first().pk), {"post": "yes"})

    assert facts(ana, "all") == ana.get("search", q="bees")["results"] == []
    assert LogEntry.objects.count() == 2
    assert "bees" not in str(list(LogEntry.objects.values()))


def test_only_a_superuser_manages_agents(ana, ben):
    agents.install()
    agent = Agent.objects.get(name="fact-expiry")

    assert submit(ana, agent, interval=5) == {}
    assert "interval" in submit(ana, agent, interval=0)
    assert "Queued" in act(ana, "run_now", agent)
    assert Agent.objects.get(pk=agent.pk).interval == 5
    assert ben.browser.get(address(Agent)).status_code == 403
