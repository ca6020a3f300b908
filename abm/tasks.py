import random

from abm import canon, claims, echo
from abm.extraction import extract
from abm.persona import persona_of
from core.background import jobs
from core.models import Message

REFLECTION_CHANCE = 0.2


@jobs.handles("claims", uses_model=False)
def learn_from_reply(message_id: int) -> jobs.Store | None:
    learnable = Message.objects.learnable().filter(pk=message_id, role=Message.Role.ASSISTANT)
    reply = learnable.first()
    if reply is None:
        return None
    found = extract(reply.text, reply.reply_to.text if reply.reply_to else "", in_project=bool(reply.project_id))

    reflects = random.random() < REFLECTION_CHANCE

    def store() -> None:
        if not learnable.exists():
            return
        persona_of(reply.user)
        for claim in found:
            claims.learn(claim, reply)
        echo.collect(reply)
        if canon.is_due(reply.user) or reflects:
            claims.reflect(reply.user)

    return store
