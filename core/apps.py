from django.apps import AppConfig


class CoreConfig(AppConfig):
    name = "core"
    verbose_name = "Conversations and settings"
