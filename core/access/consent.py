"""What a person has agreed to."""

from core import audit
from core.background import jobs
from core.inference import model_choice
from core.memory_lock import changes_memory
from core.models import Profile, User


def may_share(profile: Profile) -> bool:
    """Whether what is stored about this person may go to the models now in use."""
    return model_choice.remote_hosts() <= set(profile.agreed_host.split(model_choice.AND))


def must_be_asked(profile: Profile) -> bool:
    return not profile.welcomed or not may_share(profile)


@changes_memory
def agree(user: User, **choices: bool | str) -> None:
    """Record the person's switches, and that they accept the current models' hosts."""
    values = {**choices, "welcomed": True, "agreed_host": model_choice.remote_host()}
    for name, value in values.items():
        setattr(user.profile, name, value)
    user.profile.save(update_fields=list(values))
    audit.record("consent_changed", user, actor="person", **values)
    jobs.resume(user)


@changes_memory
def decline_facts(user: User) -> None:
    """A refusal is no agreement to the model's host, so that stays as it was."""
    user.profile.facts = False
    user.profile.save(update_fields=["facts"])
    audit.record("consent_changed", user, actor="person", facts=False)
