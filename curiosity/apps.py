from django.apps import AppConfig


class CuriosityConfig(AppConfig):
    name = "curiosity"
    verbose_name = "Curiosity"
