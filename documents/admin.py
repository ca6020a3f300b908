from django.contrib import admin

from core.admin.base import OwnedAdmin
from documents.models import Document


@admin.register(Document)
class DocumentAdmin(OwnedAdmin[Document]):
    can_add = can_change = False
    fields = list_display = ("path", "project", "folder", "updated_at")
    list_filter = ["project"]
    search_fields = ["path"]
