"""Where the judge's probabilities become decisions. `benchmarks/facts.py` chose them."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ForLearning:
    worth_a_call: float
    keep: float


BUILT_IN_MODEL = ForLearning(worth_a_call=0.5, keep=0.5)
# A stronger model is overruled only when the judge is sure.
CONFIGURED_MODEL = ForLearning(worth_a_call=0.1, keep=0.15)

SURE = 0.7
OWN_WORDS = 0.5
TELLS_BY_ITSELF = 0.2
# That a fact is about someone whom only an earlier message named.
SURE_OF_WHOM = 0.9
# Below this, the reader may have cut a clause short.
WHOLE_CLAUSE = 0.8
SURELY_TELLS = 0.95
PROJECT = 0.08  # Most general facts get about 0.01, even when a project is open.

# Retiring a true fact is worse than keeping a stale one, and in between a person decides.
SURELY_REPLACES, REPLACES, APART = 0.97, 0.8, 0.99
MAY_REPLACE = 0.4
# In a doubt, the fact's whole message decides if its probability is beyond one of these.
SAID_NO_SUCH_THING, SAID_SO = 0.05, 0.98
# A repeat that is stored twice costs less than a lost detail.
SAME = 0.7
EXTENDS, MAY_EXTEND = 0.7, 0.1
IMPLIES = 0.8
# The judge doubts that “my lodger is Ann” follows from having two.
IMPLIES_IN_OWN_WORDS = 0.3

# A new fact is compared with this many of its nearest, if they are at all related.
COMPARED = 6
COMPARABLE = 0.08
# A message is compared with this many, and the model is shown those that it outdates with this probability.
MAY_BE_CHANGED, CHANGES = 10, 0.5

# That a name and a relation word in one text mean one person, and that two names do.
IS_RELATED, ALSO_CALLED = 0.5, 0.8
# That a name is presented as someone new.
INTRODUCED = 0.8
# That a fact tells of a birthday, an anniversary, or that someone has died or left.
OCCASION = 0.6
