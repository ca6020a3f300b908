"""Where the judge's probabilities become decisions. `benchmarks/guard.py` chose them."""

# Holding back a good sentence is worse than letting a bad one through.
HOLD_BACK = 0.3
NOTE = 0.15
# See `comparison._odds`.
WORTH_A_SECOND_LOOK, CAUTION = 0.05, 2.6
# A sentence is checked against this many claims, the nearest in meaning.
CLAIMS_CHECKED, CLAIMS_CHECKED_IF_IMPERSONAL = 3, 2
HEAD_START = 0.25  # See `comparison.nearest`.
IS_CLAIM = 0.7
SAME = 0.8
LIKE_FALSE_ALARM = 0.8
