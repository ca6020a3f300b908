from django.contrib.admin.apps import AdminConfig


class KithAdminConfig(AdminConfig):
    default_site = "core.admin_site.KithAdminSite"
