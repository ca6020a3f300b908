from datetime import date, time, timedelta

from curiosity import chart, explorations, questions
from curiosity.models import Exploration, Note, Preferences, Question
from tests.curiosity.scenes import pose, status

ADMIN = "/admin/curiosity"


def test_the_history_counts_asked_answered_and_expired_by_week(ana, ben, clock):
    answered, expired, _ = (pose(ana, f"Why {word}?") for word in ("rye", "spelt", "wheat"))
    ana.say("It is sour.", reply_to=answered.message)
    clock.shift(timedelta(days=7))
    questions.expire(Question.objects.filter(pk=expired.pk))

    counts = {week: [bar.count for bar in bars] for week, bars in chart.by_week(ana.user).items()}
    assert (counts[date(2026, 3, 23)], counts[date(2026, 3, 30)]) == ([3, 1, 0], [0, 0, 1])
    page = ana.browser.get("/curiosity/").text
    assert all(part in page for part in (">3 asked<", ">1 answered<", ">1 expired<", "Why wheat?", "It is sour."))
    assert "Why" not in ben.browser.get("/curiosity/").text


def test_a_question_is_saved_as_an_icalendar_to_do(ana, ben):
    question = pose(ana, f"Why rye, spelt; or {'pão ' * 40}\nnow?")
    url = f"/curiosity/questions/{question.pk}/task.ics"
    body = ana.browser.get(url).content

    assert max(map(len, body.split(b"\r\n"))) <= 75
    lines = body.decode().replace("\r\n ", "").split("\r\n")
    assert {"BEGIN:VTODO", f"UID:{question.key}", rf"SUMMARY:Why rye\, spelt\; or {'pão ' * 40}\nnow?"} <= set(lines)
    assert ben.browser.get(url).status_code == 404


def test_each_person_edits_their_own_settings_in_the_admin(ana, ben):
    url = ben.browser.get(f"{ADMIN}/preferences/").url
    values = {"idle_seconds": 600, "min_trust_level": "suggest", "research_mode": "off", "avoid": "work, health"}
    values |= {"quiet_from": "23:00", "quiet_until": "06:30"}
    assert "errorlist" in ben.browser.post(url, values | {"idle_seconds": -1}).text
    ben.browser.post(url, values)
    ana.browser.post(url, values | {"avoid": "nothing"})

    his = Preferences.of(ben.user)
    assert (his.idle_seconds, his.avoided, his.quiet_until, his.back_off) == (
        600,
        ["work", "health"],
        time(6, 30),
        False,
    )
    assert Preferences.of(ana.user).idle_seconds == 1800


def test_the_admin_rewords_dismisses_and_expires_questions(ana, ben):
    first, second, strangers = pose(ana, "Why rye?"), pose(ana, "Why spelt?"), pose(ben)
    ana.browser.post(f"{ADMIN}/question/{first.pk}/change/", {"text": "Why dark rye?", "priority": 3})
    assert Question.objects.values_list("message__text", "priority").get(pk=first.pk) == ("Why dark rye?", 3)

    for action, chosen in (("dismiss", [first]), ("expire", [first, second, strangers])):
        ana.browser.post(f"{ADMIN}/question/", {"action": action, "_selected_action": [each.pk for each in chosen]})
    assert [status(each) for each in (first, second, strangers)] == ["dismissed", "expired", "pending"]


def test_the_admin_shows_cancels_and_forgets_explorations(ana):
    ana.run("explore", "rye")
    done, running = Exploration.objects.get(), explorations.start(ana.user, "black holes")
    for path in ("exploration/", f"exploration/{done.pk}/change/", "note/", f"note/{done.note_id}/change/"):
        assert "rye" in ana.browser.get(f"{ADMIN}/{path}").text

    ana.browser.post(f"{ADMIN}/exploration/", {"action": "cancel", "_selected_action": [done.pk, running.pk]})
    assert list(Exploration.objects.values_list("status", flat=True)) == ["cancelled", "done"]

    ana.browser.post(f"{ADMIN}/exploration/{done.pk}/delete/", {"post": "yes"})
    assert not Note.objects.exists()
