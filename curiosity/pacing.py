"""When to leave a person alone."""

from datetime import datetime, timedelta

from django.db.models import Count, F, OuterRef, Q, QuerySet, Subquery
from django.utils import timezone

from core.access import consent
from core.models import ModelCall, Profile, User
from curiosity.models import Preferences, Question

FIRST_GAP, REDRAFT_AFTER = timedelta(hours=2), timedelta(days=1)
MAX_DOUBLINGS = 9
# From this many on, the questions that were left unanswered at the last visit lengthen the gap too.
MANY_PASSED_OVER = 3


def with_pacing(people: QuerySet[User]) -> QuerySet[User]:
    """Most recently active first, with all that `reason_for_silence` reads, in one query."""
    since_last_here = Q(asked_at__gt=F("user__profile__last_active_at")) | Q(user__profile__last_active_at=None)
    own = Question.objects.filter(user=OuterRef("pk"))
    asked = own.filter(since_last_here).order_by().values("user")
    passed_over = own.pending().exclude(since_last_here).order_by()
    drafts = ModelCall.objects.filter(user=OuterRef("pk"), purpose="question", outcome="ok")
    return (
        people.select_related("profile", "curiosity")
        .annotate(
            asked_while_away=Subquery(asked.annotate(count=Count("pk")).values("count")),
            passed_over=Subquery(passed_over.values("user").annotate(count=Count("pk")).values("count")),
            last_asked_at=Subquery(own.order_by("-asked_at").values("asked_at")[:1]),
            last_drafted_at=Subquery(drafts.filter(at__gt=timezone.now() - REDRAFT_AFTER).values("at")[:1]),
        )
        .order_by(F("profile__last_active_at").desc(nulls_last=True), "pk")
    )


def reason_for_silence(user: User, *, invited: bool, drafted: bool = False) -> str:
    """`user` comes from `with_pacing`. An invitation waives the timing, and nothing else."""
    if (reason := reason_not_to_ask(user)) or invited:
        return reason
    return _reason_to_wait(user, timezone.now()) or ("" if drafted else _reason_not_to_redraft(user))


def reason_for_silence_now(user: User, *, invited: bool, drafted: bool = False) -> str:
    fresh = with_pacing(User.objects.filter(pk=user.pk)).first()
    return reason_for_silence(fresh, invited=invited, drafted=drafted) if fresh else "The account has been erased."


def reason_not_to_ask(user: User) -> str:
    """What holds even when a question is asked for."""
    if not user.profile.questions:
        return "Questions are switched off."
    if not user.profile.is_trusted_to(Preferences.of(user).min_trust_level):
        return "The trust level is below the minimum that is set for questions."
    return "" if consent.may_share(user.profile) else "The model's host has not been agreed to."


def _reason_to_wait(user: User, now: datetime) -> str:
    profile, wishes = user.profile, Preferences.of(user)
    if profile.autonomy_mode == Profile.Autonomy.OFF:
        return "Agents act only when asked."
    if wishes.snoozed_until and now < wishes.snoozed_until:
        return f"Snoozed until {_local(user, wishes.snoozed_until)}."
    if profile.last_active_at and (now - profile.last_active_at).total_seconds() < wishes.idle_seconds:
        return f"You were active in the last {wishes.idle_seconds / 60:g} minutes."
    if wishes.is_quiet_at(now.astimezone(profile.zone).time()):
        return f"Quiet hours, until {wishes.quiet_until:%H:%M}."
    return _reason_to_back_off(user, now) if wishes.back_off else ""


def _reason_to_back_off(user: User, now: datetime) -> str:
    asked = vars(user)["asked_while_away"] or 0
    waiting = vars(user)["passed_over"] or 0
    if waiting >= MANY_PASSED_OVER:
        doublings, why = waiting + asked, f"as {waiting} questions were left unanswered"
    elif asked:
        doublings, why = asked - 1, f"having asked {asked} since you were here"
    else:
        return ""
    due = vars(user)["last_asked_at"] + FIRST_GAP * 2 ** min(doublings, MAX_DOUBLINGS)
    return f"Waiting until {_local(user, due)}, {why}." if now < due else ""


def _reason_not_to_redraft(user: User) -> str:
    """Or memories that yield no good question would cost model calls in every cycle for a week."""
    drafted_at, since = vars(user)["last_drafted_at"], (user.profile.last_active_at, vars(user)["last_asked_at"])
    if drafted_at and Preferences.of(user).back_off and not any(at and at >= drafted_at for at in since):
        return f"No draft was good enough, so the next try is after {_local(user, drafted_at + REDRAFT_AFTER)}."
    return ""


def _local(user: User, moment: datetime) -> str:
    return f"{moment.astimezone(user.profile.zone):%a %-d %b, %H:%M}"
