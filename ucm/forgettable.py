from core.forgetting.holders import Holder, register
from core.models import Kind
from ucm.models import Person, UserFact

register(
    Holder("fact", UserFact, ("text",), Kind.FACT),
    # “Forget that Ines is pregnant” must not forget Ines.
    Holder(
        "person", Person, ("name", "relation", "other_names", "heard_names", "heard_relations"), needs_every_word=True
    ),
)
