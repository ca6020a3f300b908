from chat.tools.registry import ToolResult, register
from core.models import Message
from core.search.query import Hit
from ucm import recall


@register(recall.RecallTopic)
def recall_user_context(message: Message, topic: str) -> ToolResult:
    """Look up what the person has told you before: facts, preferences and instructions.

    Call it before you suggest or write something that their tastes or situation could change.
    """
    hits: list[Hit] = []
    text = recall.tool(message.user, message.project, hits).function(topic=topic)
    passages, items = [], []
    for hit in hits:
        passages.append(hit.passage)
        if hit.passage.item:
            items.append(hit.passage.item)
    return ToolResult(text, items, passages)
