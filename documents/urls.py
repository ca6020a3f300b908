from django.urls import path

from documents import views

app_name = "documents"
urlpatterns = [
    path("", views.projects, name="projects"),
    path("<int:pk>/", views.project, name="project"),
    path("files/<int:pk>/", views.document, name="document"),
    path("files/<int:pk>/delete/", views.delete, name="delete"),
]
