import io
import socket
import zipfile
from datetime import timedelta
from email import message_from_bytes, policy

import pytest
import time_machine
from aiosmtpd.controller import Controller
from django.utils import timezone

from archive import exporting
from archive.models import Format
from channels import deliveries
from channels.models import Channel, Delivery
from core import forgetting
from core.models import Message
from core.talk import conversations


class Mailbox:
    """A real SMTP server on loopback."""

    def __init__(self):
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self.address = f"mailto://127.0.0.1:{self.port}?from=kith@example.org&to=secret-name@example.org&mode=insecure"
        self.bodies, self._server = [], None

    def open(self):
        self._server = Controller(self, hostname="127.0.0.1", port=self.port)
        self._server.start()

    def close(self):
        if self._server:
            self._server.stop()

    async def handle_DATA(self, server, session, envelope):
        mail = message_from_bytes(envelope.content, policy=policy.default)
        self.bodies.append(mail.get_body(["plain"]).get_content())
        return "250 OK"


@pytest.fixture
def mailbox():
    box = Mailbox()
    yield box
    box.close()


def test_a_notification_holds_the_text_only_if_that_was_chosen(ana, mailbox):
    mailbox.open()
    for include_text in (False, True):
        ana.post("channels", url=mailbox.address, includeText=include_text)
        message = conversations.announce(ana.user, "How did the bees begin?")
        deliveries.send_all_due()
    bare, whole = mailbox.bodies
    assert ("Something is waiting" in bare, "bees" in bare, "bees" in whole) == (True, False, True)
    assert message.get_absolute_url() in whole


def test_a_channel_that_is_down_loses_nothing_and_holds_up_no_other(ana, mailbox):
    other = Mailbox()
    other.open()
    for box in (mailbox, other):
        ana.post("channels", url=box.address, includeText=True)
    for text in ("First.", "Second."):
        conversations.announce(ana.user, text)
    deliveries.send_all_due()
    other.close()
    assert len(other.bodies) == 2
    assert "could not be reached" in ana.get("channels")["channels"][0]["error"]

    mailbox.open()
    with time_machine.travel(timezone.now() + timedelta(minutes=1)):
        deliveries.send_all_due()
    assert [body.split()[0] for body in mailbox.bodies] == ["First.", "Second."]
    assert ana.get("channels")["channels"][0]["error"] is None


def test_the_test_button_says_what_happened_and_the_address_stays_hidden(ana, mailbox, caplog):
    seen = ana.browser.post("/channels/", {"url": mailbox.address}, follow=True).text
    test = f"/channels/{Channel.objects.get().pk}/test/"
    assert "The test failed." in ana.browser.post(test, follow=True).text
    mailbox.open()
    assert "A test was sent" in ana.browser.post(test, follow=True).text

    exporting.export(ana.user, Format.KITH, archive := io.BytesIO())
    files = zipfile.ZipFile(archive)
    seen += "".join(files.read(name).decode() for name in files.namelist()) + str(ana.run("channels")) + caplog.text
    seen += ana.browser.get(f"/admin/channels/channel/{Channel.objects.get().pk}/change/").text
    assert "secret-name" not in seen


@pytest.mark.parametrize("address", ["syslog://", "macosx://", "dbus://", "windows://", "nonsense", "", "json://a\0b"])
def test_nothing_that_runs_locally_is_offered_even_to_the_owner(ana, address):
    assert ana.api("post", "channels", {"url": address}).status_code == 422


@pytest.mark.parametrize(
    "address",
    [
        "json://127.0.0.1:{port}/x",
        "json://localhost:{port}/x",
        "json://2130706433:{port}/x",
        "ntfy://[::ffff:127.0.0.1]:{port}/topic",
        "mailto://name:word@93.184.215.14:{port}?smtp=127.0.0.1&from=a@example.org",
        "discord://123456789012/abcdefghijklmnop?template=notes.json",
    ],
)
def test_only_the_owner_may_name_this_machine_or_its_files(ben, mailbox, address):
    assert ben.api("post", "channels", {"url": address.format(port=mailbox.port)}).status_code in (403, 422)
    assert not Channel.objects.exists()


def test_an_address_that_turns_private_later_is_not_connected_to(ana, ben, mailbox, monkeypatch):
    mailbox.open()
    monkeypatch.setattr("channels.notifications._hosts", lambda service: [])  # As if its name resolved elsewhere then.
    for person in (ben, ana):
        person.post("channels", url=mailbox.address)
        conversations.announce(person.user, "Hello.")
    deliveries.send_all_due()
    assert [each.status for each in Delivery.objects.all()] == ["waiting", "sent"]
    assert len(mailbox.bodies) == 1


def test_what_is_forgotten_while_it_waits_is_not_sent(ana, mailbox):
    mailbox.open()
    ana.post("channels", url=mailbox.address, includeText=True)
    message = conversations.announce(ana.user, "How did the bees begin?")
    forgetting.withhold(Message.objects.filter(pk=message.pk))
    deliveries.send_all_due()
    assert (mailbox.bodies, Delivery.objects.get().status) == ([], "skipped")
