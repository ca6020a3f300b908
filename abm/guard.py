"""Checks what the companion is about to say against what it has said of itself."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from django.db.models import F
from django.utils import translation
from django.utils.translation import gettext

from abm import comparison, style_rules, thresholds
from abm.models import ABMItem, GuardIssue, Persona
from abm.persona import REACH, READS, persona_of, translated
from abm.voice import OwnVoice
from core.memory_lock import changes_memory
from core.models import Message, User
from core.search import meaning
from core.talk import reading
from core.talk.languages import language_among
from engines.reader import Request
from engines.text.cleaning import clip
from engines.text.sentences import is_question, split_sentences, stream_sentences
from engines.text.terms import content_words

KEPT_ISSUES = 1000
KINDS: dict[str, GuardIssue.Kind] = {
    ABMItem.Type.POLICY: GuardIssue.Kind.POLICY,
    ABMItem.Type.COMMITMENT: GuardIssue.Kind.PROMISE,
    ABMItem.Type.VOICE: GuardIssue.Kind.TONE,
}


@dataclass(frozen=True)
class Finding:
    claim: ABMItem
    sentence: str
    odds: float
    mended: str | None  # What can be shown in its place with no second draft.
    is_empty_promise: bool = False

    @property
    def is_high(self) -> bool:
        return self.odds >= thresholds.HOLD_BACK

    @property
    def kind(self) -> str:
        if self.is_empty_promise:
            return GuardIssue.Kind.PROMISE
        return KINDS.get(self.claim.type, GuardIssue.Kind.CONTRADICTION)

    @property
    def severity(self) -> str:
        return GuardIssue.Severity.HIGH if self.is_high else GuardIssue.Severity.LOW


class Guard:
    """Watches over one reply. `prompt` is what the person said, which sets the language."""

    def __init__(self, claims: Sequence[ABMItem], prompt: str = "", excused: Sequence[GuardIssue] = ()) -> None:
        read = reading.skim(prompt) if prompt and claims else None
        # A story, letter or translation that was asked for is in someone else's voice throughout.
        is_borrowed = read and read.request == Request.TEXT and read.request_probability >= thresholds.ASKS_FOR_TEXT
        self.claims = [] if is_borrowed else claims
        # In which to correct a sentence. The chat knows better, from the whole conversation.
        self.language: Callable[[str], str] = lambda sentence: language_among([prompt, sentence])
        self._question = _question_in(prompt) if read and read.request == Request.COMPANION else ""
        # Whether a promise to remind may stand. Only the chat knows, and only a stored persona is held to it.
        self.may_promise: Callable[[str], bool] = lambda promise: True
        self.findings: list[Finding] = []
        self.checks = 0
        self._excused = excused
        self._voice = OwnVoice()
        self._stood_in: list[ABMItem] = []

    def objection(self, sentence: str) -> Finding | None:
        """Check the next sentence. What is found is kept, and returned if the sentence must not be shown."""
        words = self._voice.words(sentence)
        if not words or not self.claims:
            return None
        self.checks += 1
        claims, promise_probability = self.claims, comparison.promises_reminder(words)
        if promise_probability >= thresholds.PROMISES:
            if not self.may_promise(words):
                return self._empty_promise(sentence, promise_probability)
            # The judge takes a reminder for one of the messages that Kith cannot send.
            claims = [claim for claim in claims if claim.text != REACH]
        conflicts = comparison.conflicts(words, claims, is_first=self.checks == 1)
        if self._question and self.checks == 1:  # “Yes, two of them” says nothing by itself.
            conflicts += comparison.conflicts(f"Q: {self._question} A: {words}", self.claims, is_answer=True)
            conflicts.sort(key=lambda pair: -pair[1])
        if not conflicts or self._was_excused(words):
            return None
        found = []
        for claim, probability in conflicts:
            mended = style_rules.mended(claim.text, sentence)
            found.append(Finding(claim, sentence.strip(), probability, mended))
        worst = _worst(found)
        self.findings.append(worst)
        return worst if worst.is_high else None

    def stand_in(self, finding: Finding, sentence: str) -> str:
        """The standing claim, to take the place of `sentence`. A claim is repeated only once in a reply."""
        if finding.mended is not None:
            return finding.mended
        if finding.claim in self._stood_in:
            return ""
        self._stood_in.append(finding.claim)
        with translation.override(self.language(sentence)):
            text = translated(finding.claim.text)
            if not re.match(r"I\b|[A-Z]{2}", text):
                text = text[0].lower() + text[1:]
            correction = gettext("Actually, {claim}.").format(claim=text.rstrip(".!。"))
        return correction + sentence[len(sentence.rstrip()) :]

    def correct(self, draft: str) -> str:
        """A whole draft with each offending sentence replaced."""
        shown = []
        for sentence in stream_sentences([draft]):
            finding = self.objection(sentence)
            shown.append(self.stand_in(finding, sentence) if finding else sentence)
        return "".join(shown)

    def _tools_claim(self) -> ABMItem:
        for claim in self.claims:
            if claim.aspect == "tools":
                return claim
        return ABMItem(text=READS)

    def _empty_promise(self, sentence: str, probability: float) -> Finding:
        """It is put right once in a reply, and after that only dropped."""
        claim = self._tools_claim()
        correction = ""
        if not any(finding.is_empty_promise for finding in self.findings):
            with translation.override(self.language(sentence)):
                correction = gettext("I have set no new reminder. Tell me what and when, and I will.")
            correction += sentence[len(sentence.rstrip()) :]
        self.findings.append(Finding(claim, sentence.strip(), probability, correction, is_empty_promise=True))
        return self.findings[-1]

    def _was_excused(self, words: str) -> bool:
        excused = [issue.sentence for issue in self._excused]
        return meaning.closest(words, excused) >= thresholds.LIKE_FALSE_ALARM


def guard_for(user: User, prompt: str = "", *, always: bool = False) -> Guard:
    if not persona_of(user).guard and not always:
        return Guard([])
    excused = GuardIssue.objects.filter(user=user, false_alarm=True)[:200]
    # One that an import goes against binds nothing until the person has decided.
    binding = [claim for claim in ABMItem.objects.filter(user=user).active() if not claim.opposed_text]
    guard = Guard(binding, prompt, list(excused))
    guard.may_promise = lambda promise: False
    return guard


def record(guard: Guard, message: Message) -> None:
    if guard.checks and not message.conversation.off_record:
        _store_findings(message, guard)


@changes_memory
def _store_findings(message: Message, guard: Guard) -> None:
    Persona.objects.filter(user=message.user_id).update(checks=F("checks") + guard.checks)
    claim_ids = [finding.claim.pk for finding in guard.findings]
    remaining = ABMItem.objects.in_bulk([pk for pk in claim_ids if pk])
    issues = []
    for finding in _once_each(guard.findings):
        if finding.claim.pk in remaining:
            issue = GuardIssue(
                user=message.user,
                message=message,
                claim=finding.claim,
                kind=finding.kind,
                severity=finding.severity,
                sentence=finding.sentence,
                odds=finding.odds,
            )
            issues.append(issue)
    GuardIssue.objects.bulk_create(issues)
    if guard.findings:
        _prune_issues(message.user)


def _once_each(findings: Sequence[Finding]) -> list[Finding]:
    """A second draft may repeat the sentence that the first was stopped at."""
    latest = {}
    for finding in findings:
        latest[finding.claim.pk, finding.sentence] = finding
    return list(latest.values())


def _worst(findings: Sequence[Finding]) -> Finding:
    """The likeliest of those that need a second draft, or else the likeliest of all."""
    for finding in findings:
        if finding.is_high and finding.mended is None:
            return finding
    return findings[0]


def _prune_issues(user: User) -> None:
    """False alarms stay, since they excuse sentences like them."""
    issues = GuardIssue.objects.filter(user=user)
    before = issues.count()
    pruned, _ = issues.filter(pk__in=issues.filter(false_alarm=False)[KEPT_ISSUES:]).delete()
    if pruned:  # Their share of the checks goes too, or the rate of issues would seem to fall.
        Persona.objects.filter(user=user).update(checks=F("checks") * (before - pruned) / before)


@changes_memory
def mark_false_alarm(issue: GuardIssue) -> None:
    issue.false_alarm = True
    issue.save(update_fields=["false_alarm"])


def _question_in(prompt: str) -> str:
    """What the person says beside it would be taken for the companion's. Only “Do you?” cannot do without that."""
    asked = " ".join(sentence for sentence in split_sentences(prompt) if is_question(sentence))
    return clip(asked if content_words(asked) else prompt, 200)
