from django.apps import AppConfig


class AbmConfig(AppConfig):
    name = "abm"
    verbose_name = "Your companion"

    def ready(self) -> None:
        from abm import receivers  # noqa: F401  They connect themselves.
