from django.urls import path

from interests import views

app_name = "interests"
urlpatterns = [
    path("", views.overview, name="overview"),
    path("<int:pk>/", views.concept, name="concept"),
    path("<int:pk>/dismiss/", views.dismiss, name="dismiss"),
    path("<int:pk>/mute/", views.mute, name="mute"),
]
