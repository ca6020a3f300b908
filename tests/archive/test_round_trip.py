import io
import json
from contextlib import ExitStack
from datetime import UTC, datetime
from functools import partial

import pytest
from django.apps import apps
from django.db import models, transaction
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from abm import claims
from abm.models import ABMItem, Echo, Persona
from archive import bundles, exporting, importing, layout, restoring
from archive.models import Format, Import
from core.access import accounts
from core.memory_lock import change_memory
from core.models import Derived, ForgetChoice, Message, Profile, Recollection
from curiosity.models import Exploration, Note, Question
from interests.models import Bookmark, Concept, Edge
from tests.archive.samples import CARD, FACTS, GRAPH, as_json, chatgpt, unzipped, zipped
from tests.people import work
from ucm.models import UserFact
from ucm.people import entries

# Secrets, what can be rebuilt, and the installation's own records.
LEFT_BEHIND = {
    *("ApiToken", "SignInLink", "Passage", "IndexState", "Job", "AgentOutcome", "AuditEvent", "ModelCall", "Import"),
    *("Channel", "Delivery", "CalendarLink", "ClientTurn"),
}
NOT_CARRIED = {
    "id",
    "user",
    "welcomed",
    "agreed_host",
    "history_from",
    "request",
    "request_id",
    "is_waiting",
    "passage",
    "file_digest",
    "file_keywords",
}
WORDS = st.text(st.characters(codec="utf-8", exclude_characters="\0"), max_size=12)
MOMENTS = st.datetimes(datetime(1990, 1, 1), datetime(2100, 1, 1), timezones=st.just(UTC))  # noqa: DTZ001
UNIQUE = {"name", "session_id", "external_id", "slug", "key", "path"}


def values_for(field):
    if field.choices:
        return st.sampled_from([value for value, _ in field.flatchoices if value != "writing"])
    kinds = {
        models.BooleanField: st.booleans(),
        models.DateTimeField: MOMENTS,
        models.DateField: MOMENTS.map(datetime.date),
        models.TimeField: st.times(),
        models.FloatField: st.floats(0, 1),
        models.IntegerField: st.integers(1, 99),
        models.CharField: WORDS,
        models.TextField: WORDS,
    }
    if field.name == "language":
        return st.sampled_from(["en-gb", "de"])
    special = {
        "aliases": st.lists(WORDS.filter(bool), max_size=2),
        "translations": st.dictionaries(WORDS, WORDS, max_size=2),
    }
    found = (values for kind, values in kinds.items() if isinstance(field, kind))
    return special.get(field.name) if field.name in special else next(found, st.just(field.get_default()))


def invent_life(draw, user):
    """Rows for every table, with any value in every field."""
    made = {}

    def some(model, most=2, **fixed):
        for number in range(draw(st.integers(1, most))):
            row = Profile.objects.get(user=user) if model is Profile else model()
            for field in model._meta.fields:
                if field.name in fixed:
                    value = fixed[field.name]
                elif field.name in NOT_CARRIED:
                    continue
                elif field.is_relation:
                    value = draw(st.sampled_from(made.get(field.related_model, []) + [None] * field.null))
                else:
                    value = draw(values_for(field) | st.none() if field.null else values_for(field))
                    if field.name in UNIQUE or (model is Echo and field.name == "text"):
                        value = f"{value}-{len(made.get(model, []))}-{number}"
                setattr(row, field.name, value)
            row.user = user
            row.save()
            made.setdefault(model, []).append(row)

    by_name = {table.name: table.model for table in layout.TABLES}
    for name in ("profile", "question-settings", "interest-settings"):
        some(by_name[name], 1)
    for name in (
        "projects",
        "conversations",
        "messages",
        "messages",
        "documents",
        "sections",
        "facts",
        "facts",
        "interests",
        "interests",
        "claims",
        "templates",
        "speech-patterns",
        "guard-issues",
        "summaries",
        "people",
        "reminders",
        "tool-calls",
    ):
        some(by_name[name])
    some(by_name["arrivals"], 1)
    some(Persona, 1, canon_version=3)
    some(by_name["canons"], 1, version=3, last_claim_id=made[ABMItem][-1].pk)
    for model in (Question, Note, Exploration):
        some(model, 1)
    for person in made[by_name["people"]]:
        some(by_name["mentions"], 1, person=person, message=made[Message][0], fact=None)
    change_memory(user.pk, partial(entries.refresh, [person.pk for person in made[by_name["people"]]]))
    some(Bookmark, 1, read_to=made[Message][0].pk)
    first, second, *_ = made[Concept]
    some(Edge, 1, source=first, target=second)
    first.broader.add(second)
    first.related.add(second)
    UserFact.objects.filter(pk=made[UserFact][0].pk).update(replaced_by=made[UserFact][-1])
    Recollection.objects.create(reply=made[Message][-1], item=made[UserFact][0])
    ForgetChoice.objects.create(user=user, reply=made[Message][-1], item=made[UserFact][0], state="ticked")
    for item in (row for rows in made.values() for row in rows if isinstance(row, Derived)):
        item.cite(draw(st.sampled_from(made[Message] + made[UserFact])), draw(WORDS))


def everything(user):
    """Read from the database and not by the exporter, with each id replaced by its row's place."""
    rows = {table.model: list(table.rows(user)) for table in layout.TABLES}
    places = {model: {row.pk: place for place, row in enumerate(found)} for model, found in rows.items()}
    numbers = {"read_to": Message, "last_claim_id": ABMItem}

    def value(row, field):
        raw = getattr(row, field.attname)
        if raw is not None and field.name in ("object_id", "origin_id"):
            return places[type(row.item if field.name == "object_id" else row.origin)][raw]
        return (
            places.get(numbers.get(field.name, field.related_model), {}).get(raw, raw) if isinstance(raw, int) else raw
        )

    return {
        model.__name__: [
            {each.name: value(row, each) for each in model._meta.fields if each.name not in NOT_CARRIED}
            for row in found
        ]
        for model, found in rows.items()
    }


def restore(user, data):
    with ExitStack() as stack:
        return importing.import_now(
            user, bundles.from_file(bundles.File("a.zip", len(data), lambda: io.BytesIO(data)), stack)
        )


@settings(max_examples=12, deadline=None, database=None, suppress_health_check=list(HealthCheck), phases=["generate"])
@given(st.data())
def test_any_life_comes_back_the_same_in_an_empty_installation(db, data):
    with transaction.atomic():
        invent_life(data.draw, old := accounts.add_account("old"))
        old.refresh_from_db()
        before = everything(old)
        assert all(before.values())
        exporting.export(old, Format.KITH, archive := io.BytesIO())
        accounts.erase_account(old)
        restore(new := accounts.add_account("new"), archive.getvalue())
        assert everything(new) == before
        again = restore(new, archive.getvalue()).report
        assert (again.added, again.changed, everything(new)) == ({}, {}, before)
        transaction.set_rollback(True)


def test_every_model_that_has_an_owner_travels_or_is_left_behind_on_purpose(settings):
    ours = [model for model in apps.get_models() if model._meta.app_label in settings.KITH_APPS]
    owned = {model for model in ours if any(field.name == "user" for field in model._meta.fields)}
    assert {model.__name__ for model in owned - set(layout.BY_MODEL)} == LEFT_BEHIND


@pytest.fixture
def archive(ana, bring, take):
    """What Ana has after some use."""
    for content in (FACTS, GRAPH, CARD):
        bring(content)
    ana.say("Remember that I play the cello.")
    work()
    return take()


def test_an_archive_is_readable_and_holds_no_secret_and_nobody_else(ana, ben, archive, take):
    ben.say("Remember that I collect thimbles.")
    files = unzipped(take())
    assert "I play the cello." in files["facts.md"].decode()
    assert any(name.startswith("conversations/0001-remember") for name in files)
    whole = b"".join(files.values()).decode()
    for secret in (ana.user.password, ana.token, accounts.find_token(ana.token).digest, "thimbles"):
        assert secret not in whole


def test_an_archive_changes_nothing_in_the_account_it_came_from(ana, archive, bring):
    before, report = everything(ana.user), bring(archive)
    assert (report["added"], report["changed"], everything(ana.user)) == ({}, {}, before)


def test_an_archive_joins_an_account_in_use_and_can_be_undone(ana, ben, archive, bring, take):
    ana.set(trust_level="adaptive_auto", time_zone="Europe/Lisbon")
    claims.rename(ben.user, "Bo")
    ben.say("Remember that I collect thimbles.")
    before, canon = everything(ben.user), ben.get("persona/canon")["text"]
    pk = bring(take(), who="ben")["id"]
    assert (ben.user.profile.trust_level, ben.user.profile.time_zone) == ("observe", "Europe/Lisbon")
    [fact] = ben.get("facts/recall", topic="cello", k=1)["facts"]
    assert Message.objects.get(pk=fact["sources"][0]["messageId"]).user == ben.user
    assert [each.text for each in ABMItem.objects.filter(user=ben.user, aspect="name").active()] == [
        "I am Pip, an AI companion."
    ]
    assert ben.get("persona/canon")["text"].startswith("I am Pip")
    ben.run("import", "--undo", pk)
    after = everything(ben.user)
    assert ben.get("persona/canon")["text"] == canon
    for name in before.keys() - {"Canon", "Persona", "Source"}:  # The canon's version only ever rises.
        assert after[name] == before[name]


@pytest.mark.parametrize("stop_at", [4, 20])
def test_an_interrupted_archive_resumes(ana, archive, bring, monkeypatch, stop_at):
    before = everything(ana.user)
    accounts.erase_account(ana.user)
    new, take = accounts.add_account("ana"), importing._take
    monkeypatch.setattr(restoring, "BATCH", 2)
    with monkeypatch.context() as patch:
        patch.setattr(importing, "_take", lambda batch, n, step: take(batch, n, step) if n < stop_at else 1 / 0)
        with pytest.raises(ZeroDivisionError):
            bring(archive)
    assert (bring(archive)["alreadyThere"], Import.objects.count()) == ({}, 1)
    assert everything(new) == before


def test_a_damaged_archive_names_its_fault_and_changes_nothing(ana, ben, bring, take):
    bring([chatgpt("Trip", "Hello.", "Hi.")])
    bring(GRAPH)
    files, before = unzipped(take()), everything(ben.user)

    def edited(name, **changes):
        rows = json.loads(files[name])
        (rows[0] if isinstance(rows, list) else rows).update(changes)
        return {name: as_json(rows)}

    faults = {
        "version 2": edited("kith.json", version=2),
        "“conversation”": edited("data/messages.json", conversation=9),
        "“role”": edited("data/messages.json", role="pirate"),
        "“timeZone”": edited("data/profile.json", timeZone="Mars"),
        "should hold 2": {"data/messages.json": b"[]"},
        "do not fit together": edited("data/interest-links.json", source=1, target=1),
    }
    for cause, changes in faults.items():
        assert cause in bring(zipped(files | changes), who="ben", status=1)["error"]
        assert everything(ben.user) == before
