from django.urls import path

from archive import views

app_name = "archive"
urlpatterns = [
    path("", views.overview, name="overview"),
    path("imports/<int:pk>/", views.progress, name="progress"),
    *(path(f"imports/<int:pk>/{name}/", views.act, {"action": name}, name=name) for name in views.ACTIONS),
    path("export/<slug:kind>/", views.download, name="download"),
]
