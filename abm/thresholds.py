"""Where the judge's probabilities become decisions. `benchmarks/guard.py` chose them."""

# Holding back a good sentence is worse than letting a bad one through.
HOLD_BACK = 0.3
NOTE = 0.15
# See `comparison._probability`.
WORTH_A_SECOND_LOOK = 0.08
LEAST_CAUTION, CAUTION_LATER, CAUTION_BARE = 1.5, 1.5, 7
# A sentence is checked against this many claims, the nearest in meaning.
CLAIMS_CHECKED = 3
HEAD_START, PERSONAL, RELATED = 0.25, 0.15, 0.3  # See `comparison.nearest`.
LIMIT_ASKED_ABOUT = 0.15  # See `comparison._asked_about`.
# A claim states a rule of `style_rules` if it is this close to it in meaning, and implies it with this probability.
NEAR_RULE, STATES_RULE = 0.55, 0.6
# The guard rests only when the reader is this sure that a story, letter or translation was asked for.
ASKS_FOR_TEXT = 0.85
# A sentence says that a reminder is or will be set.
PROMISES, NEAR_PROMISE = 0.6, 0.33
# A sentence from which a claim follows as surely as this does not go against it.
RESTATES = 0.9
IS_CLAIM = 0.7
DOUBTED = 0.35
SAME = 0.8
LIKE_FALSE_ALARM = 0.8
