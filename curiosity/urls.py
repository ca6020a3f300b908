from django.urls import path

from curiosity import views

app_name = "curiosity"
urlpatterns = [
    path("", views.history, name="history"),
    path("snooze/", views.snooze, name="snooze"),
    path("questions/<int:pk>/task.ics", views.task, name="task"),
    path("notes/<int:pk>/", views.note, name="note"),
    path("explorations/", views.explore, name="explore"),
    path("explorations/<int:pk>/", views.exploration, name="exploration"),
]
