from django.apps import AppConfig


class CuriosityConfig(AppConfig):
    name = "curiosity"
    verbose_name = "Curiosity"

    def ready(self) -> None:
        from curiosity import receivers  # noqa: F401  They connect themselves.
