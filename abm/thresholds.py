"""Where the judge's probabilities become decisions. `benchmarks/guard.py` chose them."""

# Holding back a good sentence is worse than letting a bad one through.
HOLD_BACK = 0.42
NOTE = 0.25
# See `comparison._odds`.
WORTH_A_SECOND_LOOK, BACKWARD, CAUTION = 0.05, 0.4, 2.2
# A sentence is checked against this many claims, the nearest in meaning.
CLAIMS_CHECKED, CLAIMS_CHECKED_IF_IMPERSONAL = 4, 2
IS_CLAIM = 0.7
SAME = 0.6
LIKE_FALSE_ALARM = 0.8
