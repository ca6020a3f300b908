"""Reminders in the chat, for every model. The reader says what is wanted, and Kith itself states what it did."""

from chat.reminding.answers import is_on_subject, is_promise_kept, question_if_unset, respond

__all__ = ["is_on_subject", "is_promise_kept", "question_if_unset", "respond"]
