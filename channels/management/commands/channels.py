from argparse import ArgumentParser

from channels import notifications, upkeep
from channels.models import Channel
from channels.schemas import ChannelOut, Channels, OneChannel, TelegramLink
from channels.telegram import linking
from core.commands import KithCommand, Result, lines, text_argument
from core.http import owned
from core.schemas import Success


class Command(KithCommand):
    help = """List, add, test and remove the ways in which Kith reaches a person.

  kith channels add ntfys://ntfy.sh/a-long-secret-topic
  kith channels link"""

    def add_arguments(self, parser: ArgumentParser) -> None:
        self.add_action(parser, self.show, "list")
        add = self.add_action(parser, self.add)
        add.add_argument("url", type=text_argument, help="an Apprise address, or - for standard input")
        add.add_argument("--include-text", action="store_true", help="that service's servers then see the text")
        self.add_action(parser, self.link)
        for method in (self.test, self.remove):
            self.add_action(parser, method).add_argument("id", type=int)

    def show(self) -> Result:
        """List them, with their addresses masked."""
        data = Channels.of(self.person)
        return Result(data, lines(map(_describe, data.channels), "No channels."))

    def add(self, url: str, include_text: bool) -> Result:
        """Be notified at an Apprise address."""
        channel = ChannelOut.of(notifications.add(self.person, url, include_text=include_text))
        return Result(OneChannel(channel=channel), _describe(channel))

    def link(self) -> Result:
        """Print the address that links a Telegram chat."""
        code = linking.code_for(self.person)
        data = TelegramLink(url=linking.address_for(code), code=code)
        warning = "Telegram's servers will see all that is said in that chat, with your reminders and Kith's questions."
        return Result(data, f"{warning}\nOpen this within half an hour, and press Start:\n\n  {data.url}")

    def test(self, id: int) -> Result:
        """Send a test."""
        upkeep.send_test(owned(Channel, self.person, pk=id))
        return Result(Success(), "A test was sent.")

    def remove(self, id: int) -> Result:
        """Stop sending there."""
        upkeep.remove(owned(Channel, self.person, pk=id))
        return Result(Success(), "Removed.")


def _describe(channel: ChannelOut) -> str:
    sends = "with the text" if channel.include_text else "without the text"
    return f"{channel.id:>5}  {channel.url}  [{sends}]  {channel.error or ''}".rstrip()
