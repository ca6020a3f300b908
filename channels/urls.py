from django.urls import path

from channels import views

app_name = "channels"
urlpatterns = [
    path("", views.list_channels, name="list"),
    path("bot/", views.set_token, name="token"),
    path("<int:pk>/test/", views.send_test, name="test"),
    path("<int:pk>/remove/", views.remove, name="remove"),
]
