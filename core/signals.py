"""How a model tells its app's services that it is going, without importing them. See each app's `receivers.py`."""

from django.dispatch import Signal

# With `items` and `reason`, while the rows can still be read.
about_to_be_forgotten = Signal()
# With `item`, one of whose sources has gone or is no longer true.
lost_a_source = Signal()
