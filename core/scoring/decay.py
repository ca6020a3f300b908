from datetime import datetime


def fading(since: datetime, now: datetime, half_life_days: float) -> float:
    """The share of a weight that is left. It depends on the clock alone, not on how often it is asked for."""
    return float(0.5 ** (max((now - since).total_seconds(), 0) / 86400 / half_life_days))
