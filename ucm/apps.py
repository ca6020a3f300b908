from django.apps import AppConfig


class UcmConfig(AppConfig):
    name = "ucm"
    verbose_name = "About you"

    def ready(self) -> None:
        from ucm import receivers  # noqa: F401  They connect themselves.
        from ucm.people import following  # noqa: F401  It registers itself with search.
