from core.admin import accounts, conversations, work

__all__ = ["accounts", "conversations", "work"]
