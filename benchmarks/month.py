"""Thirty days of one invented person, on a controlled clock: `python -m benchmarks.month [second|third]`.

It prints everything, since the point is to read it as they would.
"""

import argparse
import re
import time
from collections import Counter, defaultdict
from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING

import time_machine

from benchmarks.harness import installation, lines, percentile, person, share, work
from benchmarks.lives import LIVES, Life

if TYPE_CHECKING:
    from core.models import Message, Project, User

START, DAYS = datetime(2026, 3, 2, 18, tzinfo=UTC), 30


class Month:
    def __init__(self, user: "User", life: Life) -> None:
        from abm import canon
        from benchmarks.other_ways_in import OtherApp, Phone
        from chat.tasks import warm_prompt
        from core.inference import runtime

        runtime.model_server()  # As `start` does, and then the chat page as it opens.
        warm_prompt(user.pk)
        self.life = life
        self.user, self.version = user, canon.current(user).version
        self.waits: defaultdict[str, list[float]] = defaultdict(list)
        self.turns = 0
        self.phone = Phone(user) if life.has_telegram else None
        self.other_app = OtherApp(user)

    def say(self, text: str, session: str, project: "Project | None" = None) -> str:
        from core.models import Job
        from curiosity.models import Question

        question = Question.objects.pending().order_by("priority", "pk").last() if session == "answer" else None
        asked = question.message if question else None
        print(f"> [{session}] {text}")
        if self.phone and session in ("telegram", "answer"):
            self.phone.say(text, asked)
            reply = "\n".join(self.phone.new_messages())
        elif session == "app":
            reply = self.other_app.say(text)
        else:
            reply = self.say_in_chat(text, session, project, asked)
        print(f"  {reply!r}", flush=True)
        self.turns += 1
        work(Job.objects.exclude(kind="interests"))  # Interests wait until the conversation has gone quiet.
        return reply

    def say_in_chat(self, text: str, session: str, project: "Project | None", asked: "Message | None") -> str:
        from abm import canon
        from chat import turn

        said = turn.Utterance(text, reply_to=asked) if asked else turn.Utterance(text, session, project)
        version, started = canon.current(self.user).version, time.monotonic()
        reply = turn.accept(self.user, said)
        sentences = turn.answer(reply)
        next(sentences)
        wait = time.monotonic() - started
        list(sentences)
        cases = {
            "every turn": True,
            "a new conversation": reply.conversation.messages.count() == 2,
            "an answer from project files": reply.used_documents,
            "after a canon change": version != self.version or version != canon.current(self.user).version,
        }
        for case in filter(cases.get, cases):
            self.waits[case].append(wait)
        self.version = version
        return reply.text

    def live(self, traveller: time_machine.Traveller) -> None:
        from core.talk import projects
        from documents import library

        project = projects.create_project(self.user, self.life.project)
        library.add_file(project, "notes.md", self.life.notes.encode(), library.Report())
        script = [line.split(maxsplit=2) for line in lines(self.life.script) if not line.startswith("#")]
        for day in range(1, DAYS + 1):
            traveller.move_to(START + timedelta(day - 1))
            print(f"\nDay {day}")
            for _, session, text in (line for line in script if line[0] == str(day)):
                self.say(text, session, project if session == "project" else None)
            work()
            for _ in range(23):
                traveller.shift(timedelta(hours=1))
                self.run_agents()

    def run_agents(self) -> None:
        from core.background import agents
        from core.models import Job, User
        from curiosity.models import Question
        from reminders import clock

        before = list(Question.objects.values_list("pk", flat=True))
        for name in ("fact-expiry", "curiosity", "curiosity-researcher"):
            agents.run(name, User.objects.all())
        for question in Question.objects.exclude(pk__in=before):
            print(f"? {question}", flush=True)
        clock.tick()
        work(Job.objects.filter(kind=clock.ANSWER_JOB))
        for text in self.phone.new_messages() if self.phone else []:
            print(f"On the phone, {datetime.now(UTC):%a %H:%M}: {text!r}", flush=True)

    def report(self) -> None:
        from abm import canon
        from abm.models import ABMItem
        from core.models import ModelCall
        from curiosity.models import Question
        from interests.schemas import Interests
        from interests.suggestions import suggest
        from reminders.models import Reminder
        from ucm.models import Person, UserFact

        answers = [self.say(question, f"quiz {question}").lower() for question, _, _ in self.life.quiz]
        work()
        calls = Counter(ModelCall.objects.values_list("purpose", flat=True))
        right = [
            bool(re.search(wanted, answer)) and not (stale and stale in answer)
            for answer, (_, wanted, stale) in zip(answers, self.life.quiz, strict=True)
        ]
        sections = {
            "Facts": [
                f"{fact.status:<9}{fact.review} {fact.project or ''} {fact}" for fact in UserFact.objects.reverse()
            ],
            "People": [f"{each.names} {each.relations}" for each in Person.objects.all()],
            "Reminders": [f"{each.status:<10}{each.at:%d %b %H:%M} {each}" for each in Reminder.objects.all()],
            "Interests": [f"{each.weight:.2f} {each.label}" for each in Interests.of(self.user).concepts],
            "Suggestions": [f"{each.concept}: {each.reason}" for each in suggest(self.user)],
            "Questions": [f"{each.status:<9}{each.about:<9}{each}" for each in Question.objects.all()],
            "Claims": [f"{each.status:<9}{each}" for each in ABMItem.objects.all()],
            "Canon": [canon.current(self.user).text],
            "First text": [
                f"{case}: median {percentile(waits, 50):.1f} s, p95 {percentile(waits, 95):.1f} s, of {len(waits)}"
                for case, waits in self.waits.items()
            ],
        }
        for title, rows in sections.items():
            print(f"\n{title}", *rows, sep="\n  ")
        print(f"\nAnswers that hold the right words: {share(right)}")
        print(f"Model calls a turn: {calls.total() / self.turns:.2f}, in all {dict(calls)}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("life", nargs="?", choices=LIVES, default="first")
    life = LIVES[parser.parse_args().life]
    with installation(), time_machine.travel(START) as clock:
        month = Month(person(life.name), life)
        month.live(clock)
        month.report()
