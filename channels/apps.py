from django.apps import AppConfig


class ChannelsConfig(AppConfig):
    name = "channels"
    verbose_name = "Channels"

    def ready(self) -> None:
        from channels import outbox
        from core.talk import announcements

        announcements.listen(outbox.queue_everywhere)
