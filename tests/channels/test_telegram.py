import re
import threading
from datetime import timedelta

import pytest
import time_machine
from django.db import connection
from django.utils import timezone

from channels import deliveries
from channels.models import Bot, Channel, Delivery
from channels.telegram import formatting, polling
from core.db.locks import advisory_lock
from core.models import Message
from core.talk import conversations
from curiosity.models import Question
from reminders import clock
from tests import telegram as stand_in
from tests.learning import facts, give
from tests.people import command
from tests.scripted import Refusal

# Replies are written on threads, which see only what has been committed.
pytestmark = pytest.mark.django_db(transaction=True)


def ask(person, text="How did the bees begin?"):
    message = conversations.announce(person.user, text)
    return Question.objects.create(user=person.user, message=message, text=text)


def later(**length):
    return time_machine.travel(timezone.now() + timedelta(**length))


def test_a_code_links_one_private_chat_once_and_strangers_get_nothing(ana, telegram, take_in, model):
    [code] = re.findall(r"t\.me/stand_in_bot\?start=([\w-]{1,64})\"", ana.browser.get("/channels/").text)
    telegram.write(-7, f"/start {code}", kind="group")
    telegram.write(8, "/start 1_wrong")
    telegram.write(8, "Hello?")
    telegram.write(9, f"/start {code}")
    telegram.write(8, f"/start {code}")
    take_in()
    assert [message["chat"]["id"] for message in telegram.sent] == [9]
    assert (Channel.objects.get().address, Message.objects.count(), model.requests) == ("9", 0, [])


def test_a_code_runs_out(ana, telegram, take_in):
    telegram.write(9, f"/start {ana.post('channels/telegram/link')['code']}")
    with later(minutes=31):
        take_in()
    assert not Channel.objects.exists()


def test_a_repeated_update_makes_one_turn_which_is_in_the_web_chat_too(ana, telegram, take_in, chat, model):
    model.will("chat", "Bees are **busy** in a List<Hive> & so on.")
    said = telegram.write(chat, "Tell me about bees.")
    telegram.push(message=said)
    take_in()
    telegram.push(message=said)
    take_in()

    [sent] = telegram.sent
    assert sent["html"] == "Bees are <strong>busy</strong> in a List&lt;Hive&gt; &amp; so on."
    assert sent["reply_parameters"]["message_id"] == said["message_id"]
    assert telegram.asked("sendChatAction")[0]["action"] == "typing"
    assert "Tell me about bees." in ana.browser.get("/", follow=True).text


def test_a_reminder_is_set_undone_delivered_and_snoozed(ana, telegram, take_in, chat):
    for errand in ("ring the farrier", "turn the compost"):
        telegram.write(chat, f"remind me in 20 minutes to {errand}")
        take_in()
    telegram.press(telegram.sent[0], "Undo")
    take_in()
    with later(minutes=20, seconds=5):
        clock.tick()
        deliveries.send_all_due()
        assert telegram.texts()[2:] == ["Undone.", "Reminder: turn the compost"]
        telegram.press(telegram.sent[-1], "Snooze an hour")
        take_in()
    assert [each["text"] for each in ana.get("reminders")["reminders"]] == ["turn the compost"]


def test_a_question_is_answered_by_a_reply_or_dismissed_by_its_owner_only(ana, ben, telegram, take_in, chat):
    telegram.write(77, f"/start {ben.run('channels', 'link')['code']}")
    take_in()
    first, second = ask(ana), ask(ana, "Why the cello?")
    deliveries.send_all_due()
    telegram.write(chat, "A neighbour left me a hive.", reply_to=telegram.sent[1])
    telegram.press(telegram.sent[2], "Dismiss", chat_id=77)
    take_in()
    assert [Question.objects.get(pk=each.pk).status for each in (first, second)] == ["answered", "pending"]
    telegram.press(telegram.sent[2], "Dismiss")
    take_in()
    assert Question.objects.get(pk=second.pk).status == "dismissed"


def test_forgetting_is_confirmed_by_a_button(ana, telegram, take_in, chat):
    give(ana, "I have asthma.")
    telegram.write(chat, "Forget that I have asthma")
    take_in()
    assert "- I have asthma." in telegram.texts()[0]
    telegram.press(telegram.sent[0], "Forget")
    take_in()
    assert facts(ana) == []
    assert telegram.asked("answerCallbackQuery")[0]["text"].startswith("Forgotten.")


def test_a_photo_and_a_failed_reply_get_honest_words(telegram, take_in, chat, model):
    telegram.write(chat, photo=[{"file_id": "a", "file_unique_id": "b", "width": 1, "height": 1}])
    take_in()
    model.will("chat", Refusal(401))
    telegram.write(chat, "Hello there.")
    take_in()
    assert telegram.texts() == ["I can't read that yet. Please write it as text.", Message.objects.last().note]


def test_a_long_message_is_split_and_a_retry_repeats_no_part(ana, telegram, chat):
    text = "\n\n".join(f"{number} " + "🐝" * 900 for number in range(4))
    conversations.announce(ana.user, text)
    telegram.failures["sendMessage"] += [None, stand_in.TOO_MANY]
    deliveries.send_all_due()
    with later(seconds=20):
        deliveries.send_all_due()
    assert len(telegram.sent) == 1
    with later(seconds=31):
        deliveries.send_all_due()
    assert "\n\n".join(telegram.texts()) == text


@pytest.mark.parametrize(
    "text",
    [
        "# Plan\n\n1. one\n2. *two*\n   - deep\n\n> quoted\n\n---\n\n```py\nif a < b: pass\n```",
        "<script>x</script> [a](javascript:x) [b](tg://user?id=1) ![c](https://example.org/c.png) **open",
        "```\n" + "x = 1\n" * 2000,
    ],
)
def test_any_markdown_is_html_that_telegram_takes(text):
    for part in formatting.markdown_parts(text):
        assert 0 < len(stand_in.Entities(part.html).text) <= 4096
        assert all(link.startswith("https://") for link in re.findall('href="(.*?)"', part.html))


def test_a_blocked_bot_shows_in_doctor_and_catches_up_when_the_person_writes(ana, telegram, take_in, chat):
    telegram.failures["sendMessage"].append(stand_in.BLOCKED)
    ask(ana)
    deliveries.send_all_due()
    [finding] = [each for each in command("doctor", status=1)["checks"] if each["name"] == "channels"]
    assert "blocked" in finding["detail"]
    assert "blocked" in ana.browser.get("/admin/channels/delivery/").text
    with later(hours=1):
        deliveries.send_all_due()
        assert telegram.sent == []
    telegram.write(chat, "/start")
    take_in()
    assert not Channel.objects.get().is_blocked


def test_a_retried_question_waits_out_the_quiet_hours_and_a_reminder_does_not(ana, telegram, chat):
    with time_machine.travel(timezone.now().replace(hour=21, minute=58) + timedelta(1)) as now:
        ask(ana)
        ana.post("reminders", text="lock up", at=str(timezone.now() + timedelta(minutes=5)))
        telegram.failures["sendMessage"].append(stand_in.DOWN)
        deliveries.send_all_due()
        now.shift(timedelta(minutes=5, seconds=5))
        command("work")
        assert telegram.texts() == ["Reminder: lock up"]
        now.shift(timedelta(hours=10))
        deliveries.send_all_due()
    assert telegram.texts()[1:] == ["How did the bees begin?"]


def test_what_is_deleted_before_it_goes_out_never_does(ana, telegram, chat):
    ask(ana)
    ana.post("forget", about="the bees", confirm=True)
    deliveries.send_all_due()
    assert (telegram.sent, Delivery.objects.filter(notice="").count()) == ([], 0)


def test_only_one_process_polls(ana, telegram):
    def poll():
        polling.poll()
        connection.close()

    with advisory_lock("telegram"):
        (other := threading.Thread(target=poll)).start()
        other.join(20)
    assert (other.is_alive(), telegram.calls) == (False, [])


def test_only_the_owner_gives_the_token_which_is_tried_and_never_shown(ana, ben, telegram, settings, caplog):
    settings.KITH_TELEGRAM_TOKEN = ""
    assert ben.browser.post("/channels/bot/", {"token": stand_in.TOKEN}).status_code == 403
    assert "does not know" in ana.browser.post("/channels/bot/", {"token": "1:wrong"}, follow=True).text
    page = ana.browser.post("/channels/bot/", {"token": stand_in.TOKEN}, follow=True).text
    assert (Bot.current().username, "Link my Telegram" in page) == ("stand_in_bot", True)
    assert not any(secret in page + caplog.text for secret in (stand_in.TOKEN, "1:wrong"))
