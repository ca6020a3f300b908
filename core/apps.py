from django.apps import AppConfig


class CoreConfig(AppConfig):
    name = "core"
    verbose_name = "Conversations and settings"

    def ready(self) -> None:
        from core import receivers  # noqa: F401  They connect themselves.
