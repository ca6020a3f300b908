class KithError(Exception):
    """An expected failure. Its message is one sentence for a person, naming the cause and the cure."""


class NotReadyError(KithError):
    """Something that this needs is still being set up. The same call will work later."""
