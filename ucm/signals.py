"""What apps above this one may want to hear of."""

from django.dispatch import Signal

# With `fact` and its `successor`, as part of the same change.
fact_replaced = Signal()
