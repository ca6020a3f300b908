import pytest

from core.forgetting import forget
from core.inference import llm
from core.models import Job
from core.talk.projects import create_project
from curiosity.models import Note, Question
from engines import web_search
from tests.curiosity.scenes import ASKED, allow_web, cycle, events, pose, tell, wish
from tests.learning import canon, teach

RESEARCHER = "curiosity-researcher"


@pytest.fixture(autouse=True)
def topics(model):
    model.defaults["Topics"] = {"topics": ["sourdough", "baking"]}


def test_notes_hold_related_memories_open_from_the_question_and_inform_the_reply(ana, ben, model):
    tell(ana, "My sourdough starter is called Herman.", "earlier")
    tell(ana, "The sourdough client pays late.", "work", create_project(ana.user, "Work"))
    tell(ben, "My sourdough is a secret.")
    question = pose(ana)
    assert [cycle(RESEARCHER)["ana"], cycle(RESEARCHER)["ana"]] == [
        "Wrote research notes.",
        "No question needs research.",
    ]

    text, url = ana.run("questions", "notes", question.key)["notes"], Note.objects.get().get_absolute_url()
    assert text.startswith(f"# Research Notes for Question: {question.key}\n\n## Question\n\n{ASKED}")
    assert ("Herman" in text, "client" in text, "secret" in text) == (True, False, False)
    assert url in ana.browser.get(question.message.conversation.get_absolute_url()).text
    assert url in ana.browser.get("/curiosity/").text
    assert ("Model-written" in ana.browser.get(url).text, ben.browser.get(url).status_code) == (True, 404)
    assert "curiosity_research_completed" in events(ana)

    ana.say("A neighbour.", reply_to=question.message)
    assert "research notes" in model.prompt()


@pytest.mark.parametrize(
    ("named", "used"),
    [
        (["sourdough", "baking", "first", "baking sourdough"], ["sourdough", "baking", "first"]),
        ([], ["sourdough", "baking"]),
        (["night shifts", "sleep", ASKED], ["sourdough", "baking"]),
    ],
)
def test_two_or_three_topics_of_the_question_get_up_to_five_memories_each(ana, model, named, used):
    for number in range(7):
        tell(ana, f"Baking sourdough loaf number {number} went well.", f"day-{number}")
    pose(ana)
    model.will("Topics", {"topics": named})
    cycle(RESEARCHER)

    sections = Note.objects.get().text.split("### Topic: ")[1:]
    assert [section.split("\n")[0] for section in sections] == used
    assert max(section.count("\n- ") for section in sections) == 5


def test_the_most_urgent_question_is_researched_first(ana):
    pose(ana, "Why rye?")
    urgent = pose(ana)
    Question.objects.filter(pk=urgent.pk).update(priority=Question.Priority.HIGH)
    cycle(RESEARCHER)
    assert Note.objects.get().question == urgent


def test_research_that_is_off_calls_no_model(ana, model):
    pose(ana)
    wish(ana, research_mode="off")
    assert (cycle(RESEARCHER, force=True)["ana"], model.requests) == ("Research is switched off.", [])


def test_notes_go_with_any_memory_that_they_quote(ana):
    memory = tell(ana, "My sourdough starter is called Herman.", "earlier")
    pose(ana)
    cycle(RESEARCHER)
    assert ana.get("search", q="Herman", kind="note")["results"]

    forget(ana.user, [memory])
    assert (Note.objects.count(), Question.objects.count(), ana.get("search", q="Herman")["results"]) == (0, 1, [])


def test_a_forgotten_fact_does_not_survive_in_notes_or_come_back_in_new_ones(ana, model):
    teach(ana, model, "My sourdough starter is called Bubbles.")
    pose(ana)
    cycle("curiosity-researcher")
    assert "Bubbles" in Note.objects.get().text

    ana.run("facts", "forget", ana.get("facts")["facts"][0]["id"])
    assert not Note.objects.exists()
    cycle("curiosity-researcher")
    assert "Bubbles" not in Note.objects.get().text


def test_web_research_sends_only_the_topics_links_its_sources_and_fetches_no_page(ana, searxng):
    allow_web(ana), pose(ana)
    Job.objects.all().delete()
    cycle(RESEARCHER)

    assert searxng.requests == [("/search", {"q": topic, "format": "json"}) for topic in ("sourdough", "baking")]
    assert f'href="{searxng.url}/rye"' in ana.browser.get(Note.objects.get().get_absolute_url()).text
    assert not Job.objects.filter(kind__in=["facts", "interests"]).exists()


@pytest.mark.parametrize(
    ("mode", "trust", "says"),
    [("local", "adaptive_auto", "Wrote research notes."), ("web", "trusted", "needs the trust level")],
)
def test_the_web_needs_both_the_mode_and_the_trust(ana, searxng, mode, trust, says):
    wish(ana, research_mode=mode), ana.set(trust_level=trust), pose(ana)
    assert says in cycle(RESEARCHER)["ana"]
    assert searxng.requests == []


def test_what_the_companion_says_of_the_web_follows_the_switch(ana, searxng):
    assert "can't browse the web" in canon(ana)
    allow_web(ana)
    assert ("can't browse" in canon(ana), "I search the web only for research" in canon(ana)) == (False, True)
    wish(ana, research_mode="local")
    assert ("can't browse" in canon(ana), "I search the web" in canon(ana)) == (True, False)


def test_web_research_without_an_address_says_so(ana):
    allow_web(ana), pose(ana)
    assert "KITH_SEARXNG_URL" in cycle(RESEARCHER)["ana"]


def test_a_refusal_from_the_web_is_shown_and_not_repeated_and_local_notes_are_still_written(ana, searxng):
    allow_web(ana), pose(ana)
    searxng.status = 429
    assert "limiting requests" in cycle(RESEARCHER)["ana"]
    assert (len(searxng.requests), "every weekend" in Note.objects.get().text) == (1, True)


def test_results_stay_plain_text_on_the_page(ana, searxng):
    allow_web(ana), pose(ana)
    content = f"Rye if a < b or b<c <img src=x> [more]({searxng.url}/more)\n# Heading\x00"
    unusable = [{"url": None}, {"url": "javascript:void(0)"}, {"url": f"{searxng.url}/a>b"}, {}]
    searxng.body = {"results": [*unusable, {"url": f"{searxng.url}/rye", "title": "A] b", "content": content}]}
    cycle(RESEARCHER)

    page = ana.browser.get(Note.objects.get().get_absolute_url()).text
    assert ">A] b</a>: Rye if a &lt; b or b&lt;c &lt;img src=x&gt; [more](" in page
    assert page.count(f'href="{searxng.url}') == 2  # Once for each topic.


@pytest.mark.parametrize(
    ("status", "body", "says"),
    [
        (403, "", "search.formats"),
        (500, "", "status 500"),
        (302, "", "status 302"),
        (200, "<html>", "does not answer as SearXNG does"),
        (200, {"results": [], "unresponsive_engines": [["brave", "timeout"]]}, "none of its search engines"),
        (200, {"results": [{"title": "x" * 2000}]}, "too large"),
    ],
)
def test_each_way_that_searxng_fails_has_its_sentence(searxng, monkeypatch, status, body, says):
    monkeypatch.setattr(web_search, "MAX_BYTES", 1000)
    searxng.status, searxng.body = status, body
    with pytest.raises(web_search.SearchError, match=says):
        web_search.search(searxng.url, "rye")
    assert len(searxng.requests) == 1


def test_no_results_is_an_answer_and_a_stopped_server_is_not(searxng):
    searxng.body = {"results": []}
    assert web_search.search(f"{searxng.url}/search", "rye") == []

    searxng.shutdown(), searxng.server_close()
    with pytest.raises(web_search.SearchError, match="could not be reached"):
        web_search.search(searxng.url, "rye")


def test_the_built_in_model_is_spared_the_naming_of_topics(ana, model, monkeypatch):
    monkeypatch.setattr(llm, "is_built_in", lambda: True)
    question = pose(ana, "How did something so complicated as chess with Tom begin?")
    question.cite(tell(ana, "I play chess with Tom."), "I play chess with Tom.")
    cycle(RESEARCHER)

    assert [section.split("\n")[0] for section in Note.objects.get().text.split("### Topic: ")[1:]] == ["chess", "Tom"]
    assert not model.asked("Topics")


def test_a_questions_notes_are_searched_as_plain_words_and_not_recalled_into_the_chat(ana, model):
    tell(ana, "My sourdough starter is called Herman.", "earlier")
    pose(ana)
    cycle(RESEARCHER)

    found = [hit["text"] for hit in ana.get("search", q="sourdough Herman", kind="note")["results"]]
    assert {"](" in text or "##" in text for text in found} == {False}
    ana.say("What is my sourdough starter called?", "new")
    assert "research notes" not in model.prompt()
