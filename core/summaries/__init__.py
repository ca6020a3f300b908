"""The part of a conversation that has left the prompt, in a few sentences that its messages bear out."""

from core.summaries.keeping import for_prompt, leave_gap, queue

__all__ = ["for_prompt", "leave_gap", "queue"]
