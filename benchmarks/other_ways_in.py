"""A person's phone, by a stand-in for Telegram, and another app of theirs, by `/v1`. Import it once Django is set up."""

import threading

from django.conf import settings
from django.test import Client

from channels import deliveries
from channels.models import Delivery
from channels.telegram import linking, polling
from core.access import accounts
from core.models import ApiToken, Message, User
from tests.telegram import TOKEN, Telegram

CHAT = 5001


class Phone:
    def __init__(self, user: User) -> None:
        self._telegram, self._shown = Telegram(), 0
        settings.KITH_TELEGRAM_URL, settings.KITH_TELEGRAM_TOKEN = self._telegram.url, TOKEN
        self.say(f"/start {linking.code_for(user)}")

    def say(self, text: str, reply_to: Message | None = None) -> None:
        sent = Delivery.objects.filter(message=reply_to).exclude(sent_ids=[]).first() if reply_to else None
        self._telegram.write(CHAT, text, reply_to={"message_id": sent.sent_ids[0]} if sent else None)
        polling.fetch(polling.fetch(None, wait=0), wait=0)
        for thread in threading.enumerate():
            if thread.name == "telegram reply":
                thread.join()

    def new_messages(self) -> list[str]:
        deliveries.send_all_due()
        new, self._shown = self._telegram.texts()[self._shown :], len(self._telegram.sent)
        return list(new)


class OtherApp:
    """Like any such client, it sends its whole chat each time."""

    def __init__(self, user: User) -> None:
        token = accounts.issue_token(ApiToken(user=user, name="another app"))
        self._client = Client(headers={"Authorization": f"Bearer {token}", "Host": "localhost"})
        self._chat: list[dict[str, str]] = []

    def say(self, text: str) -> str:
        self._chat.append({"role": "user", "content": text})
        body = {"model": "kith", "messages": self._chat}
        answer = self._client.post("/v1/chat/completions", body, content_type="application/json").json()
        reply: str = answer["choices"][0]["message"]["content"]
        self._chat.append({"role": "assistant", "content": reply})
        return reply
