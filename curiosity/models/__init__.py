from curiosity.models.preferences import Preferences
from curiosity.models.questions import Question
from curiosity.models.research import Exploration, Note
from curiosity.models.templates import Template

__all__ = ["Exploration", "Note", "Preferences", "Question", "Template"]
