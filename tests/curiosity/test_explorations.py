import pytest

from core.background import jobs
from core.forgetting import forget
from core.models import Job, Message
from core.talk.projects import create_project
from curiosity import explorations
from curiosity.models import Exploration, Note
from curiosity.steps import advance
from documents.library import Report, add_file
from tests.curiosity.scenes import allow_web, tell
from tests.people import command, work
from tests.scripted import Refusal

PAGE = "/curiosity/explorations/"
FINDINGS = [
    "Rye flour ferments quickly.",
    "A warm kitchen shortens the wait.",
    "Acetone smells mean hunger.",
    "A glass jar shows the bubbles.",
]


def will_find(model, count, done=True):
    steps = [{"finding": text, "next": f"lead {number}"} for number, text in enumerate(FINDINGS[:count])]
    model.will("Finding", *steps[:-1], steps[-1] | {"done": done})


def step():
    return jobs.run_next(Job.objects.filter(kind="explore"))


def test_an_exploration_shows_progress_and_ends_in_a_linked_searchable_note(ana, ben, model):
    memory = tell(ana, "My sourdough starter is called Herman.")
    will_find(model, 3)
    url = ana.browser.post(PAGE, {"topic": "sourdough starters"}).url
    step()
    assert all(part in ana.browser.get(url).text for part in ("Step 2 of up to 4", FINDINGS[0]))

    work()
    run, page = Exploration.objects.get(), ana.browser.get(url).text
    assert all(part in page for part in (*FINDINGS[:3], "Model-written", f"#message-{memory.pk}", "starters%3A+lead+2"))
    assert (run.completion_type, run.iterations_vs_budget) == ("natural", 0.75)
    assert run.output_density == pytest.approx(len("".join(FINDINGS[:3])) / 3000)
    assert url in ana.browser.get(memory.conversation.get_absolute_url()).text
    assert ana.get("search", q="acetone", kind="note")["results"]
    assert ben.browser.get(url).status_code == ben.browser.post(url, {"cancel": ""}).status_code == 404

    assert ana.browser.post(url, {"rating": 7}).status_code == 422
    ana.browser.post(url, {"rating": -1})
    assert Exploration.objects.values_list("template__wins", "template__trials").get() == (0, 1)


def test_findings_never_become_facts_or_interests(ana, model):
    model.defaults["Finding"] = {"finding": "I am a baker and I love rye.", "done": True}
    ana.run("explore", "rye")
    work()
    assert model.asked("Found") == model.asked("Topics") == ana.get("facts")["facts"] == []


def test_project_files_are_read_only_in_their_project(ana, model):
    project = create_project(ana.user, "Bakery")
    add_file(project, "starter.md", b"The sourdough starter is fed at dawn.", Report())

    assert "dawn" not in ana.run("explore", "sourdough starter")["exploration"]["note"]
    assert "dawn" in ana.run("explore", "sourdough starter", "--project", "Bakery")["exploration"]["note"]
    assert len(ana.get("search", q="sourdough", kind="note")["results"]) == 1


def test_only_the_persons_own_topic_goes_to_the_web(ana, model, searxng):
    allow_web(ana), tell(ana, "My sourdough starter is called Herman."), will_find(model, 3)
    note = ana.run("explore", "sourdough starters")["exploration"]["note"]
    assert searxng.requests == [("/search", {"q": "sourdough starters", "format": "json"})]
    assert f"{searxng.url}/rye" in note


def test_a_step_that_waits_for_the_model_does_not_search_again_with_each_try(ana, model, searxng):
    allow_web(ana)
    model.will("Finding", Refusal(401), Refusal(401))
    explorations.start(ana.user, "rye")
    assert [bool(step().error) for _ in range(3)] == [True, True, False]
    assert len(searxng.requests) == 1


def test_a_next_direction_opens_the_form_in_the_same_project(ana, model):
    create_project(ana.user, "Bakery"), will_find(model, 2)
    note = ana.run("explore", "rye", "--project", "Bakery")["exploration"]["note"]
    page = ana.browser.get(note.rpartition("](")[2].rstrip(")"))
    assert (page.context["topic"], page.context["project"].name) == ("rye: lead 1", "Bakery")


def test_an_exploration_that_never_finishes_ends_at_its_cap(ana, model):
    will_find(model, 4, done=False)
    run = ana.run("explore", "rye")["exploration"]
    assert (run["completionType"], run["iterationsVsBudget"]) == ("cap", 1)


def test_a_rate_limit_of_the_model_ends_it_with_what_it_has(ana, model):
    will_find(model, 1, done=False)
    model.defaults["Finding"] = Refusal(429, headers={"retry-after": "600"})
    run = ana.run("explore", "rye")["exploration"]
    assert (run["completionType"], FINDINGS[0] in run["note"]) == ("rate-limited", True)


def test_a_rate_limit_of_the_web_is_recorded_and_named(ana, searxng):
    allow_web(ana)
    searxng.status = 429
    run = ana.run("explore", "rye")["exploration"]
    assert (run["completionType"], "limiting requests" in run["note"]) == ("rate-limited", True)


def test_cancelling_stops_it_even_in_the_middle_of_a_step(ana):
    url = ana.browser.post(PAGE, {"topic": "rye"}).url
    store = advance(Exploration.objects.get().pk)
    assert "Cancelled" in ana.browser.post(url, {"cancel": ""}, follow=True).text

    store()
    assert (Exploration.objects.get().steps, Job.objects.count(), Note.objects.count()) == ([], 0, 0)
    assert ana.browser.post(url, {"rating": -1}).status_code == 422


def test_a_model_with_nothing_to_say_is_a_visible_failure_that_can_be_retried(ana, model):
    model.will("Finding", *[{"finding": " "}] * jobs.MAX_ATTEMPTS)
    assert "nothing to say" in command("explore", "rye", status=1)["error"]
    url = Exploration.objects.get().get_absolute_url()
    page = ana.browser.get(url).text
    assert ("Try again" in page, "delay:2s" in page) == (True, False)

    ana.browser.post(url, {"retry": ""})
    work()
    assert Exploration.objects.get().status == "done"


def test_a_near_repeat_offers_the_earlier_note(ana, ben):
    ana.run("explore", "sourdough starters")
    assert "Explore it anyway" in ana.browser.post(PAGE, {"topic": "Sourdough starter"}).text
    assert ana.run("explore", "a sourdough starter")["earlier"]
    assert Exploration.objects.count() == 1

    ana.browser.post(PAGE, {"topic": "Sourdough starter", "again": ""})
    ana.browser.post(PAGE, {"topic": "black holes"})
    ben.browser.post(PAGE, {"topic": "sourdough starters"})
    assert Exploration.objects.count() == 4


@pytest.mark.parametrize("topic", ["", " \x00 ", "x" * 201])
def test_an_unusable_topic_is_refused(ana, topic):
    explorations.start(ana.user, "rye")
    assert ana.browser.post(PAGE, {"topic": topic}).status_code == 422


@pytest.mark.parametrize(
    ("budget", "usage", "expected"),
    [
        (4, [], 4),
        (4, [1, 1], 5),
        (4, [1, 0.75], 4),
        (6, [0.34, 0.34], 5),
        (4, [0.25] * 5 + [1] * 10, 5),
        (explorations.MAX_BUDGET, [1], explorations.MAX_BUDGET),
        (explorations.MIN_BUDGET, [0.1], explorations.MIN_BUDGET),
    ],
)
def test_the_budget_tunes_itself_from_the_last_ten_runs_that_ran_their_course(ana, budget, usage, expected):
    user = ana.user
    for share, completion in [*((share, "natural") for share in usage), (0.1, "rate-limited")]:
        Exploration.objects.create(user=user, budget=budget, iterations_vs_budget=share, completion_type=completion)
    assert explorations.start(user, "rye").budget == expected


@pytest.mark.parametrize("steps", [1, 2])
def test_forgetting_a_source_takes_the_run_its_note_and_its_announcement(ana, model, steps):
    memory = tell(ana, "My sourdough starter is called Herman.")
    will_find(model, 2)
    explorations.start(ana.user, "sourdough starters")
    for _ in range(steps):
        step()

    forget(ana.user, [memory])
    work()
    assert (Exploration.objects.count(), Note.objects.count(), Message.objects.count()) == (0, 0, 0)
    assert ana.get("search", q="Herman")["results"] == []
