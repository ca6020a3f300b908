from django.urls import path, re_path

from channels.completions import views

urlpatterns = [
    path("models", views.list_models),
    path("models/<path:name>", views.one_model),
    path("chat/completions", views.complete),
    re_path(r"^", views.unknown_route),
]
