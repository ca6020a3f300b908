import pytest

from chat import revising, turn
from core.background import jobs
from core.models import Job, Project
from engines.judge import FactVerdict, Judge
from tests.learning import facts, teach
from tests.people import work
from tests.scripted import Stream
from ucm import curation
from ucm.models import UserFact
from ucm.tasks import learn_facts

SPECIFICATION_PROMPT = (
    "From the user's last message ({userInput}) and my response ({assistantResponse}) in the context of project "
    "'{currentProjectName}', identify any explicit statements of preference or personal facts the user has shared. "
    "List them clearly."
)


def test_one_message_gives_several_facts_with_their_quotes_for_one_call(ana, model):
    said = teach(ana, model, "I'm a dentist. My dog is called Biscuit.", "I'm a dentist.", "My dog is called Biscuit.")

    learned = ana.get("facts")["facts"]
    assert {fact["text"]: fact["sources"][0]["quote"] for fact in learned} == {
        "I'm a dentist.": "I'm a dentist.",
        "My dog is called Biscuit.": "My dog is called Biscuit.",
    }
    assert {fact["sources"][0]["messageId"] for fact in learned} == {said.pk}
    assert len(model.asked("Found")) == 1


def test_small_talk_gives_no_fact_and_costs_no_call(ana, model):
    teach(ana, model, "ok thanks", "I am thankful.")

    assert facts(ana) == model.asked("Found") == []


def test_a_fact_that_the_companion_repeats_keeps_one_source(ana, model):
    teach(ana, model, "I'm allergic to peanuts.", session="one")
    model.defaults |= {"chat": "You're allergic to peanuts.", "Found": {"facts": ["I'm allergic to peanuts."]}}
    for _ in range(20):
        ana.say("ok thanks", "one")
    work()

    [fact] = ana.get("facts")["facts"]
    assert len(fact["sources"]) == 1


def test_the_companions_words_are_no_fact_about_the_person(ana, model):
    teach(ana, model, "I'm a dentist.", "I'm a dentist.", "I grew up in Oslo.", reply="Nice. I grew up in Oslo.")

    assert facts(ana) == ["I'm a dentist."]


def test_a_fact_that_the_message_does_not_support_is_refused(ana, model):
    teach(ana, model, "My cat is called Pepper.", "I'm a welder.", "My cat is called Fig.")

    assert facts(ana) == []


def test_a_passing_state_does_not_last(ana, model):
    teach(ana, model, "I'm a nurse and the build is stuck today", "I'm a nurse.", "The build is stuck today.")

    assert facts(ana) == ["I'm a nurse."]


@pytest.mark.parametrize("wrapping", ["```json\n%s\n```", "<think>{so}</think>%s", "Here you go: %s Anything else?"])
def test_wrapped_json_is_read(ana, model, wrapping):
    model.will("Found", wrapping % '{"facts": ["I am a dentist."]}')
    ana.say("I am a dentist.")
    work()

    assert facts(ana) == ["I am a dentist."]


def test_json_that_is_always_cut_off_ends_as_a_visible_failure(ana, model):
    model.defaults["Found"] = Stream(['{"facts": ["I am a den'], finish="length")
    ana.say("I am a dentist.")
    list(jobs.finish(Job.objects.all()))

    assert Job.objects.get().parked
    assert "broken or unfinished JSON" in ana.browser.get("/admin/core/job/").text


def test_a_short_answer_is_read_with_the_question_before_it(ana, model):
    model.will("chat", "Which football team do you support?")
    ana.say("hello", "one")
    teach(ana, model, "Sunderland, always have", "I support Sunderland.", session="one")

    assert "Which football team do you support?" in model.prompt("Found")
    assert facts(ana) == ["I support Sunderland."]


def test_the_specifications_two_examples_get_their_scopes(ana, model):
    project = Project.objects.create(user=ana.user, name="Romantic Comedy Screenplay")
    film = (
        "I was thinking about the dialogue for this scene. "
        "Woody Allen's films, like Annie Hall which I loved, have such great witty banter."
    )
    rule = "For this romantic comedy, I don't ever want to use first-person narration."
    teach(ana, model, film, "I loved Annie Hall.", project=project)
    teach(ana, model, rule, project=project)

    scopes = {fact["text"]: fact["project"] for fact in ana.get("facts")["facts"]}
    assert scopes == {"I loved Annie Hall.": None, rule: project.name}
    assert project.name in model.prompt("Found")


@pytest.mark.parametrize(
    "secret", ["My password is hunter22.", "hunter22 is my wifi password.", "My card is 4111 1111 1111 1111."]
)
def test_a_secret_is_neither_sent_for_extraction_nor_kept(ana, model, secret):
    teach(ana, model, f"I'm a dentist. {secret}", "I'm a dentist.", secret)

    assert facts(ana) == ["I'm a dentist."]
    assert "hunter22" not in model.prompt("Found")
    assert "4111" not in model.prompt("Found")


def test_a_fact_in_one_sentence_with_a_secret_is_still_learned(ana, model):
    teach(ana, model, "I'm a dentist and my password is hunter22.", "I'm a dentist.")

    assert facts(ana) == ["I'm a dentist."]


def test_pasted_text_teaches_nothing(ana, model):
    teach(ana, model, "Proofread this: I am a pilot and I live in Perth.", "I am a pilot.", "I live in Perth.")

    assert facts(ana) == []


def test_the_specifications_own_prompt_works_with_stray_braces(ana, model, settings):
    settings.UCM_EXTRACTOR_LLM_PROMPT = SPECIFICATION_PROMPT + ' Like {"a": 1}, {0} or {unknown} {'
    teach(ana, model, "I love coffee.", "- User loves coffee. [context: general]", reply="Use {userInput}.")

    assert "(I love coffee.) and my response (Use {userInput}.) in the context of project 'None'" in model.prompt(
        "Found"
    )
    assert model.prompt("Found").endswith('Like {"a": 1}, {0} or {unknown} {')
    assert facts(ana) == ["User loves coffee."]


def test_answering_again_does_not_bring_back_a_corrected_fact(ana, model):
    said = teach(ana, model, "My dog is called Rex.")
    curation.correct(UserFact.objects.get(), "My dog is called Max.")
    model.will("Found", {"facts": ["I have a dog called Rex."]})
    list(turn.answer(revising.write_again(said.replies.get())))
    work()

    assert facts(ana) == ["My dog is called Max."]
    assert len(model.asked("Found")) == 1


def test_an_edited_message_teaches_only_its_new_words(ana, model):
    said = teach(ana, model, "I'm a dentist.")
    model.will("Found", {"facts": ["I'm a plumber."]})
    list(turn.answer(revising.edit(said, "I'm a plumber.")))
    work()

    assert facts(ana, "all") == ["I'm a plumber."]


def test_a_message_deleted_while_the_model_reads_it_teaches_nothing(ana, model):
    model.will("Found", {"facts": ["I'm a dentist."]})
    said = ana.say("I'm a dentist.").reply_to
    store = learn_facts(said.pk)
    revising.delete(said)
    store()

    assert facts(ana) == []


def test_a_conversation_off_the_record_feeds_nothing(ana, model):
    model.will("chat", "Hello there! I always ask before I give advice.")
    teach(ana, model, "I'm a dentist and I love sourdough. Be briefer.", "I'm a dentist.", session="x", off_record=True)
    ana.say("Remember that I'm a dentist.", "x")
    told = model.prompt()
    work()
    before = ana.run("persona", "stats")
    ana.say("What do I do for a living, dentist or baker?")

    assert "off the record" in told
    assert "I'm a dentist" not in model.prompt()
    assert facts(ana) == ana.get("search", q="sourdough")["results"] == ana.get("interests")["concepts"] == []
    assert (sum(before["activeClaims"].values()), before["patterns"], before["canonVersion"]) == (7, 0, 1)
    assert model.asked("Found") == model.asked("Topics") == []


def test_what_the_companion_just_said_of_itself_is_no_fact_about_the_person(ana, model, monkeypatch):
    monkeypatch.setattr(Judge, "weigh_fact", lambda *_: FactVerdict(keep=1, project=0))
    model.will("chat", "I have no body, family or pets.")
    ana.say("Tell me about yourself.", "one")
    teach(ana, model, "I keep bees.", "I have no body, family or pets.", "I keep bees.", session="one")

    assert facts(ana) == ["I keep bees."]
