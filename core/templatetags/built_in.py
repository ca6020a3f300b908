"""What other pages say about the built-in model."""

from django import template

from core.inference import built_in, machine, model_choice
from engines.local_model import catalogue

register = template.Library()


@register.simple_tag
def speed_advice() -> str:
    speed = machine.speed()
    return machine.advice(speed) if speed else ""


@register.simple_tag
def better_model() -> str:
    """The title of the default model, for a home that has not yet been asked about it."""
    if built_in.is_from_earlier_release() and not model_choice.chosen():
        return catalogue.DEFAULT.title
    return ""
