from django import template
from django.conf import settings
from django.templatetags.static import static
from django.utils.html import format_html
from django.utils.safestring import SafeString

from core.talk import markdown

register = template.Library()
register.filter("markdown", markdown.render)


@register.simple_tag
def is_demo() -> bool:
    return bool(settings.KITH_IS_DEMO)


@register.simple_tag
def icon(name: str) -> SafeString:
    return format_html('<svg class="icon" aria-hidden="true"><use href="{}#{}"/></svg>', static("kith/icons.svg"), name)
