from core.models import AuditEvent, User


def record(event: str, user: User | None, *, actor: str = "kith", **metadata: int | str | bool | None) -> None:
    """Log an event. `metadata` is for ids and states, never for what anyone said."""
    AuditEvent.objects.create(user=user, event=event, actor=actor, metadata=metadata)
