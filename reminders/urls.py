from django.urls import path

from reminders import views

app_name = "reminders"
urlpatterns = [
    path("", views.list_reminders, name="list"),
    path("<int:pk>/snooze/", views.snooze, name="snooze"),
    path("<int:pk>/cancel/", views.cancel, name="cancel"),
    path("<int:pk>/restore/", views.restore, name="restore"),
    path("calendar/", views.change_address, name="address"),
    path("calendar/<slug:secret>.ics", views.calendar, name="feed"),
]
