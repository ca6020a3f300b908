from django.contrib import admin
from django.urls import include, path, re_path

from channels import mcp_over_http
from config import api

urlpatterns = [
    path("", include("chat.urls")),
    path("", include("core.urls")),
    path("archive/", include("archive.urls")),
    path("channels/", include("channels.urls")),
    path("reminders/", include("reminders.urls")),
    path("curiosity/", include("curiosity.urls")),
    path("interests/", include("interests.urls")),
    path("projects/", include("documents.urls")),
    path("v1/", include("channels.completions.urls")),
    path("mcp", mcp_over_http.serve),
    path("mcp/", mcp_over_http.serve),
    path("admin/", admin.site.urls),
    path("api/", api.urls()),
    re_path(r"^api/", api.unknown_route),
]
