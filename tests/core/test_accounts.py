import re
from datetime import timedelta
from urllib.parse import urlsplit

import pytest
import time_machine
from django.apps import apps
from django.test import Client
from django.utils import timezone

from core.access import accounts
from core.errors import InvalidError
from core.models import ApiToken, Profile, SignInLink, Source, User
from tests.curating import act, address, page, submit
from tests.learning import canon, facts, teach

PASSWORD = "another long password"


def link(user=None):
    return urlsplit(accounts.make_link(user)).path


def with_token(secret):
    return Client(headers={"Authorization": f"Bearer {secret}"})


def test_the_first_link_makes_the_owner_and_all_such_links_then_die(db, client):
    first, second = link(), link()
    assert client.post(first, {"username": "ana", "password": PASSWORD}).url == "/setup/"

    assert User.objects.get().is_superuser
    assert client.get("/setup/").status_code == 200
    for dead in (first, second, link()):
        assert Client().post(dead, {"username": "eve", "password": PASSWORD}).status_code == 410


def test_a_link_is_stored_hashed_and_used_up_only_by_setting_a_password(ana, client):
    path = link(ana.user)
    assert path.split("/")[2] not in str(list(SignInLink.objects.values()))
    assert [client.get(path).status_code for _ in range(2)] == [200, 200]
    assert "too short" in client.post(path, {"password": "short"}).text

    client.post(path, {"username": "eve", "password": PASSWORD})
    assert ana.user.check_password(PASSWORD)
    assert client.get(path).status_code == 410
    assert ana.browser.get("/new/").url.startswith("/login/")


def test_a_link_expires(ana, client):
    path = link(ana.user)

    with time_machine.travel(timezone.now() + timedelta(hours=25)):
        assert client.get(path).status_code == 410


def test_a_closed_account_is_shut_out_everywhere(ana, ben, client):
    path = link(ben.user)
    submit(ana, ben.user, is_active=False)

    assert (client.get(path).status_code, ben.api("get", "facts").status_code) == (410, 401)
    assert ben.browser.get("/admin/").status_code == 302


@pytest.mark.parametrize("name", ["ANA", "two words", "", "a\x00", "a" * 200])
def test_a_taken_or_malformed_name_is_refused(ana, name):
    with pytest.raises(InvalidError):
        accounts.add_account(name)


def test_signing_in_ignores_the_case_of_the_name(ana, client):
    assert client.post("/login/", {"username": "Ana", "password": "a long password"}).url == "/"


def test_guessing_passwords_is_slowed_for_that_name_only(ana, ben, client):
    def status(name, password):
        return client.post("/login/", {"username": name, "password": password}).status_code

    assert {status("ana", "wrong") for _ in range(10)} == {200}
    assert status("ANA", "a long password") == status("ａna", "a long password") == 429
    assert status("ben", "a long password") == 302


def test_a_token_is_shown_once_stored_hashed_and_can_be_revoked(ana):
    shown = ana.browser.post(address(ApiToken, "add"), {"name": "phone", "read_only": "on"}, follow=True).text
    secret = re.search(r"<code>(kith_.*?)</code>", shown)[1]
    assert secret not in page(ana, ApiToken) + str(list(ApiToken.objects.values()))
    assert with_token(secret).get("/api/facts").status_code == 200
    assert with_token(secret).post("/api/facts", {"text": "I ski."}, content_type="application/json").status_code == 403

    act(ana, "delete_selected", ApiToken.objects.get(name="phone"), post="yes")
    assert with_token(secret).get("/api/facts").status_code == 401


def test_once_the_owner_is_erased_the_next_account_owns_the_installation(ana, ben):
    accounts.erase_account(ana.user)
    accounts.add_account("cy")
    accounts.add_account("di")

    assert [user.username for user in User.objects.filter(is_superuser=True)] == ["cy"]


def test_the_owner_adds_an_account_and_gets_its_link(ana, client):
    added = ana.browser.post(
        address(User, "add"), {"username": "cy", "is_active": "on", "trust_level": "trusted"}, follow=True
    )
    client.post(urlsplit(re.search(r"<code>(http.*?)</code>", added.text)[1]).path, {"password": PASSWORD})

    cy = User.objects.get(username="cy")
    assert (cy.check_password(PASSWORD), cy.profile.trust_level, cy.is_superuser) == (True, "trusted", False)


def test_nobody_raises_their_own_trust_or_manages_accounts_uninvited(ana, ben):
    assert submit(ben, ben.user.profile, time_zone="Europe/Lisbon", trust_level="adaptive_auto") == {}

    assert Profile.objects.values_list("time_zone", "trust_level").get(user=ben.user) == ("Europe/Lisbon", "observe")
    assert ben.browser.get(address(User)).status_code == 403


def test_the_owner_cannot_lock_themselves_out_in_the_admin(ana, ben):
    submit(ana, ana.user, is_active=False, is_superuser=False)
    ana.browser.post(address(User, "delete", ana.user.pk), {"post": "yes"})
    ana.browser.post(address(User), {"action": "delete_selected", "_selected_action": [ana.user.pk], "post": "yes"})

    assert (ana.user.is_active, ana.user.is_superuser) == (True, True)


def test_erasing_an_account_shows_none_of_it_leaves_none_of_it_and_spares_the_rest(ana, ben, model):
    teach(ben, model, "I keep bees.")
    sources_of_ben, gone = list(Source.objects.values_list("pk", flat=True)), ben.user
    teach(ana, model, "I play chess.")

    assert "bees" not in act(ana, "delete_selected", gone)
    act(ana, "delete_selected", gone, post="yes")
    assert not [kind for kind in apps.get_models() if "bees" in str(list(kind._base_manager.values()))]
    assert not Source.objects.filter(pk__in=sources_of_ben).exists()
    assert (facts(ana), bool(canon(ana))) == (["I play chess."], True)
