"""A question as an iCalendar to-do."""

from icalendar import Calendar, Todo

from curiosity.models import Question
from engines.text.cleaning import printable


def to_do(question: Question) -> str:
    task = Todo()
    task.add("uid", question.key)
    task.add("dtstamp", question.asked_at)
    task.add("summary", printable(question.text))
    calendar = Calendar(prodid="-//Kith//Questions//EN", version="2.0")
    calendar.add_component(task)
    return str(calendar.to_ical(), "utf-8")
